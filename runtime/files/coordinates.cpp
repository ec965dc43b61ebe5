// Matrix Market and FROSTT files: lines of numbers with blanks between, whose indices count from 1.
#include "runtime/files/formats.h"
#include "runtime/files/reshaping.h"
#include "runtime/files/sampling.h"
#include "runtime/files/table_builder.h"
#include "runtime/files/unicode.h"

#include <algorithm>

namespace tl::files {
namespace {

using Fields = std::vector<std::string_view>;

/// Takes the first line off a text that ends in a line end.
void takeLine(std::string_view& text, Fields& fields) {
  fields.clear();
  const char* at = text.data();
  while (!isLineEnd(*at)) {
    const char* start = at;
    while (uint8_t(*at) > ' ' || !(*at == ' ' || *at == '\t' || isLineEnd(*at)))
      ++at;
    if (at == start)
      ++at;
    else
      fields.emplace_back(start, at);
  }
  text.remove_prefix(size_t(at - text.data()));
  text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
}

class FieldReader {
public:
  FieldReader(TextInput& input, char commentMark, int precision)
      : numbers(input.path(), precision), input(input), rest(input.block()), commentMark(commentMark) {}

  bool nextLine() {
    if (rest.empty()) {
      if (!input.advance(line + 1))
        return false;
      rest = input.block();
    }
    takeLine(rest, fields);
    ++line;
    return true;
  }

  /// Passes over comments and blank lines.
  bool next() {
    while (nextLine())
      if (!fields.empty() && fields[0][0] != commentMark)
        return true;
    return false;
  }

  void expectFields(size_t count, std::string_view meaning) const {
    if (fields.size() != count)
      fail(place(), "column ", std::min(fields.size(), count) + 1, fields.size() < count ? " is missing" : " is extra",
           ": the line should hold ", meaning, ", ", counted(count, "number"), " with spaces between");
  }

  /// Counted from 0.
  int64_t index(size_t column, int64_t length) {
    const int64_t number = numbers.integer(cell(column));
    if (number < 1)
      numbers.refuse(cell(column), "is not an index: they count from 1 in this format");
    if (number > length)
      numbers.refuse(cell(column), concat("is beyond the stated size, ", length));
    return number - 1;
  }

  int64_t size(size_t column) {
    const int64_t number = numbers.integer(cell(column));
    if (number < 0)
      numbers.refuse(cell(column), "is not a size");
    return number;
  }

  double real(size_t column) { return numbers.real(cell(column)); }
  Place place() const { return {input.path(), line}; }

  Fields fields;

private:
  Cell cell(size_t column) const { return {fields[column], line, column}; }

  NumberReader numbers;
  TextInput& input;
  std::string_view rest;
  char commentMark;
  size_t line = 0;
};

/// A relation holds where the value is not 0.
void addEntry(TableBuilder& builder, Table& table, const FieldReader& reader, const int64_t* indices, double value) {
  if (!table.hasValues && value == 0)
    return;
  builder.startRow(reader.place().line);
  for (Column& column : table.columns)
    appendInteger(column, *indices++);
  if (table.hasValues)
    table.values.push_back(value);
}

struct MatrixHeader {
  /// Every element, column by column, with no indices.
  bool dense = false;
  bool pattern = false;
  /// What an element is multiplied by across the diagonal; 0 if both sides are given.
  int mirror = 0;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t entries = 0;

