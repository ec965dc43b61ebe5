// Vectors and matrices laid out as they stand.
#include "runtime/files/formats.h"
#include "runtime/files/memory.h"
#include "runtime/files/pieces.h"
#include "runtime/files/sampling.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tl::files {
namespace {

void checkRank(std::string_view path, const FileSpec& spec, size_t rank) {
  if (rank > 2)
    fail({path}, "a grid holds a vector or a matrix, but ", spec.tensorName, " has ", counted(rank, "axis"),
         "; write rows(", excerpt(spec.path), "), or use a .npy file");
}

std::vector<int64_t> shapeOf(std::string_view path, const FileSpec& spec, size_t rank, size_t rows, size_t columns) {
  if (rows == 0 || columns == 0)
    fail({path}, "the file holds no numbers");
  if (rank == 2)
    return {int64_t(rows), int64_t(columns)};
  if (rank == 1 && (rows == 1 || columns == 1))
    return {int64_t(rows * columns)};
  if (rows * columns != 1)
    fail({path}, "the grid has ", counted(rows, "row"), " and ", counted(columns, "column"), ", but ", spec.tensorName,
         rank == 1 ? " is a vector; pick one column with `columns = [...]`" : " is a scalar");
  return {};
}

template <class Real>
void readGridOf(const std::string& path, const FileSpec& spec, const ArrayRequest& request) {
  TextInput input(path, request.resources);
  const Layout layout = layoutOfGrid(input, spec, request.rank());
  const size_t columns = layout.picks.size();
  std::vector<Real> values;
  size_t lineAfterLast = 0;
  std::vector<std::vector<Real>> valuesOfSlot(slotCount(request.resources.threads));
  const auto read = [&](const Piece& piece) {
    RecordReader& records = piece.records;
    std::vector<Real> some;
    // Whether a row follows an empty one depends on the piece before.
    const bool isColumn = layout.width == 1;
    if (isColumn)
      piece.awaitTurn();
    while (records.next()) {
      layout.checkWidth(path, records);
      if (const size_t line = isColumn ? std::exchange(lineAfterLast, records.lineAfter()) : 0;
          line != 0 && records.line() > line)
        piece.numbers.refuse({"", line, 0}, "is empty: in a grid of one column that could be a missing number; "
                                            "fill it, or remove the row");
      for (const size_t pick : layout.picks)
        some.push_back(Real(piece.numbers.real({records.cells()[pick], records.line(), pick})));
    }
    valuesOfSlot[piece.slot] = std::move(some);
  };
  forEachPiece(input, layout, request.precision, request.resources, read, [&](size_t slot, double wholeOverPart) {
    const std::vector<Real>& some = valuesOfSlot[slot];
    const size_t count = values.size() + some.size();
    checkFits(path, spec.tensorName, 2 * count * sizeof(Real), request.resources.memory);
    if (count > values.capacity())
      reserveToFill(values, expectedCapacity(count, wholeOverPart));
    values.insert(values.end(), some.begin(), some.end());
  });
  const size_t rows = columns == 0 ? 0 : values.size() / columns;
  void* out = request.allocate(shapeOf(path, spec, request.rank(), rows, columns));
  prepareToFill(out, values.size() * sizeof(Real));
  std::ranges::copy(values, static_cast<Real*>(out));
}

} // namespace

void readGrid(const std::string& path, const FileSpec& spec, const ArrayRequest& request) {
  checkRank(path, spec, request.rank());
  if (request.precision == 32)
    readGridOf<float>(path, spec, request);
  else
    readGridOf<double>(path, spec, request);
}

Survey surveyGrid(const std::string& path, const FileSpec& spec, size_t rank) {
  checkRank(path, spec, rank);
  const TextInput head = headOf(path);
  const Layout layout = layoutOfGrid(head, spec, rank);
  RecordReader records(path, head.block(), layout.dialect);
  layout.skipToData(records);
  const char* start = records.position();
  double rows = 0;
  while (records.next())
    ++rows;
  const auto counted = double(records.position() - start);
  const double beyond = double(head.block().size()) * (head.wholeOverPart() - 1);
  rows = std::round(rows * (1 + beyond / std::max(counted, 1.0)));
  return surveyOfShape(shapeOf(path, spec, rank, size_t(rows), layout.picks.size()));
}

void writeGrid(Output& output, const std::string& path, const FileSpec& spec, const ArrayView& array) {
  checkRank(path, spec, array.shape.size());
  const Dialect dialect = Dialect::of(path);
  const size_t columns = array.shape.size() == 2 ? size_t(array.shape[1]) : 1;
  const auto markAfter = [&](size_t column) { return column + 1 < columns ? dialect.separator : '\n'; };
  if (!spec.columns.empty() && spec.columns.size() != columns)
    fail({path}, "`columns` has ", counted(spec.columns.size(), "name"), ", but the grid has ",
         counted(columns, "column"));
  const bool headed = spec.header.value_or(!spec.columns.empty());
  for (size_t column = 0; headed && column < columns; ++column) {
    const std::string numbered = columns == 1 ? spec.tensorName : concat(spec.tensorName, "_", column);
    std::string cell;
    dialect.appendCell(cell, spec.columns.empty() ? numbered : spec.columns[column]);
    output.write(cell + markAfter(column));
  }
  output.writeItems(array.elementCount(), [&](Output& part, size_t begin, size_t end) {
    for (size_t element = begin; element < end; ++element) {
      part.writeReal(array[element], array.precision);
      part.write(markAfter(element % columns));
    }
  });
}

} // namespace tl::files
