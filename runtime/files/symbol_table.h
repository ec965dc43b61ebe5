#pragma once

#include "runtime/files/short_numeral.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <shared_mutex>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tl::files {

/// Dense ids for texts, in the order first seen. A text is kept in Unicode's composed form, and any other spelling of
/// it has the same id. An empty table owns no memory. While one thread interns, others may only call `lookUp`.
class SymbolTable {
public:
  /// A text, with all that can be worked out without the table.
  class Key {
  public:
    explicit Key(std::string_view text) : data(text.data()), size(uint32_t(text.size())), code(shortNumeral(text)) {
      if (code == notShortNumeral)
        code = hashOf(text);
    }

  private:
    friend SymbolTable;
    std::string_view text() const { return {data, size}; }
    bool isNumeral() const { return code < leastHash; }

    const char* data;
    uint32_t size;
    /// The numeral's value, or else the hash.
    uint32_t code;
  };

  uint32_t intern(std::string_view text) { return intern(Key(text)); }

  // These two in turn give the same as `intern` on each key, but their waits for memory overlap.
  /// Finds most of the keys that have an id.
  void lookUp(std::span<const Key> keys, uint32_t* ids) const;
  void internRest(std::span<const Key> keys, uint32_t* ids);

  /// Takes only the composed form.
  std::optional<uint32_t> find(std::string_view text) const;

  /// Stays in place as long as the table lives, even if the table is moved.
  std::string_view text(uint32_t id) const { return textAt(entries[id]); }

  uint32_t size() const { return uint32_t(entries.size()); }
  /// The memory that it holds.
  size_t bytes() const;

private:
  static constexpr uint32_t noId = UINT32_MAX;
  static constexpr uint32_t leastHash = uint32_t{1} << 31;

  struct alignas(uint64_t) Slot {
    uint32_t hash = 0;
    uint32_t id = noId;
  };

  /// A table that is moved is not in use, so its lock stays behind.
  struct Lock : std::shared_mutex {
    Lock() = default;
    Lock(Lock&&) noexcept : Lock() {}
    Lock& operator=(Lock&&) noexcept { return *this; }
  };

  static uint32_t hashOf(std::string_view text);
  static std::string_view textAt(const char* entry) {
    return {entry + sizeof(uint32_t), loadUnaligned<uint32_t>(entry)};
  }

  uint32_t intern(const Key& key) {
    return key.code < idOfNumeral.size() && idOfNumeral[key.code] != noId ? idOfNumeral[key.code] : findOrAdd(key);
  }

  uint32_t findOrAdd(const Key& key);
  uint32_t internHashed(std::string_view text, uint32_t hash);
  /// `noId` if it is composed already.
  uint32_t internComposed(std::string spelling);
  size_t slotOf(std::string_view text, uint32_t hash) const;
  void growNumerals(uint32_t numeral);
  void growSlots();
  uint32_t add(std::string_view text);
  template <class T>
  void replace(std::vector<T>& items, std::vector<T> larger);

  /// Shared by those who look up, and held alone only to replace an array with a larger one.
  mutable Lock growing;

  /// Each points at a length and then the text, in one of `blocks`.
  std::vector<const char*> entries;
  std::vector<std::unique_ptr<char[]>> blocks;
  size_t blockSize = 0;
  size_t blockUsed = 0;
  size_t textBytes = 0;

  /// The nodes of a graph are mostly small numerals, which need no hashing and keep the file's locality.
  mutable std::vector<uint32_t> idOfNumeral;
  /// The ids of the numerals beyond that, which would have made it too sparse, and are in `slots`.
  std::vector<uint32_t> hashedNumerals;

  mutable std::vector<Slot> slots;
  size_t hashedCount = 0;
  std::unordered_map<std::string, uint32_t> idOfOtherSpelling;
};

} // namespace tl::files
