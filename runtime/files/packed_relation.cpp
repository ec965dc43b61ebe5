#include "runtime/files/packed_relation.h"

#include "runtime/files/header.h"
#include "runtime/files/memory.h"
#include "runtime/files/parallel.h"
#include "runtime/files/radix_sort.h"
#include "runtime/files/symbol_table.h"

#include <algorithm>

namespace tl::files {

Table tableOf(const StoredRelation& relation) {
  relation.checkRoom(relation.rowCount * (relation.columns.size() * sizeof(int64_t) + bytesToSortRow));
  Table table{.columns = relation.columns, .rowCount = relation.rowCount};
  for (Column& column : table.columns)
    reserveToFill(column.cells, table.rowCount);
  relation.scan(0, 1, [&](const Table& rows) {
    for (size_t axis = 0; axis < rows.columns.size(); ++axis) {
      Words& cells = table.columns[axis].cells;
      cells.insert(cells.end(), rows.columns[axis].cells.begin(), rows.columns[axis].cells.end());
    }
  });
  return table;
}

int PackedRelation::measure(const StoredRelation& relation, ThreadPool* threads, size_t parts) {
  // Ranking symbols that the relation may lack costs less than a scan, if they are few.
  constexpr size_t rowsForEachSymbol = 64;
  const auto ranksAll = [&](const Column& column) {
    return column.symbols && column.symbols->size() < relation.rowCount / rowsForEachSymbol;
  };
  for (const Column& column : relation.columns)
    fields.push_back({std::vector<uint32_t>(column.symbols ? column.symbols->size() : 0, ranksAll(column))});
  std::vector least(fields.size(), Words(parts, INT64_MAX));
  std::vector most(fields.size(), Words(parts, INT64_MIN));
  forEachPart(threads, std::ranges::all_of(relation.columns, ranksAll) ? 0 : parts, [&](size_t part) {
    relation.scan(part, parts, [&](const Table& rows) {
      for (size_t axis = 0; axis < fields.size(); ++axis) {
        const Words& cells = rows.columns[axis].cells;
        if (rows.columns[axis].symbols) {
          markIds(cells, fields[axis].rankOf);
        } else {
          least[axis][part] = std::min(least[axis][part], std::ranges::min(cells));
          most[axis][part] = std::max(most[axis][part], std::ranges::max(cells));
        }
      }
    });
  });
  head.symbolsOn.resize(fields.size());
  int shift = 0;
  for (size_t axis = fields.size(); axis-- > 0;) {
    Field& field = fields[axis];
    const SymbolTable* symbols = relation.columns[axis].symbols;
    if (symbols)
      head.symbolsOn[axis] = rankSymbols(field.rankOf, *symbols, threads);
    else
      field.least = std::ranges::min(least[axis]);
    field.bits = int(std::bit_width(symbols ? head.symbolsOn[axis].size() - 1
                                            : uint64_t(std::ranges::max(most[axis])) - uint64_t(field.least)));
    field.shift = shift;
    shift += field.bits;
  }
  return shift;
}

template <class Visit>
void PackedRelation::forEachKey(const StoredRelation& relation, size_t part, size_t parts, const Visit& visit) const {
  std::vector<uint64_t> keys;
  relation.scan(part, parts, [&](const Table& rows) {
    keys.assign(rows.rowCount, 0);
    for (size_t axis = 0; axis < fields.size(); ++axis) {
      const uint32_t* ranks = rows.columns[axis].symbols ? fields[axis].rankOf.data() : nullptr;
      const int64_t least = fields[axis].least;
      const int shift = fields[axis].shift;
      for (const int64_t* cell = rows.columns[axis].cells.data(); uint64_t& key : keys)
        key |= uint64_t(ranks ? ranks[*cell++] : *cell++ - least) << shift;
    }
    for (const Visit own = visit; const uint64_t key : keys)
      own(key);
  });
}

std::optional<PackedRelation> PackedRelation::of(const StoredRelation& relation, ThreadPool* threads) {
  const size_t parts = std::min(rangeCount(threads, relation.rowCount), 8 * workerCount(threads));
  PackedRelation packed;
  const int keyBits = packed.measure(relation, threads, parts);
  if (keyBits >= 64)
    return std::nullopt;
  // A bucket fits the cache. There are more of them if that halves the rows.
  constexpr int bitsOfBucket = 13;
  constexpr int mostTopBits = 16;
  int topBits = std::clamp(int(std::bit_width(relation.rowCount)) - bitsOfBucket, 0, std::min(keyBits, mostTopBits));
  if (keyBits - 32 <= mostTopBits)
    topBits = std::max(topBits, keyBits - 32);
  const int keptBits = packed.keptBits = keyBits - topBits;

  std::vector places(parts, std::vector<size_t>(size_t{1} << topBits));
  forEachPart(threads, parts, [&](size_t part) {
    packed.forEachKey(relation, part, parts,
                      [=, counts = places[part].data()](uint64_t key) { ++counts[key >> keptBits]; });
  });
  packed.starts = turnCountsIntoPlaces(places);

  const bool isWide = packed.isWide();
  const size_t words = relation.rowCount * (isWide ? 2 : 1);
  relation.checkRoom(words * sizeof(uint32_t));
  packed.kept = std::make_unique_for_overwrite<uint32_t[]>(words);
  prepareToFill(packed.kept.get(), words * sizeof(uint32_t));
  forEachPart(threads, parts, [&](size_t part) {
    packed.forEachKey(relation, part, parts, [=, next = places[part].data(), out = packed.kept.get()](uint64_t key) {
      const size_t place = next[key >> keptBits]++;
      if (isWide)
        std::memcpy(out + 2 * place, &key, sizeof key);
      else
        out[place] = uint32_t(key);
    });
  });

  packed.head.columns = relation.columns;
  static_cast<Table&>(packed.head) = packed.rowsAt(0, std::min(sampledRowCount, relation.rowCount));
  return packed;
}

Table PackedRelation::rowsAt(size_t begin, size_t end) const {
  const auto bucketAt = [&](size_t place) { return size_t(std::ranges::lower_bound(starts, place) - starts.begin()); };
  const size_t first = bucketAt(begin);
  const size_t last = bucketAt(end);
  Table rows{.rowCount = starts[last] - starts[first]};
  for (const Column& column : head.columns)
    rows.columns.push_back({column.symbols, Words(rows.rowCount)});
  Words keys;
  Words scratch;
  for (size_t bucket = first; bucket < last; ++bucket) {
    keys.resize(starts[bucket + 1] - starts[bucket]);
    scratch.resize(keys.size());
    if (isWide())
      std::copy_n(reinterpret_cast<const char*>(kept.get() + 2 * starts[bucket]), keys.size() * sizeof(int64_t),
                  reinterpret_cast<char*>(keys.data()));
    else
      std::copy_n(kept.get() + starts[bucket], keys.size(), keys.begin());
    if (!std::ranges::is_sorted(keys))
      radixSort(keys, scratch, 0, keptBits);
    for (size_t axis = 0; axis < fields.size(); ++axis)
      std::ranges::transform(
          keys, rows.columns[axis].cells.data() + (starts[bucket] - starts[first]),
          [top = bucket << keptBits, shift = fields[axis].shift, mask = lowBits(fields[axis].bits),
           least = fields[axis].least](int64_t key) { return int64_t((top | uint64_t(key)) >> shift & mask) + least; });
  }
  return rows;
}

} // namespace tl::files
