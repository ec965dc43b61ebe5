#include "runtime/files/files.h"

#include "runtime/fault.h"
#include "runtime/files/formats.h"

namespace tl::files {

void readTable(const std::filesystem::path& path, const FileSpec& spec, Table& table, const Resources& resources,
               const TakeRows& takeRows) {
  for (Column& column : table.columns)
    column.cells.clear();
  table.values.clear();
  table.rowCount = 0;
  switch (spec.format) {
  case Format::Rows: return readRows(path.native(), spec, table, resources, takeRows);
  case Format::Words:
  case Format::Chars: return readTokens(path.native(), spec, table, resources);
  case Format::MatrixMarket: return readMatrixMarket(path.native(), spec, table, resources);
  case Format::Tns: return readTns(path.native(), spec, table, resources);
  case Format::Bodies:
  case Format::Heads: return readHornRelation(path.native(), spec, table, resources);
  case Format::Safetensors: return readSafetensorsAxis(path.native(), spec, table, resources);
  case Format::Grid:
  case Format::RowsOrGrid:
  case Format::Npy: fail({path.native()}, "the file holds an array, not the rows of ", spec.tensorName);
  }
}

void readArray(const std::filesystem::path& path, const FileSpec& spec, int precision, std::vector<Column>& labels,
               const Allocate& allocate, const Resources& resources) {
  for (Column& column : labels)
    column.cells.clear();
  const ArrayRequest request{precision, labels, allocate, resources};
  switch (spec.format) {
  case Format::Grid:
  case Format::RowsOrGrid: return readGrid(path.native(), spec, request);
  case Format::Npy: return readNpy(path.native(), spec, request);
  case Format::Safetensors: return readSafetensors(path.native(), spec, request);
  case Format::Rows:
  case Format::Words:
  case Format::Chars:
  case Format::MatrixMarket:
  case Format::Bodies:
  case Format::Heads:
  case Format::Tns: fail({path.native()}, "the file holds single elements, not all of ", spec.tensorName);
  }
}

Survey surveyOfShape(const std::vector<int64_t>& shape) {
  Survey survey{1, {shape.begin(), shape.end()}};
  for (const double length : survey.distinct)
    survey.elements *= length;
  return survey;
}

std::optional<Survey> survey(const std::filesystem::path& path, const FileSpec& spec, size_t rank, bool hasValues) {
  // What is taken from a pipe would be lost to the run.
  if (std::error_code error; !std::filesystem::is_regular_file(path, error))
    return std::nullopt;
  try {
    switch (spec.format) {
    case Format::Rows: return surveyRows(path.native(), spec, rank, hasValues);
    case Format::Grid:
    case Format::RowsOrGrid: return surveyGrid(path.native(), spec, rank);
    case Format::Words:
    case Format::Chars: return surveyTokens(path.native(), spec, rank);
    case Format::Npy: return surveyNpy(path.native(), spec, rank);
    case Format::Safetensors: return surveySafetensors(path.native(), spec, rank);
    case Format::MatrixMarket: return surveyMatrixMarket(path.native(), spec, rank);
    case Format::Tns: return surveyTns(path.native(), rank);
    case Format::Bodies:
    case Format::Heads: break;
    }
  } catch (const Fault&) {
    // Reading the file will report it.
  }
  return std::nullopt;
}

} // namespace tl::files
