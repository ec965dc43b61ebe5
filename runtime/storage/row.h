// A row is one node of a trie: a set of ids, each with a row below it unless this is the last level. Its form follows
// its size and density. Generated code reads rows directly, so their layout is part of the runtime's interface.
#pragma once

#include "runtime/storage/memory.h"

#include <array>
#include <cstring>
#include <span>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

// Short rows are read a whole vector at a time, past their ends, into memory that another thread may be writing.
#ifdef __SANITIZE_THREAD__
#define TL_SANITIZES_THREADS
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define TL_SANITIZES_THREADS
#endif
#endif

namespace tl::storage {

using Id = uint32_t;
inline constexpr uint32_t absent = UINT32_MAX;

enum class Form : uint8_t {
  /// In the row itself: up to three keys of a last level, or the rest of the only tuple under an inner one.
  Inline,
  /// Keys in the order of their arrival, then the rows below them.
  List,
  /// A list with a hash table of its positions.
  Hashed,
  /// A list with a position for each id in a span.
  Direct,
  /// A bit for each id in a span; last level only.
  Bitmap,
  /// A hash table of the blocks of a bitmap that are not empty; last level only.
  Sparse,
};
inline constexpr unsigned formBits = 3;
inline constexpr uint32_t inlineIds = 3;
/// Up to here a list is searched with one comparison of vectors.
inline constexpr uint32_t shortList = 8;

/// Words before `Row::data`. A plain list has them only in a numbered trie.
enum Header : int8_t {
  /// How many tuples of a numbered trie come before this row; for a bitmap, the number of its first 64-bit word.
  Base = -1,
  /// For a sparse row, how many blocks it has.
  IndexSize = -2,
  LowestId = -3,
  /// The index runs downwards from here, and holds positions plus one.
  IndexStart = -4,
};

/// The ids from 32 times `number` on.
struct Block {
  static Block of(Id id) { return {id / 32, 1U << id % 32}; }

  uint32_t number, bits;
};

/// Blocks fill a bucket from the front, and go on to the next bucket when it is full.
struct Bucket {
  /// Plus one, so that 0 is a free place.
  std::array<uint32_t, shortList> numbers;
  std::array<uint32_t, shortList> bits;
};

struct alignas(8) Row {
  uint32_t kind : formBits = 0;
  uint32_t count : 32 - formBits = 0;
  /// The ids of an inline row. Any other has its capacity here, in keys, words or buckets, and then its address.
  std::array<Id, inlineIds> cells{};

  Form form() const { return Form(kind); }
  /// Whether `keys` are all its keys.
  bool isListed() const { return form() < Form::Bitmap; }
  uint32_t capacity() const { return cells[0]; }
  Id* data() const {
    Id* address = nullptr;
    std::memcpy(static_cast<void*>(&address), &cells[1], sizeof address);
    return address;
  }
  std::span<const Id> keys() const {
    // Without a branch, since short rows and long ones come in no order.
    const uintptr_t inside = form() == Form::Inline ? UINTPTR_MAX : 0;
    const uintptr_t address =
        (std::bit_cast<uintptr_t>(cells.data()) & inside) | (std::bit_cast<uintptr_t>(data()) & ~inside);
    return {std::bit_cast<const Id*>(address), count};
  }
  Row* children() const { return reinterpret_cast<Row*>(data() + ((capacity() + 1) & ~1U)); }
  /// Unlike `children`, this serves an inline row too, whose child is made in `spare`.
  const Row& childAt(uint32_t position, Row& spare) const {
    return form() == Form::Inline ? spare = {kind, 1, {cells[1], cells[2], 0}} : children()[position];
  }
  uint64_t* words() const { return reinterpret_cast<uint64_t*>(data()); }
  Bucket* buckets() const { return reinterpret_cast<Bucket*>(data()); }
  uint32_t& indexAt(uint32_t slot) const { return data()[IndexStart - int64_t{slot}]; }
  uint32_t homeOf(Id id) const { return uint32_t(uint64_t{id * 0x9E3779B1U} * data()[IndexSize] >> 32); }
  uint32_t slotAfter(uint32_t slot) const { return slot + 1 == data()[IndexSize] ? 0 : slot + 1; }
};

inline constexpr Row emptyRow{};

inline Row rowAt(Form form, const Id* data, uint32_t capacity, uint32_t count) {
  Row row{uint32_t(form), count, {capacity, 0, 0}};
  std::memcpy(&row.cells[1], static_cast<const void*>(&data), sizeof data);
  return row;
}

/// A row that borrows these distinct keys. It is for scanning, not for probing.
inline Row listOver(std::span<const Id> keys) {
  return rowAt(Form::List, keys.data(), 0, uint32_t(keys.size()));
}

inline constexpr size_t copiedAtOnce = 16;
/// Copies that many ids, whatever follows the row's keys, since a copy of fixed size has no branch.
inline void copyShort(std::span<const Id> keys, Id* target) {
#ifdef TL_SANITIZES_THREADS
  std::ranges::copy(keys, target);
#else
  // What follows the keys may be the target itself.
  std::array<Id, copiedAtOnce> ids;
  std::memcpy(ids.data(), keys.data(), sizeof ids);
  std::memcpy(target, ids.data(), sizeof ids);
#endif
}

/// A bit for each of the first `count` keys that is `id`. It may read all of a short list's places.
inline uint32_t matchesIn(const Id* keys, uint32_t count, Id id) {
#if defined(__SSE2__) && !defined(TL_SANITIZES_THREADS)
  const auto half = [&](const Id* from) {
    return _mm_cmpeq_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from)), _mm_set1_epi32(int(id)));
  };
  const __m128i flags = _mm_packs_epi32(half(keys), half(keys + 4));
  return uint32_t(_mm_movemask_epi8(_mm_packs_epi16(flags, flags))) & ((1U << count) - 1);