  /// In a dense file.
  int64_t firstRowOf(int64_t column) const { return mirror == 0 ? 0 : column + (mirror < 0); }
};

MatrixHeader readBanner(FieldReader& reader) {
  std::vector<std::string> words;
  if (reader.nextLine())
    std::ranges::transform(reader.fields, std::back_inserter(words), asciiLowerCase);
  const Place place{reader.place().path, 1};
  if (words.size() != 5 || words[0] != "%%matrixmarket")
    fail(place, "a Matrix Market file starts with a line like `%%MatrixMarket matrix coordinate real general`");
  const auto expect = [&](size_t column, const std::vector<std::string>& allowed) {
    if (std::ranges::count(allowed, words[column]) == 0)
      fail(place, "column ", column + 1, ": ", excerpt(words[column]), " cannot be read; expected ", excerpts(allowed));
  };
  expect(1, {"matrix"});
  expect(2, {"coordinate", "array"});
  const bool dense = words[2] == "array";
  if (dense || words[3] != "pattern")
    expect(3, {"real", "double", "integer", "unsigned-integer"});
  expect(4, {"general", "symmetric", "skew-symmetric", "hermitian"});
  return {dense, words[3] == "pattern", words[4] == "general" ? 0 : words[4] == "skew-symmetric" ? -1 : 1};
}

void checkMatrixRank(std::string_view path, const FileSpec& spec, size_t rank) {
  if (rank != 1 && rank != 2)
    fail({path}, "a .mtx file holds a matrix or a vector, but ", spec.tensorName, " has ", counted(rank, "axis"),
         "; use a .tns file");
}

MatrixHeader readMatrixHeader(FieldReader& reader, const FileSpec& spec, size_t rank) {
  checkMatrixRank(reader.place().path, spec, rank);
  MatrixHeader header = readBanner(reader);
  if (!reader.next())
    fail(reader.place(), "the file is truncated: it ends before the matrix's size");
  reader.expectFields(header.dense ? 2 : 3, "the matrix's size");
  const int64_t rows = header.rows = reader.size(0);
  const int64_t columns = header.columns = reader.size(1);
  if (header.mirror && rows != columns)
    fail(reader.place(), "a symmetric matrix is square, but this one is ", rows, " x ", columns);
  if (rank == 1 && rows != 1 && columns != 1)
    fail(reader.place(), "the matrix is ", rows, " x ", columns, ", but ", spec.tensorName, " is a vector");
  if (!header.dense)
    header.entries = reader.size(2);
  else if (__builtin_mul_overflow(rows, columns, &header.entries))
    fail(reader.place(), "no file holds all of a matrix of ", rows, " x ", columns);
  else if (header.mirror)
    header.entries = (header.entries - rows) / 2 + (header.mirror > 0 ? rows : 0);
  return header;
}

/// Gives the length of each axis.
std::vector<int64_t> countFromOne(const std::string& path, const FileSpec& spec, Table& table) {
  std::vector<int64_t> lengths;
  for (Column& column : table.columns) {
    lengths.push_back(makePositions(path, spec, column));
    for (int64_t& cell : column.cells)
      ++cell;
  }
  return lengths;
}

} // namespace

void readMatrixMarket(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources) {
  TextInput input(path, resources);
  FieldReader reader(input, '%', table.precision);
  const MatrixHeader header = readMatrixHeader(reader, spec, table.columns.size());
  const size_t sizeLine = reader.place().line;
  TableBuilder builder(input, spec, table, resources);
  const auto add = [&](int64_t row, int64_t column, double value) {
    const int64_t indices[] = {table.columns.size() == 1 ? row + column : row, column};
    addEntry(builder, table, reader, indices, value);
  };
  int64_t row = header.firstRowOf(0) - 1;
  int64_t column = 0;
  for (int64_t entry = 0; entry < header.entries; ++entry) {
    if (!reader.next())
      fail(reader.place(), "the file is truncated: it ends after ", entry, " of the ", header.entries,
           " entries that line ", sizeLine, " states");
    if (header.dense) {
      reader.expectFields(1, "a value");
      if (++row == header.rows)
        row = header.firstRowOf(++column);
    } else {
      reader.expectFields(header.pattern ? 2 : 3,
                          header.pattern ? "a row and a column" : "a row, a column and a value");
      row = reader.index(0, header.rows);
      column = reader.index(1, header.columns);
    }
    const double value = header.pattern ? 1 : reader.real(reader.fields.size() - 1);
    if (header.mirror < 0 && row == column && value != 0)
      fail(reader.place(), "a skew-symmetric matrix has only 0 on its diagonal");
    add(row, column, value);
    if (header.mirror && row != column)
      add(column, row, header.mirror * value);
  }
  if (reader.next())
    fail(reader.place(), "there are more entries than the ", header.entries, " that line ", sizeLine, " states");
  builder.settleRepeats();
}

Survey surveyMatrixMarket(const std::string& path, const FileSpec& spec, size_t rank) {
  TextInput head = headOf(path);
  FieldReader reader(head, '%', 64);
  const MatrixHeader header = readMatrixHeader(reader, spec, rank);
  const double elements = double(header.entries) * (header.mirror ? 2 : 1);
  if (rank == 1)
    return {elements, {elements}};
  return {elements, {std::min(elements, double(header.rows)), std::min(elements, double(header.columns))}};
}

void writeMatrixMarket(Output& output, const std::string& path, const FileSpec& spec, Table table) {
  checkMatrixRank(path, spec, table.columns.size());
  const bool vector = table.columns.size() == 1;
  const std::vector<int64_t> lengths = countFromOne(path, spec, table);
  const SortedTable sorted(std::move(table), output.threads);
  output.write(concat("%%MatrixMarket matrix coordinate ", sorted.hasValues ? "real" : "pattern", " general\n",
                      lengths[0], " ", vector ? 1 : lengths[1], " ", sorted.rowCount, "\n"));
  writeLines(output, sorted, {.between = " ", .after = concat(vector ? " 1" : "", sorted.hasValues ? " " : "")});
}

void readTns(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources) {
  TextInput input(path, resources);
  FieldReader reader(input, '#', table.precision);
  TableBuilder builder(input, spec, table, resources);
  std::vector<int64_t> indices(table.columns.size());
  const std::string meaning = concat("the indices and a value of ", spec.tensorName);
  while (reader.next()) {
    reader.expectFields(indices.size() + 1, meaning);
    for (size_t axis = 0; axis < indices.size(); ++axis)
      indices[axis] = reader.index(axis, INT64_MAX);
    addEntry(builder, table, reader, indices.data(), reader.real(indices.size()));
  }
  builder.settleRepeats();
}

Survey surveyTns(const std::string& path, size_t rank) {
  Fields fields;
  return surveyParts(path, rank, Boundary::Line, [&](std::string_view part, bool, Tally& tally) {
    while (!part.empty()) {
      takeLine(part, fields);
      if (fields.size() != rank + 1 || fields[0][0] == '#')
        continue;
      tally.countRow();
      for (size_t axis = 0; axis < rank; ++axis)
        tally.countValue(axis, fields[axis]);
    }
  });
}

void writeTns(Output& output, const std::string& path, const FileSpec& spec, Table table) {
  countFromOne(path, spec, table);
  const std::string after = concat(table.columns.empty() ? "" : " ", table.hasValues ? "" : "1");
  writeLines(output, SortedTable(std::move(table), output.threads), {.between = " ", .after = after});
}

} // namespace tl::files
