#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

namespace tl::files {

/// Refuses to read a tensor that has come to more than the memory that is left.
void checkFits(std::string_view path, std::string_view tensor, size_t bytes, size_t memory);

/// Says that fresh memory is about to be filled. A fault for each small page would cost more than parsing does.
void prepareToFill(void* start, size_t size);

/// A copy that is about to be filled up to `count` items.
template <class T>
std::vector<T> withCapacity(const std::vector<T>& items, size_t count) {
  std::vector<T> larger;
  larger.reserve(count);
  prepareToFill(larger.data(), count * sizeof(T));
  larger.assign(items.begin(), items.end());
  return larger;
}

template <class T>
void reserveToFill(std::vector<T>& items, size_t count) {
  if (count > items.capacity())
    items = withCapacity(items, count);
}

template <class T>
std::vector<T> freshVector(size_t count) {
  std::vector<T> items;
  reserveToFill(items, count);
  items.resize(count);
  return items;
}

/// A capacity for `count` items so far, in a file that is `wholeOverPart` times as long as its part that held them.
size_t expectedCapacity(size_t count, double wholeOverPart);

} // namespace tl::files