#else
  uint32_t matches = 0;
  for (uint32_t position = 0; position < count; ++position)
    matches |= uint32_t{keys[position] == id} << position;
  return matches;
#endif
}

/// A sparse row's buckets.
struct BlockTable {
  explicit BlockTable(const Row& row) : buckets(row.buckets()), count(row.capacity()) {}

  /// The bucket at which the search for a block ends, and a bit for the block's place in it if it is there.
  [[gnu::always_inline]] std::pair<Bucket*, uint32_t> bucketFor(uint32_t number) const {
    // Each size has its own order, or copying a table to a smaller one would fill a few buckets first.
    const uint32_t mixed = (number + (count << 20)) * 0x9E3779B1U;
    auto home = uint32_t(uint64_t{(mixed ^ mixed >> 15) * 0x85EBCA6BU} * count >> 32);
    for (;; home = home + 1 == count ? 0 : home + 1) {
      Bucket& bucket = buckets[home];
      const uint32_t match = matchesIn(bucket.numbers.data(), shortList, number + 1);
      if ((match | uint32_t{bucket.numbers.back() == 0}) != 0)
        return {&bucket, match};
    }
  }
  [[gnu::always_inline]] uint32_t bitsOf(uint32_t number) const {
    const auto [bucket, match] = bucketFor(number);
    return bucket->bits[size_t(std::countr_zero(match | 1U << (shortList - 1)))];
  }

  Bucket* buckets;
  uint32_t count;
};

inline uint32_t bitsInBitmap(const Row& row, uint32_t number) {
  const uint32_t word = number / 2 - row.data()[Base];
  const uint32_t isInside = word < row.capacity() ? UINT32_MAX : 0;
  return uint32_t(row.words()[word & isInside] >> number % 2 * 32) & isInside;
}

/// The position of `id`, or `absent`. In a row that is not listed, every position is 0.
[[gnu::always_inline]] inline uint32_t find(const Row& row, Id id) {
  const auto firstOf = [](uint32_t matches) { return matches != 0 ? uint32_t(std::countr_zero(matches)) : absent; };
  switch (row.form()) {
  case Form::Inline:
    return firstOf(
        (uint32_t{row.cells[0] == id} | uint32_t{row.cells[1] == id} << 1 | uint32_t{row.cells[2] == id} << 2) &
        ((1U << row.count) - 1));
  case Form::List:
    if (row.count <= shortList)
      return firstOf(matchesIn(row.data(), row.count, id));
    for (uint32_t position = 0; position < row.count; ++position)
      if (row.data()[position] == id)
        return position;
    return absent;
  case Form::Hashed:
    for (uint32_t slot = row.homeOf(id);; slot = row.slotAfter(slot))
      if (const uint32_t entry = row.indexAt(slot); entry == 0 || row.data()[entry - 1] == id)
        return entry - 1;
  case Form::Direct:
    return id - row.data()[LowestId] < row.data()[IndexSize] ? row.indexAt(id - row.data()[LowestId]) - 1 : absent;
  case Form::Bitmap: return (bitsInBitmap(row, id / 32) >> id % 32 & 1) - 1;
  default: return (BlockTable(row).bitsOf(id / 32) >> id % 32 & 1) - 1;
  }
}

