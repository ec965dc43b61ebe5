#include "runtime/files/table_builder.h"

#include "runtime/files/memory.h"
#include "runtime/files/numbers.h"
#include "runtime/files/symbol_table.h"

#include <algorithm>
#include <cmath>

namespace tl::files {
namespace {

uint64_t hashOfKey(const Table& table, size_t row) {
  uint64_t hash = 0;
  for (const Column& column : table.columns) {
    hash = (hash ^ uint64_t(column.cells[row])) * 0x9E3779B97F4A7C15;
    hash = (hash ^ hash >> 32) * 0xD6E8FEB86659FD93;
    hash ^= hash >> 32;
  }
  return hash;
}

/// Calls `found(first, later)` for each row whose key an earlier one has.
template <class Found>
void forEachRepeat(const Table& table, Found found) {
  constexpr size_t lookAhead = 16;
  const size_t mask = std::bit_ceil(table.rowCount * 3 / 2 + 1) - 1;
  // A slot holds a row, plus one, under the bits of its hash that did not choose the slot.
  auto slots = freshVector<uint64_t>(mask + 1);
  for (size_t row = 0; row < table.rowCount; ++row) {
    if (row + lookAhead < table.rowCount)
      __builtin_prefetch(&slots[hashOfKey(table, row + lookAhead) & mask]);
    const uint64_t hash = hashOfKey(table, row);
    size_t at = hash & mask;
    while (slots[at] && ((slots[at] ^ hash) > mask || table.compareKeys((slots[at] & mask) - 1, row) != 0))
      at = (at + 1) & mask;
    if (slots[at])
      found((slots[at] & mask) - 1, row);
    else
      slots[at] = (hash & ~mask) | (row + 1);
  }
}

double combine(Repeats repeats, double a, double b, int precision) {
  if (repeats == Repeats::Add || std::isnan(a) || std::isnan(b))
    return precision == 32 ? float(a + b) : a + b;
  return repeats == Repeats::Min ? std::min(a, b) : std::max(a, b);
}

} // namespace

TableBuilder::TableBuilder(const TextInput& input, const FileSpec& spec, Table& table, const Resources& resources)
    : input(input), spec(spec), table(table), memory(resources.memory), earlierSymbolBytes(symbolBytes()) {}

size_t TableBuilder::symbolBytes() const {
  const SymbolTable* symbols = symbolsOf(table);
  return symbols ? symbols->bytes() : 0;
}

void TableBuilder::makeRoom(size_t rows, double wholeOverPart) {
  rows += table.rowCount;
  // One more word for each row serves to grow a column, or to find repeats.
  const size_t words = table.columns.size() + table.hasValues + 1;
  checkFits(input.path(), spec.tensorName, rows * words * sizeof(int64_t) + symbolBytes() - earlierSymbolBytes, memory);
  if (rows <= capacity)
    return;
  capacity = expectedCapacity(rows, wholeOverPart);
  for (Column& column : table.columns)
    reserveToFill(column.cells, capacity);
  if (table.hasValues)
    reserveToFill(table.values, capacity);
}

size_t TableBuilder::lineOf(size_t row) const {
  const Run& run = std::ranges::upper_bound(runs, row, {}, &Run::row)[-1];
  return run.line + (row - run.row);
}

void TableBuilder::refuseRepeat(size_t first, size_t second) const {
  std::string key;
  for (const Column& column : table.columns) {
    const int64_t cell = column.cells[second];
    key += key.empty() ? "[" : ", ";
    key += column.symbols ? excerpt(column.symbols->text(uint32_t(cell))) : concat(cell);
  }
  fail({input.path(), lineOf(second)}, spec.tensorName, key, key.empty() ? "" : "]",
       " is repeated: it has a value on line ", lineOf(first), "; say `repeats = add`, `min` or `max`");
}

void TableBuilder::settleRepeats() {
  mergeRepeats(table, spec.repeats, [&](size_t first, size_t later) { refuseRepeat(first, later); });
}

void mergeRepeats(Table& table, Repeats repeats, const std::function<void(size_t, size_t)>& refuse) {
  if (!table.hasValues || table.keysAscend())
    return;
  std::vector<bool> merged(table.rowCount);
  size_t mergedCount = 0;
  forEachRepeat(table, [&](size_t first, size_t later) {
    if (repeats == Repeats::Refuse)
      refuse(first, later);
    table.values[first] = combine(repeats, table.values[first], table.values[later], table.precision);
    merged[later] = true;
    ++mergedCount;
  });
  if (mergedCount > 0)
    table.eraseRows(merged);
}

SymbolTable* symbolsOf(const Table& table) {
  const auto column = std::ranges::find_if(table.columns, &Column::symbols);
  return column == table.columns.end() ? nullptr : column->symbols;
}

void appendInteger(Column& column, int64_t number) {
  char digits[longestNumber];
  column.cells.push_back(column.symbols ? column.symbols->intern({digits, formatInteger(digits, number)}) : number);
}

} // namespace tl::files
