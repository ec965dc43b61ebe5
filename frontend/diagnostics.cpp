#include "frontend/diagnostics.h"

#include "frontend/characters.h"
#include "frontend/size_limits.h"

#include <algorithm>
#include <numeric>

namespace tl::frontend {
namespace {

constexpr size_t shownWidth = 120;
constexpr std::string_view bold = "1", red = "1;31", green = "1;32", cyan = "1;36";

std::string painted(std::string_view text, std::string_view style, bool colour) {
  return colour ? fmt::format("\x1b[{}m{}\x1b[0m", style, text) : std::string(text);
}

/// A message may quote a string of the program, whose control characters a terminal would obey.
std::string harmless(std::string_view text) {
  std::string shown;
  for (const unsigned char byte : text)
    shown += byte < ' ' || byte == 0x7F ? fmt::format("\\u{:04x}", byte) : std::string(1, char(byte));
  return shown;
}

std::string excerpt(const Source& source, const ir::Location& at, size_t length, bool colour) {
  const size_t first = at.column < shownWidth - 20 ? 0 : at.column - shownWidth / 2;
  const std::vector<std::string_view> characters = source.charactersOfLine(at.line, first, shownWidth + 1);
  if (characters.empty() || at.column == 0)
    return {};
  const size_t caret = at.column - 1 - first;
  const size_t last = std::min(characters.size(), shownWidth);
  std::string line = first == 0 ? "" : "...";
  std::string indent(line.size(), ' ');
  std::string marks;
  for (size_t position = 0; position < last; ++position) {
    const std::string_view character = characters[position];
    line += character < " " || character == "\x7F" ? " " : character;
    if (position < caret)
      indent.append(cellsOf(character), ' ');
    else if (position < caret + length)
      marks.append(cellsOf(character), '~');
  }
  marks.replace(0, 1, "^");
  return fmt::format("{:5} | {}{}\n      | {}{}\n", at.line, line, last < characters.size() ? "..." : "", indent,
                     painted(marks, green, colour));
}

std::string heading(const ir::Location& at, bool isError, std::string_view message, bool colour) {
  const std::string place = at.line == 0 ? "tlc:" : fmt::format("{}:{}:{}:", at.file, at.line, at.column);
  return fmt::format("{} {} {}\n", painted(harmless(place), bold, colour),
                     isError ? painted("error:", red, colour) : painted("note:", cyan, colour),
                     painted(harmless(message), bold, colour && isError));
}

/// Insertions, deletions, changes and swaps of neighbours; a change of case is free.
size_t distanceBetween(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); };
  std::vector<size_t> older, previous, row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older = std::exchange(previous, row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1]))
        row[j] = std::min(row[j], older[j - 2] + 1);
    }
  }
  return row.back();
}

} // namespace

Error Error::suggest(const std::string& name, const std::vector<std::string>& candidates) && {
  size_t nearest = name.size() / 3 + 1;
  for (const std::string& candidate : candidates) {
    if (std::max(name.size(), candidate.size()) > shownWidth)
      continue;
    if (const size_t distance = distanceBetween(name, candidate); distance < nearest) {
      nearest = distance;
      advice = fmt::format("did you mean '{}'?", candidate);
    }
  }
  return std::move(*this);
}

std::string render(std::vector<Error> errors, const std::deque<Source>& sources, bool colour) {
  const auto entry = [&](const Span& span, bool isError, const std::string& message) {
    if (span.file == Span::nowhere)
      return heading({}, isError, message, colour);
    const ir::Location at = sources[span.file].locate(span.begin);
    return heading(at, isError, message, colour) + excerpt(sources[span.file], at, span.end - span.begin, colour);
  };
  const bool wasCutShort = errors.size() >= limits::errorsShown;
  std::ranges::stable_sort(errors, {}, &Error::span);
  std::string text;
  for (const Error& error : errors) {
    text += entry(error.span, true, error.message);
    if (!error.advice.empty())
      text += fmt::format("      {} {}\n", painted("help:", cyan, colour), harmless(error.advice));
    for (const Error::Note& note : error.notes)
      text += entry(note.span, false, note.message);
  }
  if (wasCutShort)
    text += heading({}, false, fmt::format("stopped after {} errors", errors.size()), colour);
  return text;
}

std::string counted(size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

} // namespace tl::frontend
