#include "runtime/files/symbol_table.h"

#include "runtime/fault.h"
#include "runtime/files/composed.h"
#include "runtime/files/memory.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tl::files {
namespace {

constexpr size_t numeralsAlwaysIndexed = 1 << 19;
constexpr size_t indexedNumeralsPerSymbol = 16;
constexpr size_t smallestBlock = 1 << 10;
constexpr size_t usualBlock = 1 << 18;
/// Texts are read at random, so many of them go on huge pages.
constexpr size_t largeBlock = 1 << 24;

[[noreturn]] void refuseSize() {
  throw Fault("error: the limit is 4,294,967,295 different symbols, each of at most as many bytes");
}

/// The library's comparison loads a whole vector, and so waits for a line of memory that was not fetched.
bool areSame(std::string_view a, std::string_view b) {
  const auto differenceAt = [&]<class Word>(Word, size_t at) -> uint64_t {
    return loadUnaligned<Word>(a.data() + at) ^ loadUnaligned<Word>(b.data() + at);
  };
  const size_t size = a.size();
  if (size != b.size() || size < 4)
    return a == b;
  if (size < 8)
    return (differenceAt(uint32_t{}, 0) | differenceAt(uint32_t{}, size - 4)) == 0;
  uint64_t difference = differenceAt(uint64_t{}, 0) | differenceAt(uint64_t{}, size - 8);
  for (size_t at = 8; at + 8 < size; at += 8)
    difference |= differenceAt(uint64_t{}, at);
  return difference == 0;
}

} // namespace

uint32_t SymbolTable::hashOf(std::string_view text) {
  if (text.size() > UINT32_MAX)
    refuseSize();
  return uint32_t(XXH3_64bits(text.data(), text.size())) | leastHash;
}

size_t SymbolTable::bytes() const {
  return textBytes + entries.size() * sizeof(entries[0]) +
         (idOfNumeral.size() + hashedNumerals.size()) * sizeof(uint32_t) + slots.size() * sizeof(Slot);
}

template <class T>
void SymbolTable::replace(std::vector<T>& items, std::vector<T> larger) {
  const std::scoped_lock<std::shared_mutex> lock(growing);
  items.swap(larger);
}

/// A text is found through its slot, its entry and its bytes. Each is fetched for a whole batch before the next.
void SymbolTable::lookUp(std::span<const Key> keys, uint32_t* ids) const {
  const std::shared_lock<std::shared_mutex> lock(growing);
  // Copies, since the thread that interns keeps changing the members beside these.
  const std::span<uint32_t> numerals(idOfNumeral);
  const std::span<Slot> table(slots);
  const char* const* entryOf = entries.data();
  const size_t mask = table.size() - 1;
  const auto likelyId = [&](uint32_t hash) {
    for (size_t at = hash & mask;; at = (at + 1) & mask)
      if (const Slot slot = std::atomic_ref(table[at]).load(std::memory_order_acquire);
          slot.hash == hash || slot.id == noId)
        return slot.id;
  };
  constexpr size_t batchSize = 64;
  std::array<size_t, batchSize> places{};
  for (size_t next = 0; next < keys.size();) {
    size_t count = 0;
    for (; next < keys.size() && count < batchSize; ++next) {
      const Key& key = keys[next];
      if (key.code < numerals.size()) {
        if (const uint32_t later = keys[std::min(next + batchSize, keys.size() - 1)].code; later < numerals.size())
          __builtin_prefetch(&numerals[later]);
        ids[next] = std::atomic_ref(numerals[key.code]).load(std::memory_order_relaxed);
      } else if (table.empty()) {
        ids[next] = noId;
      } else {
        // The hash waits here for the next loop.
        ids[next] = key.isNumeral() ? hashOf(key.text()) : key.code;
        __builtin_prefetch(&table[ids[next] & mask]);
        places[count++] = next;
      }
    }
    size_t found = 0;
    for (const size_t i : std::span(places).first(count)) {
      ids[i] = likelyId(ids[i]);
      places[found] = i;
      found += ids[i] != noId;
    }
    const std::span likely = std::span(places).first(found);
    for (const size_t i : likely)
      __builtin_prefetch(entryOf + ids[i]);
    for (const size_t i : likely) {
      __builtin_prefetch(entryOf[ids[i]]);
      __builtin_prefetch(entryOf[ids[i]] + sizeof(uint32_t) + keys[i].size);
    }
    for (const size_t i : likely)
      if (!areSame(textAt(entryOf[ids[i]]), keys[i].text()))
        ids[i] = noId;
  }
}

