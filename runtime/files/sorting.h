#pragma once

#include "runtime/files/resources.h"
#include "runtime/files/table.h"

#include <span>
#include <string_view>

namespace tl::files {

/// Sets the mark of each id to 1. Threads may share the marks.
void markIds(std::span<const int64_t> ids, std::span<uint32_t> marks);

/// Replaces each 1 in `rankOf`, which is by id, with that symbol's place among those so marked. Gives them in order.
std::vector<std::string_view> rankSymbols(std::vector<uint32_t>& rankOf, const SymbolTable& symbols,
                                          ThreadPool* threads);

/// The most that a `SortedTable` takes for each row, beyond the table.
inline constexpr size_t bytesToSortRow = 2 * sizeof(int64_t);

/// A table in the order of its keys, each once: integers by value, symbols by their bytes.
struct SortedTable : Table {
  explicit SortedTable(Table table, ThreadPool* threads = nullptr);

  /// For an axis of symbols, those on it in order. Its cells are then places in this list, not ids.
  std::vector<std::vector<std::string_view>> symbolsOn;
};

} // namespace tl::files
