#include "runtime/storage/row.h"

#include "runtime/fault.h"

namespace tl::storage {
namespace {

constexpr uint64_t idsForEachDirectKey = 8;
constexpr uint64_t mostKeys = UINT32_MAX >> formBits;
constexpr Use inner{.isInner = true};

size_t headerWords(Form form, uint32_t indexSize, Use use) {
  if (form == Form::Hashed || form == Form::Direct)
    return (size_t{indexSize} + 4) & ~size_t{1};
  return form != Form::List || use.isNumbered ? 2 : 0;
}

size_t headerWords(const Row& row, Use use) {
  return headerWords(row.form(), row.form() == Form::List ? 0 : row.data()[IndexSize], use);
}

size_t bodyBytes(Form form, size_t capacity, Use use) {
  if (form >= Form::Bitmap)
    return capacity * (form == Form::Bitmap ? sizeof(uint64_t) : sizeof(Bucket));
  return (capacity + 1) / 2 * 8 + (use.isInner ? capacity * sizeof(Row) : 0);
}

Span spanOf(std::span<const Id> keys) {
  Span span;
  for (const Id id : keys)
    span.include(id);
  return span;
}

Form indexFor(uint64_t keys, Span span) {
  return span.size() <= std::min(keys * idsForEachDirectKey, mostKeys) ? Form::Direct : Form::Hashed;
}

/// Gives an empty list, and its index, these keys.
void fill(Row& list, std::span<const Id> keys) {
  list.count = uint32_t(keys.size());
  const Row& row = list;
  std::ranges::copy(keys, row.data());
  if (row.form() == Form::Direct) {
    const Id lowest = row.data()[LowestId];
    for (uint32_t position = 0; position < keys.size(); ++position)
      row.indexAt(keys[position] - lowest) = position + 1;
  }
  for (uint32_t position = 0; row.form() == Form::Hashed && position < keys.size(); ++position) {
    uint32_t slot = row.homeOf(keys[position]);
    while (row.indexAt(slot) != 0)
      slot = row.slotAfter(slot);
    row.indexAt(slot) = position + 1;
  }
}

} // namespace

void refuseLongColumn() {
  throw Fault("error: a relation may have at most 200 million values in one column");
}

Row allocateRow(Pool& pool, Form form, uint64_t capacity, Span span, Use use) {
  if (form == Form::Bitmap)
    capacity = span.high / 64 - span.low / 64 + 1;
  if (capacity > mostKeys)
    refuseLongColumn();
  const auto indexSize = uint32_t(form == Form::Direct ? span.size() : form == Form::Hashed ? 2 * capacity : 0);
  const size_t header = headerWords(form, indexSize, use);
  const size_t body = bodyBytes(form, capacity, use);
  Id* block = static_cast<Id*>(pool.allocate(header * sizeof(Id) + body));
  Id* data = block + header;
  if (form != Form::List) {
    std::memset(block, 0, header * sizeof(Id) + (form >= Form::Bitmap ? body : 0));
    data[IndexSize] = indexSize;
  }
  if (form == Form::Bitmap)
    data[Base] = span.low / 64;
  else if (form == Form::Direct)
    data[LowestId] = span.low;
  return rowAt(form, data, uint32_t(capacity), 0);
}

size_t bytesOf(const Row& row, Use use) {
  if (row.form() == Form::Inline || row.capacity() == 0)
    return 0;
  return headerWords(row, use) * sizeof(Id) + bodyBytes(row.form(), row.capacity(), use);
}

Row copyOf(Pool& pool, const Row& row, Use use) {
  if (row.form() == Form::Inline)
    return row;
  const size_t header = headerWords(row, use);
  const size_t bytes = bytesOf(row, use);
  Id* block = static_cast<Id*>(pool.allocate(bytes));
  std::memcpy(block, row.data() - header, bytes);
  return rowAt(row.form(), block + header, row.capacity(), row.count);
}

void release(Pool& pool, Row& row, Use use) {
  // A list with no capacity has borrowed its keys.
  if (const size_t bytes = bytesOf(row, use); bytes != 0)
    pool.release(row.data() - headerWords(row, use), bytes);
  row = {};
}

Row listOf(Pool& pool, std::span<const Id> keys, Use use) {
  if (keys.empty())
    return {};
  const bool isIndexed = use.isProbed && keys.size() > shortList;
  const Span span = isIndexed ? spanOf(keys) : Span();
  Row row = allocateRow(pool, isIndexed ? indexFor(keys.size(), span) : Form::List, keys.size(), span, use);
  fill(row, keys);
  if (use.isInner)
    std::fill_n(row.children(), keys.size(), Row{});
  return row;
}

void expand(Pool& pool, Row& row) {
  if (row.form() == Form::Inline && row.count != 0)
    grow(pool, row, row.cells[0]);
}

void grow(Pool& pool, Row& row, Id id) {
  if (row.form() == Form::Inline) {
    Row list = allocateRow(pool, Form::List, row.count != 0 && row.cells[0] != id ? 2 : 1, {}, inner);
    list.count = row.count;
    list.data()[0] = row.cells[0];
    row.childAt(0, list.children()[0]);
    row = list;
    return;
  }
  const uint64_t keys = uint64_t{row.count} + 1;
  const uint64_t capacity = keys <= row.capacity() ? row.capacity()
                            : keys <= shortList    ? std::bit_ceil(keys)
                                                   : keys + keys * 2 / 3;
  Form form = Form::List;
  Span span;
  if (keys > shortList) {
    const Span old = spanOf(row.keys());
    span = old;
    span.include(id);
    form = indexFor(keys, span);
    // Ids that come from either side in turn must find room on both.
    span = span.widenedFrom(row.form() == Form::Direct && keys <= row.capacity() ? Span() : old);
  }
  Row grown = allocateRow(pool, form, capacity, span, inner);
  fill(grown, row.keys());
  std::copy_n(row.children(), row.count, grown.children());
  release(pool, row, inner);
  row = grown;
}

} // namespace tl::storage
