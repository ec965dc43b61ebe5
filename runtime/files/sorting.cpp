#include "runtime/files/sorting.h"

#include "runtime/files/memory.h"
#include "runtime/files/parallel.h"
#include "runtime/files/radix_sort.h"
#include "runtime/files/symbol_table.h"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <span>

namespace tl::files {
namespace {

template <class Visit>
void forEachRow(ThreadPool* threads, size_t rows, const Visit& visit) {
  forEachRange(threads, rows, [&](size_t, size_t begin, size_t end) {
    // A copy of its own lets what it captures stay in registers.
    const Visit own = visit;
    for (size_t row = begin; row < end; ++row)
      own(row);
  });
}

bool keysAscendIn(const Table& table, ThreadPool* threads) {
  std::atomic<bool> ascend = true;
  forEachRange(threads, table.rowCount - 1, [&](size_t, size_t begin, size_t end) {
    while (begin < end && table.compareKeys(begin, begin + 1) < 0)
      ++begin;
    if (begin < end)
      ascend = false;
  });
  return ascend;
}

/// Symbols whose texts agree on their first `depth` bytes.
struct Group {
  std::span<uint32_t> ids;
  size_t depth;
};

/// Sorts a group by the four bytes that follow what its texts share. The smaller groups that agree on those go in
/// `unsorted`.
void splitGroup(Group group, const SymbolTable& symbols, std::vector<Group>& unsorted, ThreadPool* threads) {
  constexpr size_t fewestForRadix = 24;
  const auto sortDirectly = [&] { std::ranges::sort(group.ids, {}, [&](uint32_t id) { return symbols.text(id); }); };
  if (group.ids.size() < fewestForRadix)
    return sortDirectly();
  const auto restOf = [&](uint32_t id, size_t depth) {
    const std::string_view text = symbols.text(id);
    return text.substr(std::min(depth, text.size()));
  };
  std::string_view shared = restOf(group.ids[0], group.depth);
  for (size_t i = 1; i < group.ids.size() && !shared.empty(); ++i)
    shared = {shared.begin(), std::ranges::mismatch(shared, restOf(group.ids[i], group.depth)).in1};
  const size_t depth = group.depth + shared.size();
  Words keys = freshVector<int64_t>(group.ids.size());
  Words scratch = freshVector<int64_t>(group.ids.size());
  forEachRow(threads, keys.size(), [&](size_t row) {
    const std::string_view rest = restOf(group.ids[row], depth);
    uint64_t key = 0;
    for (size_t i = 0; i < 4; ++i)
      key = key << 8 | (i < rest.size() ? uint8_t(rest[i]) : 0);
    keys[row] = int64_t(key << 32 | group.ids[row]);
  });
  radixSort(keys, scratch, 32, 64, threads);
  // Only NUL bytes can tie with a text's end.
  if (keys.front() >> 32 == keys.back() >> 32)
    return sortDirectly();
  for (size_t start = 0, end = 0; start < keys.size(); start = end) {
    for (; end < keys.size() && keys[end] >> 32 == keys[start] >> 32; ++end)
      group.ids[end] = uint32_t(keys[end]);
    if (end - start > 1)
      unsorted.push_back({group.ids.subspan(start, end - start), depth + 4});
  }
}

Group takeLast(std::vector<Group>& groups) {
  const Group last = groups.back();
  groups.pop_back();
  return last;
}

/// All threads split a large group, and then each sorts some of the small ones.
void sortByText(std::vector<uint32_t>& ids, const SymbolTable& symbols, ThreadPool* threads) {
  const size_t parts = rangeCount(threads, ids.size());
  std::vector<Group> small;
  for (std::vector<Group> unsorted{{ids, 0}}; !unsorted.empty();)
    if (const Group group = takeLast(unsorted); group.ids.size() > ids.size() / parts)
      splitGroup(group, symbols, unsorted, threads);
    else
      small.push_back(group);
  forEachPart(threads, parts, [&](size_t part) {
    std::vector<Group> unsorted(small.data() + small.size() * part / parts,
                                small.data() + small.size() * (part + 1) / parts);
    while (!unsorted.empty())
      splitGroup(takeLast(unsorted), symbols, unsorted, nullptr);
  });
}

std::vector<std::string_view> replaceIdsWithRanks(Column& column, ThreadPool* threads) {
  auto rankOf = freshVector<uint32_t>(column.symbols->size());
  forEachRange(threads, column.cells.size(),
               [&](size_t, size_t begin, size_t end) { markIds({column.cells.data() + begin, end - begin}, rankOf); });
  std::vector<std::string_view> texts = rankSymbols(rankOf, *column.symbols, threads);
  forEachRow(threads, column.cells.size(),
             [cells = column.cells.data(), ranks = rankOf.data()](size_t row) { cells[row] = ranks[cells[row]]; });
  return texts;
}

/// A column's part of the key: its cells less the least of them, `shift` bits from the low end.
struct Field {
  Words* cells;
  uint64_t least;
  int bits;
  int shift;
};

std::pair<int64_t, int64_t> leastAndMost(const Words& cells, ThreadPool* threads) {
  Words extremes(2 * rangeCount(threads, cells.size()));
  forEachRange(threads, cells.size(), [&](size_t range, size_t begin, size_t end) {
    int64_t least = INT64_MAX;
    int64_t most = INT64_MIN;
    for (size_t row = begin; row < end; ++row) {
      least = std::min(least, cells[row]);
      most = std::max(most, cells[row]);
    }
    extremes[2 * range] = least;
    extremes[2 * range + 1] = most;
  });
  return {std::ranges::min(extremes), std::ranges::max(extremes)};
}

/// Those of the last column come first.
std::vector<Field> fieldsOf(SortedTable& table, ThreadPool* threads) {
  std::vector<Field> fields;
  int shift = 0;
  for (size_t axis = table.columns.size(); axis-- > 0;) {
    Column& column = table.columns[axis];
    const auto [least, most] = column.symbols ? std::pair<int64_t, int64_t>(0, table.symbolsOn[axis].size() - 1)
                                              : leastAndMost(column.cells, threads);
    const auto bits = int(std::bit_width(uint64_t(most) - uint64_t(least)));
    fields.push_back({&column.cells, uint64_t(least), bits, shift});
    shift += bits;
  }
  return fields;
}

/// A relation whose rows fit a word each is sorted as those words, in its columns' own memory.
void sortPacked(Table& table, const std::vector<Field>& fields, int keyBits, ThreadPool* threads) {
  Words& keys = *fields[0].cells;
  for (const Field& field : fields) {
    const bool isFirst = field.cells == &keys;
    if (!isFirst || field.least != 0)
      forEachRow(threads, keys.size(), [=, packed = keys.data(), cells = field.cells->data()](size_t row) {
        packed[row] = (isFirst ? 0 : packed[row]) | int64_t((uint64_t(cells[row]) - field.least) << field.shift);
      });
  }
  if (!std::ranges::is_sorted(keys)) {
    Words spare = fields.size() > 1 ? std::move(*fields[1].cells) : freshVector<int64_t>(keys.size());
    radixSort(keys, spare, 0, keyBits, threads);
    if (fields.size() > 1)
      *fields[1].cells = std::move(spare);
  }
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  table.rowCount = keys.size();
  for (auto field = fields.rbegin(); field != fields.rend(); ++field) {
    field->cells->resize(keys.size());
    forEachRow(threads, keys.size(), [f = *field, packed = keys.data(), cells = field->cells->data()](size_t row) {
      cells[row] = int64_t((uint64_t(packed[row]) >> f.shift & lowBits(f.bits)) + f.least);
    });
  }
}

/// Any other table is sorted as row numbers, each under as much of its key as fits, from the key's low end up.
void sortRowNumbers(Table& table, const std::vector<Field>& fields, int keyBits, ThreadPool* threads) {
  const size_t rows = table.rowCount;
  const auto rowBits = int(std::bit_width(rows));
  const uint64_t rowMask = lowBits(rowBits);
  Words order = freshVector<int64_t>(rows);
  Words scratch = freshVector<int64_t>(rows);
  std::iota(order.begin(), order.end(), int64_t{0});
  for (int low = 0; low < keyBits; low += 64 - rowBits) {
    const int high = std::min(keyBits, low + 64 - rowBits);
    for (const Field& field : fields) {
      const int from = std::max(low, field.shift);
      const int to = std::min(high, field.shift + field.bits);
      if (from >= to)
        continue;
      forEachRow(threads, rows, [=, words = order.data(), cells = field.cells->data()](size_t row) {
        const uint64_t part = (uint64_t(cells[uint64_t(words[row]) & rowMask]) - field.least) >> (from - field.shift);
        words[row] |= int64_t((part & lowBits(to - from)) << (rowBits + from - low));
      });
    }
    radixSort(order, scratch, rowBits, rowBits + high - low, threads);
    forEachRow(threads, rows, [=, words = order.data()](size_t row) { words[row] &= int64_t(rowMask); });
  }
  const auto gather = [&](const auto& items) {
    forEachRow(threads, rows, [from = order.data(), items = items.data(), out = scratch.data()](size_t row) {
      out[row] = std::bit_cast<int64_t>(items[from[row]]);
    });
  };
  for (Column& column : table.columns) {
    gather(column.cells);
    column.cells.swap(scratch);
  }
  if (table.hasValues) {
    gather(table.values);
    std::ranges::transform(scratch, table.values.begin(), [](int64_t bits) { return std::bit_cast<double>(bits); });
  }
}

void eraseAdjacentRepeats(Table& table) {
  std::vector<bool> repeated(table.rowCount);
  for (size_t row = 1; row < table.rowCount; ++row)
    repeated[row] = table.compareKeys(row - 1, row) == 0;
  table.eraseRows(repeated);
}

} // namespace

void markIds(std::span<const int64_t> ids, std::span<uint32_t> marks) {
  for (const int64_t id : ids)
    if (const std::atomic_ref mark(marks[size_t(id)]); !mark.load(std::memory_order_relaxed))
      mark.store(1, std::memory_order_relaxed);
}

std::vector<std::string_view> rankSymbols(std::vector<uint32_t>& rankOf, const SymbolTable& symbols,
                                          ThreadPool* threads) {
  std::vector<uint32_t> ids;
  reserveToFill(ids, size_t(std::ranges::count(rankOf, 1)));
  for (uint32_t id = 0; id < rankOf.size(); ++id)
    if (rankOf[id])
      ids.push_back(id);
  sortByText(ids, symbols, threads);
  auto texts = freshVector<std::string_view>(ids.size());
  forEachRow(threads, ids.size(), [&](size_t rank) {
    rankOf[ids[rank]] = uint32_t(rank);
    texts[rank] = symbols.text(ids[rank]);
  });
  return texts;
}

SortedTable::SortedTable(Table table, ThreadPool* threads) : Table(std::move(table)), symbolsOn(columns.size()) {
  if (columns.empty())
    rowCount = std::min<size_t>(rowCount, 1);
  if (columns.empty() || rowCount == 0)
    return;
  for (size_t axis = 0; axis < columns.size(); ++axis)
    if (columns[axis].symbols)
      symbolsOn[axis] = replaceIdsWithRanks(columns[axis], threads);
  if (keysAscendIn(*this, threads))
    return;
  const std::vector<Field> fields = fieldsOf(*this, threads);
  const int keyBits = fields.back().shift + fields.back().bits;
  if (!hasValues && keyBits < 64) {
    sortPacked(*this, fields, keyBits, threads);
    return;
  }
  sortRowNumbers(*this, fields, keyBits, threads);
  if (!keysAscendIn(*this, threads))
    eraseAdjacentRepeats(*this);
}

} // namespace tl::files
