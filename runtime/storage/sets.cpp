#include "runtime/storage/sets.h"

// These loops want a population count and wide vectors, which the baseline of x86-64 lacks.
#if !defined(__x86_64__) || defined(TL_SANITIZES_THREADS)
#define TL_FOR_EACH_PROCESSOR
#elif defined(__clang__)
#define TL_FOR_EACH_PROCESSOR __attribute__((target_clones("arch=x86-64-v3", "default")))
#else
#define TL_FOR_EACH_PROCESSOR __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#endif

namespace tl::storage {
namespace {

/// So that a row's count cannot overflow, even once it is widened.
constexpr uint64_t widestBitmap = longestColumn;

/// What a set holds, for choosing its form.
struct Contents {
  void include(Block block) {
    span.include(block.number * 32);
    ++blocks;
  }
  uint64_t words() const { return span.high / 64 - span.low / 64 + 1; }
  /// Words are so much quicker than a hash table that a bitmap may take a few times its memory, and more where that
  /// is still little for each key.
  bool isDense() const {
    return words() <= std::clamp(keys, 3 * blocks, 24 * blocks) + 12 && span.size() <= widestBitmap;
  }

  Span span;
  uint64_t blocks = 0, keys = 0;
};

uint32_t mostBlocksOf(const Row& sparse) {
  return 6 * sparse.capacity() + 1;
}

Row allocateSparse(Pool& pool, uint64_t buckets) {
  constexpr size_t header = 8;
  const size_t bytes = Pool::roundedUp(header + std::max<uint64_t>(buckets, 1) * sizeof(Bucket));
  return allocateRow(pool, Form::Sparse, (bytes - header) / sizeof(Bucket), {}, {});
}

/// A bitmap's words by their numbers.
struct Words {
  explicit Words(const Row& row)
      : data(row.words()), first(row.form() == Form::Bitmap ? row.data()[Base] : 0),
        end(row.form() == Form::Bitmap ? first + row.capacity() : 0) {}
  uint64_t* at(uint32_t number) const { return data + (number - first); }
  uint64_t orZero(uint32_t number) const { return number - first < end - first ? *at(number) : 0; }
  bool covers(uint32_t from, uint32_t to) const { return first <= from && to <= end; }

