// Numbers to and from text.
#pragma once

#include "runtime/files/messages.h"
#include "runtime/files/short_numeral.h"

#include <optional>

namespace tl::files {

/// Digits with an optional sign, and nothing else.
std::optional<int64_t> parseInteger(std::string_view text);

/// Whether a text is a number with either decimal mark, if `decimalCommas`, or else with a point.
bool isNumber(std::string_view text, bool decimalCommas);

/// The room that the two functions below need.
constexpr size_t longestNumber = 32;

char* formatInteger(char* out, int64_t number);

/// The shortest text that reads back the same at that precision. Whole numbers have no point.
char* formatReal(char* out, double number, int precision);

struct Cell {
  std::string_view text;
  size_t line;
  /// From 0.
  size_t column;
};

/// Reads the numbers of one file, and refuses a cell that holds none.
class NumberReader {
public:
  NumberReader(std::string_view path, int precision) : path(path), precision(precision) {}

  /// For messages.
  std::vector<std::string> headings;
  /// Said of a fault on this line, which may be a header that was not known as one.
  size_t possibleHeaderLine = 0;
  bool decimalCommas = false;

  int64_t integer(const Cell& cell) {
    const uint32_t numeral = shortNumeral(cell.text);
    return numeral != notShortNumeral ? numeral : anyInteger(cell);
  }

  double real(const Cell& cell) {
    const uint32_t numeral = shortNumeral(cell.text);
    return numeral < wholeAt32Bits ? numeral : anyReal(cell, precision);
  }

  /// Refuses a file that never showed whether its points are decimal or stand between thousands.
  void finish() const;

  [[noreturn]] void refuse(const Cell& cell, std::string_view complaint) const;

private:
  static constexpr uint32_t wholeAt32Bits = 1 << 24;

  struct Sighting {
    std::string text;
    size_t line = 0;
    size_t column = 0;
  };

  int64_t anyInteger(const Cell& cell);
  double anyReal(const Cell& cell, int bits);
  void noteDecimalMark(const Cell& cell);
  [[noreturn]] void refuseAsNoNumber(const Cell& cell) const;

  std::string_view path;
  int precision;
  Sighting firstPoint;
  Sighting firstComma;
  bool pointsAreDecimal = false;
};

} // namespace tl::files