template <class Visit>
void forEachKey(const Row& row, Visit visit) {
  if (row.isListed()) {
    for (const Id id : row.keys())
      visit(id);
  } else if (row.form() == Form::Bitmap) {
    Id first = row.data()[Base] * 64;
    for (const uint64_t word : std::span(row.words(), row.capacity())) {
      for (uint64_t bits = word; bits != 0; bits &= bits - 1)
        visit(first + Id(std::countr_zero(bits)));
      first += 64;
    }
  } else {
    for (const Bucket& bucket : std::span(row.buckets(), row.capacity()))
      for (size_t place = 0; place < shortList && bucket.numbers[place] != 0; ++place)
        for (uint32_t bits = bucket.bits[place]; bits != 0; bits &= bits - 1)
          visit((bucket.numbers[place] - 1) * 32 + Id(std::countr_zero(bits)));
  }
}

/// What a row is for.
struct Use {
  /// Whether there are rows below it.
  bool isInner = false;
  /// If not, a long list needs no index.
  bool isProbed = true;
  /// Whether it has positions and a `Base`.
  bool isNumbered = false;
};

struct Span {
  Id low = UINT32_MAX;
  Id high = 0;

  void include(Id id) {
    low = std::min(low, id);
    high = std::max(high, id);
  }
  uint64_t size() const { return uint64_t{high} - low + 1; }
  /// With room to spare where it passes `old`, so that growth takes constant time for each key.
  Span widenedFrom(Span old) const {
    const auto spare = Id(size() / 4);
    return {low - (low < old.low ? std::min(low, spare) : 0),
            high + (high > old.high ? std::min(absent - high, spare) : 0)};
  }
};

inline constexpr uint32_t longestColumn = 200'000'000;
[[noreturn]] void refuseLongColumn();

/// An empty row. `span` is that of a direct index or a bitmap.
Row allocateRow(Pool& pool, Form form, uint64_t capacity, Span span, Use use);
size_t bytesOf(const Row& row, Use use);
/// A copy that shares the rows below. Not for a numbered trie.
Row copyOf(Pool& pool, const Row& row, Use use);
/// Frees the row itself, and not those below it.
void release(Pool& pool, Row& row, Use use);
/// A list, with any index that it needs, of exactly these distinct keys. The rows below are empty.
Row listOf(Pool& pool, std::span<const Id> keys, Use use);

// Inner rows.

/// Turns an inline row into a list, so that its child has an address.
void expand(Pool& pool, Row& row);
/// Makes room for `id`, in whichever form then suits the row.
void grow(Pool& pool, Row& row, Id id);

/// The row below `id`, which is added, with an empty one, if it is new.
[[gnu::always_inline]] inline Row& childFor(Pool& pool, Row& row, Id id) {
  for (;; grow(pool, row, id)) {
    uint32_t* entry = nullptr;
    if (row.form() == Form::Direct) {
      if (id - row.data()[LowestId] >= row.data()[IndexSize])
        continue;
      entry = &row.indexAt(id - row.data()[LowestId]);
    } else if (row.form() == Form::List) {
      if (const uint32_t match = matchesIn(row.data(), row.count, id); match != 0)
        return row.children()[std::countr_zero(match)];
    } else if (row.form() == Form::Hashed) {
      uint32_t slot = row.homeOf(id);
      while (row.indexAt(slot) != 0 && row.data()[row.indexAt(slot) - 1] != id)
        slot = row.slotAfter(slot);
      entry = &row.indexAt(slot);
    } else {
      continue;
    }
    if (entry != nullptr && *entry != 0)
      return row.children()[*entry - 1];
    const uint32_t position = row.count;
    if (position == row.capacity())
      continue;
    if (entry != nullptr)
      *entry = position + 1;
    row.count = position + 1;
    row.data()[position] = id;
    return row.children()[position] = {};
  }
}

} // namespace tl::storage
