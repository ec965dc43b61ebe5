#pragma once

#include "runtime/files/table.h"

namespace tl::files {

/// A relation that stays where it is stored, and shows its rows as often as asked. No row repeats.
struct StoredRelation {
  /// With no cells.
  std::vector<Column> columns;
  size_t rowCount = 0;
  /// Gives `take` the rows of one of so many parts, a few at a time. Parts may be scanned side by side.
  std::function<void(size_t part, size_t parts, const std::function<void(const Table&)>& take)> scan;
  /// Throws if that many bytes may not be taken for a sorted copy.
  std::function<void(size_t bytes)> checkRoom = [](size_t) {};
};

Table tableOf(const StoredRelation& relation);

} // namespace tl::files
