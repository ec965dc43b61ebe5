#include "runtime/storage/queue.h"

namespace tl::storage {
namespace {

constexpr Id mostMarks = Id{1} << 24;

size_t bytesFor(size_t marks) {
  return marks + marks / 8;
}

} // namespace

void Queue::reserve(Pool& pool) {
  if (count >= longestColumn)
    refuseLongColumn();
  if (firstOffered == nullptr) {
    offered = firstOffered = static_cast<Id*>(pool.allocate((mostOffered + copiedAtOnce) * sizeof(Id)));
    offeredEnd = offered + mostOffered;
  }
  // The old array is not freed, since a kernel may be reading it.
  const auto grown = uint32_t(2 * (count + mostOffered + copiedAtOnce));
  Id* larger = static_cast<Id*>(pool.allocate(grown * sizeof(Id)));
  std::copy_n(ids, count, larger);
  ids = larger;
  capacity = grown;
}

void Queue::sift(Pool& pool) {
  if (count + mostOffered + copiedAtOnce >= capacity)
    reserve(pool);
  Id* next = ids + count;
  bool* known = marks;
  Id limit = markCount;
  for (const Id id : std::span(firstOffered, offered)) {
    *next = id;
    if (id < limit) [[likely]] {
      next += 1 - int{std::exchange(known[id], true)};
    } else {
      next += markFar(pool, id) ? 1 : 0;
      known = marks;
      limit = markCount;
    }
  }
  count = uint32_t(next - ids);
  offered = firstOffered;
}

bool Queue::markFar(Pool& pool, Id id) {
  if (id >= mostMarks)
    return storage::add(pool, far, id);
  const Id grown = std::bit_ceil((id | 1023) + 1);
  auto* larger = static_cast<bool*>(std::memset(pool.allocate(bytesFor(grown)), 0, bytesFor(grown)));
  std::copy_n(marks, markCount, larger);
  if (marks != nullptr)
    pool.release(marks, bytesFor(markCount));
  marks = larger;
  seenBlocks = reinterpret_cast<uint32_t*>(larger + grown);
  markCount = grown;
  return marks[id] = true;
}

void Queue::addMany(Pool& pool, std::span<const Id> keys) {
  while (!keys.empty()) {
    if (offered >= offeredEnd)
      sift(pool);
    const size_t length = std::min(keys.size(), size_t(offeredEnd - offered));
    offered = std::copy_n(keys.data(), length, offered);
    keys = keys.subspan(length);
  }
}

void Queue::addAll(Pool& pool, const Row& row) {
  if (row.isListed())
    return addMany(pool, row.keys());
  hasSeenBlocks = true;
  BlockReader reader(row);
  for (auto blocks = reader.next(); !blocks.empty(); blocks = reader.next())
    for (const auto [number, all] : blocks) {
      const uint32_t seen = number < markCount / 32 ? std::exchange(seenBlocks[number], seenBlocks[number] | all) : 0;
      for (uint32_t bits = all & ~seen; bits != 0; bits &= bits - 1)
        add(pool, number * 32 + Id(std::countr_zero(bits)));
    }
}

Row Queue::take(Pool& pool, bool isProbed) {
  const std::span<const Id> all(ids, count);
  count = done = 0;
  const Id limit = markCount;
  if (all.size() >= limit / 16) {
    std::fill_n(marks, bytesFor(limit), false);
  } else {
    for (bool* known = marks; const Id id : all)
      if (id < limit)
        known[id] = false;
    for (const Id id : hasSeenBlocks ? all : std::span<const Id>())
      if (id < limit)
        seenBlocks[id / 32] = 0;
  }
  hasSeenBlocks = false;
  release(pool, far, {});
  return setOf(pool, all, isProbed);
}

} // namespace tl::storage
