// Texts as relations between positions and words or characters.
#include "runtime/files/composed.h"
#include "runtime/files/formats.h"
#include "runtime/files/reshaping.h"
#include "runtime/files/sampling.h"
#include "runtime/files/symbol_table.h"
#include "runtime/files/table_builder.h"
#include "runtime/files/unicode.h"

#include <algorithm>
#include <array>

namespace tl::files {
namespace {

template <class Visit>
void forEachWord(std::string_view text, Visit visit) {
  const char* start = text.data();
  const char* end = start + text.size();
  for (const char* at = start; at != end;) {
    // Signed, so that only printable ASCII is passed over.
    if (int8_t(*at) > ' ') {
      ++at;
      continue;
    }
    const Character character = *at == ' ' ? Character{' ', 1} : firstCharacter({at, end});
    if (*at == ' ' || isWhiteSpace(character.codePoint)) {
      if (at != start)
        visit(std::string_view(start, at), at);
      start = at + character.size;
    }
    at += character.size;
  }
  if (start != end)
    visit(std::string_view(start, end), end);
}

/// Any line end is the one character LF.
template <class Visit>
void forEachCharacter(std::string_view text, Visit visit) {
  const char* end = text.data() + text.size();
  for (const char* at = text.data(); at != end;) {
    std::string_view token(at, isAscii(*at) ? 1 : firstCharacter({at, end}).size);
    at += token.size();
    if (token[0] == '\r') {
      at += at != end && *at == '\n';
      token = "\n";
    }
    visit(token, at);
  }
}

/// Gives `visit` each token, and where in the text it ends.
template <class Visit>
void forEachToken(Format format, std::string_view text, Visit visit) {
  if (format == Format::Words)
    forEachWord(text, visit);
  else
    forEachCharacter(text, visit);
}

void checkRank(std::string_view path, const FileSpec& spec, size_t rank) {
  if (rank != 2)
    fail({path}, "a text has two axes, the position and the token, but ", spec.tensorName, " has ", rank,
         "; for a table, write rows(", excerpt(spec.path), ")");
}

void checkReadsBack(std::string_view path, Format format, std::string_view symbol) {
  bool same = false;
  forEachToken(format, symbol, [&](std::string_view token, const char*) { same = token == symbol; });
  if (!same || symbol.find('\0') != std::string_view::npos)
    fail({path}, excerpt(symbol), " would not read back as one ", format == Format::Words ? "word" : "character",
         "; write the file with rows(...)");
}

void checkStayApart(std::string_view path, const SortedTable& characters) {
  std::string text;
  for (const int64_t cell : characters.columns[1].cells)
    text += characters.symbolsOn[1][size_t(cell)];
  const std::string back = composed(text);
  if (back == text)
    return;
  const auto startsCharacter = [](char byte) { return !continuesCharacter(byte); };
  const auto row = std::count_if(text.begin(), std::ranges::mismatch(text, back).in1 + 1, startsCharacter) - 1;
  fail({path}, "the character at position ", characters.columns[0].cells[size_t(row)],
       " would not read back: Unicode combines it with what follows; write the file with rows(...)");
}

} // namespace

void readTokens(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources) {
  checkRank(path, spec, table.columns.size());
  Column& positions = table.columns[0];
  Column& tokens = table.columns[1];
  std::array<int64_t, 256> idOfByte;
  idOfByte.fill(-1);
  const auto idOf = [&](std::string_view token) -> int64_t {
    if (token.size() > 1)
      return tokens.symbols->intern(token);
    int64_t& id = idOfByte[uint8_t(token[0])];
    return id >= 0 ? id : id = tokens.symbols->intern(token);
  };

  TextInput input(path, resources);
  TableBuilder builder(input, spec, table, resources);
  size_t line = 1;
  do {
    std::string_view block = input.blockAsInFile();
    // A letter and its accent are one character, wherever Unicode has one for them.
    std::string copy;
    if (spec.format == Format::Chars && !isPlainlyComposed(block))
      block = copy = composed(block);
    const auto lineAt = [&](const char* at) { return line + countLineEnds({block.data(), at}); };
    if (const size_t nul = block.find('\0'); nul != std::string_view::npos)
      failOnNulByte(path, lineAt(&block[nul]), nul - block.find_last_of("\r\n", nul));
    forEachToken(spec.format, block, [&](std::string_view token, const char* end) {
      const auto position = int64_t(table.rowCount);
      builder.startRow();
      if (positions.symbols)
        appendInteger(positions, position);
      else
        positions.cells.push_back(position);
      const std::optional<int64_t> cell = tokens.symbols ? idOf(token) : parseInteger(token);
      if (!cell)
        fail({path, lineAt(end - 1)}, excerpt(token), " is not an integer, as the tokens of ", spec.tensorName, " are");
      tokens.cells.push_back(*cell);
    });
    line += countLineEnds(block);
  } while (input.advance(line));
  if (table.hasValues)
    table.values.assign(table.rowCount, 1);
}

Survey surveyTokens(const std::string& path, const FileSpec& spec, size_t rank) {
  checkRank(path, spec, rank);
  const Boundary boundary = spec.format == Format::Words ? Boundary::Word : Boundary::Character;
  Survey survey = surveyParts(path, rank, boundary, [&](std::string_view part, bool, Tally& tally) {
    forEachToken(spec.format, part, [&](std::string_view token, const char*) {
      tally.countRow();
      tally.countValue(1, token);
    });
  });
  survey.distinct[0] = survey.elements;
  return survey;
}

void writeTokens(Output& output, const std::string& path, const FileSpec& spec, Table table) {
  checkRank(path, spec, table.columns.size());
  makeRelationOfNonZeros(table);
  makePositions(path, spec, table.columns[0]);
  const SortedTable sorted(std::move(table), output.threads);
  for (const std::string_view symbol : sorted.symbolsOn[1])
    checkReadsBack(path, spec.format, symbol);
  const std::vector<int64_t>& positions = sorted.columns[0].cells;
  if (const auto twice = std::ranges::adjacent_find(positions); twice != positions.end())
    fail({path}, spec.tensorName, " has more than one token at position ", *twice);
  if (spec.format == Format::Chars && !std::ranges::all_of(sorted.symbolsOn[1], isPlainlyComposed))
    checkStayApart(path, sorted);

  for (size_t row = 0; row < sorted.rowCount; ++row) {
    const int64_t cell = sorted.columns[1].cells[row];
    char digits[longestNumber];
    const bool symbolic = sorted.columns[1].symbols;
    const std::string_view token =
        symbolic ? sorted.symbolsOn[1][size_t(cell)] : std::string_view(digits, formatInteger(digits, cell));
    if (!symbolic)
      checkReadsBack(path, spec.format, token);
    // A reader drops the first.
    if (row == 0 && token.starts_with(byteOrderMark))
      output.write(byteOrderMark);
    output.write(token);
    if (spec.format == Format::Words)
      output.write(row + 1 < sorted.rowCount ? ' ' : '\n');
  }
}

} // namespace tl::files
