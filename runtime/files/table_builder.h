#pragma once

#include "runtime/files/file_spec.h"
#include "runtime/files/table.h"
#include "runtime/files/text_input.h"

namespace tl::files {

/// Keeps count of a table while a reader fills it, and settles repeated keys at the end.
class TableBuilder {
public:
  TableBuilder(const TextInput& input, const FileSpec& spec, Table& table, const Resources& resources);

  /// The caller then adds a cell to each column, and a value.
  void startRow() {
    if (table.rowCount % rowsBetweenChecks == 0) [[unlikely]]
      makeRoom(rowsBetweenChecks, input.wholeOverPart());
    ++table.rowCount;
  }

  /// The same, for a row that `settleRepeats` may have to point to.
  void startRow(size_t line) {
    noteLine(table.rowCount, line);
    startRow();
  }

  /// Refuses the file if the table, with that many more rows, would not fit in memory.
  void makeRoom(size_t rows, double wholeOverPart);

  void noteLine(size_t row, size_t line) {
    if (line - row != lineLessRow && table.hasValues) [[unlikely]] {
      lineLessRow = line - row;
      runs.push_back({row, line});
    }
  }

  void settleRepeats();

private:
  static constexpr size_t rowsBetweenChecks = 1024;

  /// Rows on consecutive lines.
  struct Run {
    size_t row;
    size_t line;
  };

  size_t symbolBytes() const;
  size_t lineOf(size_t row) const;
  [[noreturn]] void refuseRepeat(size_t first, size_t second) const;

  const TextInput& input;
  const FileSpec& spec;
  Table& table;
  size_t memory;
  size_t earlierSymbolBytes;
  size_t capacity = 0;
  std::vector<Run> runs{{0, 0}};
  size_t lineLessRow = 0;
};

/// Leaves one row for each key of a real tensor. `refuse`, which throws, gets the first repeat if none is allowed.
void mergeRepeats(Table& table, Repeats repeats, const std::function<void(size_t first, size_t later)>& refuse);

/// Those that its columns share, if any holds symbols.
SymbolTable* symbolsOf(const Table& table);

/// Adds an integer, which on an axis of symbols is the symbol with its digits.
void appendInteger(Column& column, int64_t number);

} // namespace tl::files