  uint64_t* data;
  uint32_t first, end;
};

/// Adds blocks until one does not fit, and returns how many did.
[[gnu::always_inline]] inline size_t addFitting(Row& target, std::span<const Block> blocks) {
  const Row& row = target;
  uint32_t added = 0;
  size_t done = 0;
  if (row.form() == Form::Bitmap) {
    for (const Words words(row);
         done < blocks.size() && words.covers(blocks[done].number / 2, blocks[done].number / 2 + 1); ++done) {
      uint64_t& word = *words.at(blocks[done].number / 2);
      const uint64_t bits = uint64_t{blocks[done].bits} << blocks[done].number % 2 * 32;
      added += uint32_t(std::popcount(bits & ~word));
      word |= bits;
    }
  } else if (row.form() == Form::Sparse) {
    const BlockTable table(row);
    const uint32_t mostBlocks = mostBlocksOf(row);
    uint32_t used = row.data()[IndexSize];
    for (; done < blocks.size(); ++done) {
      const auto [bucket, match] = table.bucketFor(blocks[done].number);
      if (used + uint32_t{match == 0} > mostBlocks)
        break;
      // A free place comes after any that match.
      const auto place = size_t(std::countr_zero(match | matchesIn(bucket->numbers.data(), shortList, 0)));
      used += uint32_t{match == 0};
      added += uint32_t(std::popcount(blocks[done].bits & ~bucket->bits[place]));
      bucket->numbers[place] = blocks[done].number + 1;
      bucket->bits[place] |= blocks[done].bits;
    }
    row.data()[IndexSize] = used;
    if (uint64_t{row.count} + added > longestColumn)
      refuseLongColumn();
  }
  target.count = row.count + added;
  return done;
}

/// Adds blocks to a short list if they fit one.
[[gnu::always_inline]] inline bool addToList(Pool& pool, Row& row, std::span<const Block> blocks) {
  uint32_t most = row.count;
  for (size_t block = 0; block < blocks.size() && most <= shortList; ++block)
    most += uint32_t(std::popcount(blocks[block].bits));
  if (most > shortList)
    return false;
  if (most > (row.form() == Form::Inline ? inlineIds : row.capacity())) {
    Row list = allocateRow(pool, Form::List, shortList, {}, {});
    std::ranges::copy(row.keys(), list.data());
    list.count = row.count;
    release(pool, row, {});
    row = list;
  }
  for (const Block& block : blocks)
    for (uint32_t bits = block.bits; bits != 0; bits &= bits - 1)
      if (const Id id = block.number * 32 + Id(std::countr_zero(bits)); find(row, id) == absent)
        (row.form() == Form::Inline ? row.cells.data() : row.data())[row.count++] = id;
  return true;
}

/// Makes room for the blocks, in whichever form then suits the row.
TL_FOR_EACH_PROCESSOR void regrow(Pool& pool, Row& row, std::span<const Block> pending) {
  const Words words(row);
  Contents contents;
  Span old;
  if (row.form() == Form::Bitmap) {
    old = contents.span = {words.first * 64, words.end * 64 - 1};
    for (const uint64_t word : std::span(words.data, row.capacity()))
      contents.blocks += uint64_t{uint32_t(word) != 0} + uint64_t{word >> 32 != 0};
  } else {
    BlockReader reader(row);
    for (auto blocks = reader.next(); !blocks.empty(); blocks = reader.next())
      for (const Block& block : blocks)
        contents.include(block);
  }
  contents.keys = row.count;
  for (const Block& block : pending) {
    contents.include(block);
    contents.keys += uint64_t(std::popcount(block.bits));
  }
  Row grown = contents.isDense()
                  ? allocateRow(pool, Form::Bitmap, 0,
                                row.form() == Form::Bitmap ? contents.span.widenedFrom(old) : contents.span, {})
                  : allocateSparse(pool, (contents.blocks + 3) / 4);
  if (row.form() == Form::Bitmap && grown.form() == Form::Bitmap) {
    std::copy_n(words.data, row.capacity(), Words(grown).at(words.first));
    grown.count = row.count;
  } else {
    BlockReader reader(row);
    for (auto blocks = reader.next(); !blocks.empty(); blocks = reader.next())
      addFitting(grown, blocks);
  }
  release(pool, row, {});
  row = grown;
}

/// Keeps in each block the bits that `other` has, if `flip` is 0, or those that it lacks. Drops what is then empty.
[[gnu::always_inline]] inline std::span<Block> sift(std::span<Block> blocks, const Row& other, uint32_t flip) {
  size_t kept = 0;
  const auto keep = [&](const auto& bitsOf) {
    for (const Block block : blocks) {
      const uint32_t bits = block.bits & (bitsOf(block.number) ^ flip);
      blocks[kept] = {block.number, bits};
      kept += bits != 0 ? 1 : 0;
    }
  };
  if (other.form() == Form::Bitmap)
    keep([words = Words(other)](uint32_t number) {
      const uint32_t offset = number / 2 - words.first;
      const uint32_t isInside = offset < words.end - words.first ? UINT32_MAX : 0;
      return uint32_t(words.data[offset & isInside] >> number % 2 * 32) & isInside;
    });
  else if (other.form() == Form::Sparse)
    keep([table = BlockTable(other)](uint32_t number) { return table.bitsOf(number); });
  else
    keep([&](uint32_t number) {
      uint32_t bits = 0;
      for (const Id id : other.keys())
        bits |= uint32_t{id / 32 == number} << id % 32;
      return bits;
    });
  return blocks.first(kept);
}

[[gnu::always_inline]] inline bool isSubset(const Words& part, const Words& whole) {
  const uint32_t first = std::clamp(whole.first, part.first, part.end);
  const uint32_t end = std::clamp(whole.end, first, part.end);
  uint64_t missing = 0;
  for (size_t offset = 0; offset < first - part.first; ++offset)
    missing |= part.data[offset];
  for (size_t offset = 0; offset < end - first; ++offset)
    missing |= part.at(first)[offset] & ~whole.at(first)[offset];
  for (size_t offset = 0; offset < part.end - end; ++offset)
    missing |= part.at(end)[offset];
  return missing == 0;
}

/// Adds a word at a time if `row` is a bitmap with room for it. `source` must have something that `excluded` lacks.
[[gnu::always_inline]] inline bool addWords(Row& row, const Words& source, const Words& excluded) {
  if (row.form() != Form::Bitmap)
    return false;
  const Words target(row);
  uint32_t first = source.first;
  uint32_t end = source.end;
  while (first < target.first && (*source.at(first) & ~excluded.orZero(first)) == 0)
    ++first;
  while (end > target.end && (*source.at(end - 1) & ~excluded.orZero(end - 1)) == 0)
    --end;
  if (!target.covers(first, end))
    return false;
  uint32_t added = 0;
  const auto unite = [&](uint32_t from, uint32_t to, const auto& excludedAt) {
    for (size_t offset = 0; offset < to - from; ++offset) {
      const uint64_t bits = source.at(from)[offset] & ~(excludedAt(offset) | target.at(from)[offset]);
      added += uint32_t(std::popcount(bits));
      target.at(from)[offset] |= bits;
    }
  };
  const auto nothing = [](size_t) { return uint64_t{0}; };
  const uint32_t sharedFirst = std::clamp(excluded.first, first, end);
  const uint32_t sharedEnd = std::clamp(excluded.end, sharedFirst, end);
  unite(first, sharedFirst, nothing);
  unite(sharedFirst, sharedEnd, [&](size_t offset) { return excluded.at(sharedFirst)[offset]; });
  unite(sharedEnd, end, nothing);
  row.count += added;
  return true;
}

[[gnu::always_inline]] inline Id* writeKeys(std::span<const Block> blocks, Id* out) {
  for (const Block& block : blocks) {
    *out++ = block.number * 32 + Id(std::countr_zero(block.bits));
    for (uint32_t bits = block.bits & (block.bits - 1); bits != 0; bits &= bits - 1)
      *out++ = block.number * 32 + Id(std::countr_zero(bits));
  }
  return out;
}

/// An empty row with room for exactly these.
Row roomFor(Pool& pool, const Contents& contents, uint32_t count, bool isProbed) {
  if (count <= inlineIds)
    return {};
  // A list is the quickest to scan.
  const bool isLong = count > (isProbed ? shortList : 32);
  if (isLong && contents.isDense() && (isProbed || contents.words() <= count / 2))
    return allocateRow(pool, Form::Bitmap, 0, contents.span, {});
  if (isLong && (isProbed || 3 * contents.blocks <= count))
    return allocateSparse(pool, (contents.blocks + 4) / 6);
  return allocateRow(pool, Form::List, count, {}, {});
}

TL_FOR_EACH_PROCESSOR uint32_t addBlocksCloned(Pool& pool, Row& row, std::span<const Block> blocks) {
  const uint32_t before = row.count;
  if (!row.isListed() || !addToList(pool, row, blocks))
    if (const size_t done = addFitting(row, blocks); done < blocks.size()) {
      regrow(pool, row, blocks.subspan(done));
      addFitting(row, blocks.subspan(done));
    }
  return row.count - before;
}

TL_FOR_EACH_PROCESSOR uint32_t addAllCloned(Pool& pool, LazyRow& target, const Row& source, const Row& excluded) {
  const bool areBitmaps = source.form() == Form::Bitmap && (excluded.form() == Form::Bitmap || excluded.count == 0);
  if (source.count == 0 || (areBitmaps && source.count <= excluded.count && isSubset(Words(source), Words(excluded))))
    return 0;
  if (excluded.count == 0 && !source.isListed() && (*target).count == 0) {
    *target = copyOf(pool, source, {});
    return source.count;
  }
  if (areBitmaps)
    if (const uint32_t before = (*target).count; addWords(*target, Words(source), Words(excluded)))
      return (*target).count - before;
  uint32_t added = 0;
  BlockReader reader(source);
  for (auto blocks = reader.next(); !blocks.empty(); blocks = reader.next())
    if (const auto fresh = excluded.count != 0 ? sift(blocks, excluded, UINT32_MAX) : blocks; !fresh.empty())
      added += addBlocksCloned(pool, *target, fresh);
  return added;
}

TL_FOR_EACH_PROCESSOR uint32_t intersectCloned(const Row& a, const Row& b, Id* out) {
  const Row& smaller = a.count <= b.count ? a : b;
  const Row& larger = a.count <= b.count ? b : a;
  uint32_t count = 0;
  if (smaller.form() == Form::Bitmap && larger.form() == Form::Bitmap) {
    const Words first(a);
    const Words second(b);
    for (uint32_t number = std::max(first.first, second.first); number < std::min(first.end, second.end); ++number) {
      uint64_t bits = *first.at(number) & *second.at(number);
      if (out == nullptr)
        count += uint32_t(std::popcount(bits));
      for (; out != nullptr && bits != 0; bits &= bits - 1)
        out[count++] = number * 64 + Id(std::countr_zero(bits));
    }
  } else if (smaller.isListed() || larger.isListed()) {
    forEachKey(smaller, [&](Id id) {
      if (out != nullptr)
        out[count] = id;
      count += find(larger, id) != absent ? 1 : 0;
    });
  } else {
    BlockReader reader(smaller);
    for (auto blocks = reader.next(); !blocks.empty(); blocks = reader.next()) {
      const auto common = sift(blocks, larger, 0);
      if (out != nullptr)
        writeKeys(common, out + count);
      for (const Block& block : common)
        count += uint32_t(std::popcount(block.bits));
    }
  }
  return count;
}

TL_FOR_EACH_PROCESSOR uint32_t listKeysCloned(const Row& row, uint32_t part, uint32_t parts, Id* out) {
  BlockReader reader(row, part, parts);
  Id* end = out;
  for (auto blocks = reader.next(); !blocks.empty(); blocks = reader.next())
    end = writeKeys(blocks, end);
  return uint32_t(end - out);
}

} // namespace

// Not every compiler lets other files call a function that has clones.

uint32_t addBlocks(Pool& pool, Row& row, std::span<const Block> blocks) {
  return addBlocksCloned(pool, row, blocks);
}

uint32_t addAll(Pool& pool, LazyRow target, const Row& source, const Row& excluded) {
  return addAllCloned(pool, target, source, excluded);
}

uint32_t intersect(const Row& a, const Row& b, Id* out) {
  // One key against many is the usual join on a key.
  const Row& one = a.count == 1 ? a : b;
  if (one.count != 1 || !one.isListed())
    return intersectCloned(a, b, out);
  const Id id = one.keys().front();
  if (out != nullptr)
    *out = id;
  return find(&one == &a ? b : a, id) != absent ? 1 : 0;
}

uint32_t listKeys(const Row& row, uint32_t part, uint32_t parts, Id* out) {
  return listKeysCloned(row, part, parts, out);
}

Row setOf(Pool& pool, std::span<const Id> keys, bool isProbed) {
  Contents contents{.keys = keys.size()};
  if (keys.size() > shortList) {
    // Keys that are not in order make this too many, which costs only memory.
    Id previous = ~keys.front();
    for (const Id id : keys) {
      contents.span.include(id);
      contents.blocks += (id ^ std::exchange(previous, id)) >= 32 ? 1 : 0;
    }
  }
  Row row = roomFor(pool, contents, uint32_t(keys.size()), isProbed);
  if (row.isListed()) {
    std::ranges::copy(keys, row.form() == Form::Inline ? row.cells.data() : row.data());
    row.count = uint32_t(keys.size());
  } else if (row.form() == Form::Bitmap) {
    const Words words(row);
    for (const Id id : keys)
      *words.at(id / 64) |= uint64_t{1} << id % 64;
    row.count = uint32_t(keys.size());
  } else {
    addAll(pool, LazyRow(row), listOver(keys), emptyRow);
  }
  return row;
}

} // namespace tl::storage
