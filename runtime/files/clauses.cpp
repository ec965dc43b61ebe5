#include "runtime/files/clauses.h"

#include "runtime/files/byte_input.h"
#include "runtime/files/formats.h"
#include "runtime/files/memory.h"
#include "runtime/files/messages.h"
#include "runtime/files/table_builder.h"
#include "runtime/files/unicode.h"

#include <charconv>

namespace tl::files {
namespace {

class DimacsReader {
public:
  DimacsReader(std::string_view text, const std::string& fileName, const ClauseReceiver& receiver)
      : rest(text), fileName(fileName), receiver(receiver) {}

  void read() {
    if (rest.starts_with(byteOrderMark))
      rest.remove_prefix(byteOrderMark.size());
    if (nextWord() != "p" || nextWord() != "cnf")
      fail(line, "expected the header 'p cnf VARIABLES CLAUSES'");
    size_t headerLine = line;
    int64_t variables = integer(nextWord());
    int64_t clauses = integer(nextWord());
    if (variables < 0 || clauses < 0 || variables > mostVariables)
      fail(headerLine, "the header's counts must not be negative, and at most ", mostVariables,
           " variables are allowed");
    receiver.takeVariables(size_t(variables));
    int64_t found = 0;
    // Some collections of formulas end each file with a percent sign.
    for (std::string_view word = nextWord(); !word.empty() && word != "%"; word = nextWord(), ++found)
      readClause(word, variables);
    if (found != clauses)
      fail(headerLine, "the header promises ", clauses, " clauses, but there are ", found);
  }

private:
  void readClause(std::string_view word, int64_t variables) {
    size_t firstLine = line;
    uint32_t head = 0;
    body.clear();
    for (int64_t literal = 0; (literal = integer(word)) != 0;) {
      if (literal > variables || literal < -variables)
        fail(line, "the literal ", word, " is beyond the header's ", variables, " variables");
      if (literal < 0)
        body.push_back(uint32_t(-literal));
      else if (head != 0 && head != literal)
        fail(firstLine, "this clause is not Horn: both ", head, " and ", literal, " are positive");
      else
        head = uint32_t(literal);
      word = nextWord();
      if (word.empty())
        fail(firstLine, "this clause does not end with 0");
    }
    receiver.takeClause(body, head);
  }

  static bool isSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

  /// Empty at the end of the text.
  std::string_view nextWord() {
    while (!rest.empty() && (isSpace(rest.front()) || (isAtLineStart && rest.front() == 'c'))) {
      if (isLineEnd(rest.front()) && !rest.starts_with("\r\n")) {
        ++line;
        isAtLineStart = true;
      }
      rest.remove_prefix(rest.front() == 'c' ? std::min(rest.find_first_of("\r\n"), rest.size()) : 1);
    }
    isAtLineStart = false;
    size_t length = 0;
    while (length < rest.size() && !isSpace(rest[length]))
      ++length;
    std::string_view word = rest.substr(0, length);
    rest.remove_prefix(length);
    return word;
  }

  int64_t integer(std::string_view word) const {
    int64_t value = 0;
    auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
    if (error == std::errc{} && end == word.data() + word.size())
      return value;
    constexpr size_t longestQuote = 24;
    std::string quote(word.substr(0, longestQuote));
    for (char& c : quote)
      c = c > ' ' && c <= '~' ? c : '?';
    fail(line, "expected an integer, but found " + (word.empty() ? "the end of the file" : "'" + quote + "'"));
  }

  template <class... Parts>
  [[noreturn]] void fail(size_t at, const Parts&... parts) const {
    files::fail({fileName, at}, parts...);
  }

  std::string_view rest;
  const std::string& fileName;
  const ClauseReceiver& receiver;
  size_t line = 1;
  bool isAtLineStart = true;
  std::vector<uint32_t> body;
};

/// What a pipe or a compressed file gives is held twice.
std::string readWhole(const std::string& path, std::string_view tensor, size_t memory) {
  ByteInput input(path);
  const size_t copies = input.size() ? 1 : 2;
  const size_t size = input.remaining(std::min<size_t>(memory, INT64_MAX) / copies + 1);
  checkFits(path, tensor, copies * size, memory);
  std::string text(size, '\0');
  input.readExactly(text.data(), size);
  return text;
}

} // namespace

void parseClauses(std::string_view text, const std::string& fileName, const ClauseReceiver& receiver) {
  DimacsReader(text, fileName, receiver).read();
}

void readClauses(const std::string& path, const ClauseReceiver& receiver) {
  parseClauses(readWhole(path, "", SIZE_MAX), path, receiver);
}

void readHornRelation(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources) {
  if (table.columns.size() != 2 || table.hasValues)
    fail({path}, "a formula holds relations between rules and atoms, but ", spec.tensorName, " is not one");
  const std::string text = readWhole(path, spec.tensorName, resources.memory);
  const auto add = [&](bool isHead, int64_t rule, int64_t atom) {
    if (isHead != (spec.format == Format::Heads))
      return;
    appendInteger(table.columns[0], rule);
    appendInteger(table.columns[1], atom);
    // Two cells, and room to grow a column.
    checkFits(path, spec.tensorName, text.size() + ++table.rowCount * 3 * sizeof(int64_t), resources.memory);
  };
  int64_t rule = 0;
  const auto takeClause = [&](std::span<const uint32_t> body, uint32_t head) {
    ++rule;
    for (const uint32_t atom : body)
      add(false, rule, atom);
    if (head != 0) {
      add(true, rule, head);
    } else if (body.empty()) {
      // The empty clause would leave no row, so it forbids atom 0, which rule 0 makes true.
      add(false, rule, 0);
      add(true, 0, 0);
    }
  };
  parseClauses(text, path, {[](size_t) {}, takeClause});
}

} // namespace tl::files