void SymbolTable::internRest(std::span<const Key> keys, uint32_t* ids) {
  constexpr size_t batchSize = 32;
  std::array<size_t, batchSize> places{};
  for (size_t next = 0; next < keys.size();) {
    size_t count = 0;
    for (; next < keys.size() && count < batchSize; ++next) {
      places[count] = next;
      count += ids[next] == noId;
    }
    const std::span missing = std::span(places).first(count);
    for (const size_t i : missing)
      if (keys[i].code < idOfNumeral.size())
        __builtin_prefetch(&idOfNumeral[keys[i].code], 1);
      else if (!slots.empty())
        __builtin_prefetch(&slots[keys[i].code & (slots.size() - 1)], 1);
    for (const size_t i : missing)
      ids[i] = intern(keys[i]);
  }
}

std::optional<uint32_t> SymbolTable::find(std::string_view text) const {
  const uint32_t numeral = shortNumeral(text);
  const uint32_t id = numeral < idOfNumeral.size() ? idOfNumeral[numeral]
                      : slots.empty()              ? noId
                                                   : slots[slotOf(text, hashOf(text))].id;
  return id == noId ? std::nullopt : std::optional(id);
}

uint32_t SymbolTable::findOrAdd(const Key& key) {
  if (!key.isNumeral())
    return internHashed(key.text(), key.code);
  if (key.code >= idOfNumeral.size() && key.code < numeralsAlwaysIndexed + indexedNumeralsPerSymbol * entries.size())
    growNumerals(key.code);
  if (key.code < idOfNumeral.size()) {
    if (idOfNumeral[key.code] == noId)
      std::atomic_ref(idOfNumeral[key.code]).store(add(key.text()), std::memory_order_relaxed);
    return idOfNumeral[key.code];
  }
  const uint32_t newId = size();
  const uint32_t id = internHashed(key.text(), hashOf(key.text()));
  if (id == newId)
    hashedNumerals.push_back(id);
  return id;
}

void SymbolTable::growNumerals(uint32_t numeral) {
  std::vector<uint32_t> larger = withCapacity(idOfNumeral, std::bit_ceil(numeral + 1));
  larger.resize(std::bit_ceil(numeral + 1), noId);
  std::erase_if(hashedNumerals, [&](uint32_t id) {
    const uint32_t hashed = shortNumeral(text(id));
    if (hashed < larger.size())
      larger[hashed] = id;
    return hashed < larger.size();
  });
  replace(idOfNumeral, std::move(larger));
}

uint32_t SymbolTable::internHashed(std::string_view text, uint32_t hash) {
  if (3 * hashedCount >= 2 * slots.size())
    growSlots();
  Slot& slot = slots[slotOf(text, hash)];
  if (slot.id != noId)
    return slot.id;
  if (const uint32_t id = isPlainlyComposed(text) ? noId : internComposed(std::string(text)); id != noId)
    return id;
  std::atomic_ref(slot).store({hash, add(text)}, std::memory_order_release);
  ++hashedCount;
  return slot.id;
}

uint32_t SymbolTable::internComposed(std::string spelling) {
  if (const auto known = idOfOtherSpelling.find(spelling); known != idOfOtherSpelling.end())
    return known->second;
  const std::string text = composed(spelling);
  if (text == spelling)
    return noId;
  constexpr size_t bytesOfNode = 80;
  textBytes += spelling.size() + bytesOfNode;
  return idOfOtherSpelling.emplace(std::move(spelling), intern(text)).first->second;
}

size_t SymbolTable::slotOf(std::string_view wanted, uint32_t hash) const {
  const size_t mask = slots.size() - 1;
  size_t at = hash & mask;
  while (slots[at].id != noId && (slots[at].hash != hash || text(slots[at].id) != wanted))
    at = (at + 1) & mask;
  return at;
}

void SymbolTable::growSlots() {
  auto grown = freshVector<Slot>(std::max<size_t>(64, 2 * slots.size()));
  const size_t mask = grown.size() - 1;
  for (const Slot& slot : slots) {
    if (slot.id == noId)
      continue;
    size_t at = slot.hash & mask;
    while (grown[at].id != noId)
      at = (at + 1) & mask;
    grown[at] = slot;
  }
  replace(slots, std::move(grown));
}

uint32_t SymbolTable::add(std::string_view text) {
  if (entries.size() == noId)
    refuseSize();
  const auto length = uint32_t(text.size());
  const size_t needed = sizeof length + length;
  if (blockUsed + needed > blockSize) {
    const size_t size = std::max(
        needed, textBytes < largeBlock / 4 ? std::clamp(2 * blockSize, smallestBlock, usualBlock) : largeBlock);
    blocks.push_back(std::make_unique_for_overwrite<char[]>(size));
    prepareToFill(blocks.back().get(), size);
    blockSize = size;
    blockUsed = 0;
  }
  char* entry = blocks.back().get() + blockUsed;
  blockUsed += needed;
  textBytes += needed;
  std::memcpy(entry, &length, sizeof length);
  text.copy(entry + sizeof length, length);
  if (entries.size() == entries.capacity())
    replace(entries, withCapacity(entries, 2 * entries.size() + 16));
  entries.push_back(entry);
  return size() - 1;
}

} // namespace tl::files
