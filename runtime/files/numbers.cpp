#include "runtime/files/numbers.h"

#include "runtime/files/unicode.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fast_float/fast_float.h>
#include <fmt/compile.h>

namespace tl::files {
namespace {

constexpr auto absent = std::string_view::npos;
constexpr double wholeAt64Bits = 0x1p53;

/// Takes off a plus, or the typographic minus, which the libraries do not read. True for the minus.
bool removeOtherSign(std::string_view& text) {
  constexpr std::string_view minus = "−";
  const size_t size = text.starts_with('+') ? 1 : text.starts_with(minus) ? minus.size() : 0;
  if (text.substr(size).starts_with('-'))
    return false;
  text.remove_prefix(size);
  return size > 1;
}

template <class Real>
std::optional<double> parseAs(std::string_view text, char decimalMark) {
  const bool negated = removeOtherSign(text);
  const char* end = text.data() + text.size();
  Real value = 0;
  const fast_float::parse_options options(fast_float::chars_format::general, decimalMark);
  const auto [stop, error] = fast_float::from_chars_advanced(text.data(), end, value, options);
  if (error == std::errc::invalid_argument || stop != end)
    return std::nullopt;
  return negated ? -value : value;
}

std::optional<double> parseWithMark(std::string_view text, int precision, bool decimalCommas) {
  const char mark = decimalCommas && text.find(',') != absent ? ',' : '.';
  return precision == 32 ? parseAs<float>(text, mark) : parseAs<double>(text, mark);
}

/// Like `1.234` or `-12.000`.
bool pointCouldGroupThousands(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_of("0123456789."), text.size()));
  const size_t point = text.find('.');
  return point >= 1 && point <= 3 && text[0] != '0' && text.size() == point + 4 &&
         std::ranges::all_of(text.substr(point + 1), isDigit);
}

} // namespace

std::optional<int64_t> parseInteger(std::string_view text) {
  const bool negated = removeOtherSign(text);
  int64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size())
    return std::nullopt;
  return negated ? -value : value;
}

bool isNumber(std::string_view text, bool decimalCommas) {
  return parseWithMark(text, 64, decimalCommas).has_value();
}

char* formatInteger(char* out, int64_t number) {
  return fmt::format_to(out, FMT_COMPILE("{}"), number);
}

char* formatReal(char* out, double number, int precision) {
  if (precision == 32)
    number = float(number);
  if (std::abs(number) <= wholeAt64Bits && double(int64_t(number)) == number && (number != 0 || !std::signbit(number)))
    return formatInteger(out, int64_t(number));
  if (std::isnan(number))
    return std::copy_n("nan", 3, out);
  return precision == 32 ? fmt::format_to(out, FMT_COMPILE("{}"), float(number))
                         : fmt::format_to(out, FMT_COMPILE("{}"), number);
}

int64_t NumberReader::anyInteger(const Cell& cell) {
  if (const std::optional<int64_t> exact = parseInteger(cell.text))
    return *exact;
  const double value = anyReal(cell, 64);
  if (!std::isfinite(value) || value != std::trunc(value))
    refuse(cell, "is not a whole number, and this column holds integers");
  if (std::abs(value) >= wholeAt64Bits)
    refuse(cell, "is too large: an integer has 64 bits, and past 2^53 must be written as plain digits");
  return int64_t(value);
}

double NumberReader::anyReal(const Cell& cell, int bits) {
  const std::optional<double> value = parseWithMark(cell.text, bits, decimalCommas);
  if (!value)
    refuseAsNoNumber(cell);
  if (std::isinf(*value) && std::ranges::any_of(cell.text, isDigit))
    refuse(cell, concat("is too large for a ", bits, "-bit real"));
  if (decimalCommas)
    noteDecimalMark(cell);
  return *value;
}

void NumberReader::noteDecimalMark(const Cell& cell) {
  const size_t mark = cell.text.find_first_of(".,");
  if (mark == absent)
    return;
  const bool point = cell.text[mark] == '.';
  if (const Sighting& other = point ? firstComma : firstPoint; other.line)
    refuse(cell, concat("has a ", point ? "point" : "comma", ", but ", excerpt(other.text), " on line ", other.line,
                        " has a ", point ? "comma" : "point", "; use one decimal mark, and none between thousands"));
  if (Sighting& first = point ? firstPoint : firstComma; !first.line)
    first = {std::string(cell.text), cell.line, cell.column};
  pointsAreDecimal = pointsAreDecimal || (point && !pointCouldGroupThousands(cell.text));
}

void NumberReader::finish() const {
  if (firstPoint.line && !pointsAreDecimal)
    refuse({firstPoint.text, firstPoint.line, firstPoint.column},
           "could have a decimal point or, in a file with semicolons, a point between thousands; "
           "write a decimal comma, or leave the point out");
}

void NumberReader::refuseAsNoNumber(const Cell& cell) const {
  const std::string_view text = cell.text;
  if (text.empty())
    refuse(cell, "is empty, where a number belongs");
  const bool numeric = text.find_first_not_of("0123456789.,;+-eE ") == absent && std::ranges::any_of(text, isDigit);
  if (numeric && text.find(' ') != absent)
    refuse(cell, "is not a number: a space neither separates cells, as a tab or a comma does, nor groups thousands");
  if (numeric && (text.find(';') != absent || std::ranges::count(text, ',') > 2))
    refuse(cell, "is not a number: commas and semicolons separate cells only in a .csv file, and only one of them");
  if (numeric && text.find(',') != absent)
    refuse(cell, "is not a number: write no mark between thousands, and a decimal comma only in a .csv file "
                 "with semicolons between its cells");
  refuse(cell, cell.line == possibleHeaderLine ? "is not a number; if this row is a header, say `header = true`"
                                               : "is not a number");
}

void NumberReader::refuse(const Cell& cell, std::string_view complaint) const {
  const bool headed = cell.column < headings.size() && !headings[cell.column].empty();
  fail({path, cell.line}, "column ", cell.column + 1, headed ? concat(" (", excerpt(headings[cell.column]), ")") : "",
       ": ", cell.text.empty() ? "the cell" : excerpt(cell.text), " ", complaint);
}

} // namespace tl::files
