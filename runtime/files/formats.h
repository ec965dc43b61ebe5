// The reader, the writer and the survey of each format.
#pragma once

#include "runtime/files/file_spec.h"
#include "runtime/files/output.h"
#include "runtime/files/stored_relation.h"

namespace tl::files {

/// What `readArray` is asked to fill.
struct ArrayRequest {
  int precision;
  std::vector<Column>& labels;
  const Allocate& allocate;
  Resources resources;

  size_t rank() const { return labels.size(); }
};

Survey surveyOfShape(const std::vector<int64_t>& shape);

void readRows(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources,
              const TakeRows& takeRows);
Survey surveyRows(const std::string& path, const FileSpec& spec, size_t rank, bool hasValues);
void writeRows(Output& output, const std::string& path, const FileSpec& spec, Table table);
void writeStoredRows(Output& output, const std::string& path, const FileSpec& spec, const StoredRelation& relation);

void readGrid(const std::string& path, const FileSpec& spec, const ArrayRequest& request);
Survey surveyGrid(const std::string& path, const FileSpec& spec, size_t rank);
void writeGrid(Output& output, const std::string& path, const FileSpec& spec, const ArrayView& array);

/// Words or characters.
void readTokens(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources);
Survey surveyTokens(const std::string& path, const FileSpec& spec, size_t rank);
void writeTokens(Output& output, const std::string& path, const FileSpec& spec, Table table);

void readMatrixMarket(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources);
Survey surveyMatrixMarket(const std::string& path, const FileSpec& spec, size_t rank);
void writeMatrixMarket(Output& output, const std::string& path, const FileSpec& spec, Table table);

void readTns(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources);
Survey surveyTns(const std::string& path, size_t rank);
void writeTns(Output& output, const std::string& path, const FileSpec& spec, Table table);

/// The bodies or the heads of a DIMACS file's clauses, which are numbered from 1.
void readHornRelation(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources);

void readNpy(const std::string& path, const FileSpec& spec, const ArrayRequest& request);
Survey surveyNpy(const std::string& path, const FileSpec& spec, size_t rank);
void writeNpy(Output& output, const ArrayView& array);

struct NamedArray {
  std::string name;
  ArrayView array;
};

void readSafetensors(const std::string& path, const FileSpec& spec, const ArrayRequest& request);
void readSafetensorsAxis(const std::string& path, const FileSpec& spec, Table& table, const Resources& resources);
Survey surveySafetensors(const std::string& path, const FileSpec& spec, size_t rank);
void writeSafetensors(Output& output, const std::string& path, std::vector<NamedArray> tensors);

} // namespace tl::files
