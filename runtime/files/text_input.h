#pragma once

#include "runtime/files/byte_input.h"
#include "runtime/files/resources.h"

#include <memory>
#include <string_view>

namespace tl::files {

/// How many bytes after a block may be read, so that it can be scanned a vector at a time.
constexpr size_t blockPadding = 64;

/// A UTF-8 file in blocks of whole lines, less its byte order mark. One buffer serves them all: it stays in the cache
/// and costs no page faults.
class TextInput {
public:
  static constexpr size_t usualBlockSize = 1 << 16;

  TextInput(std::string path, size_t blockSize, size_t longestLine);
  /// A line is held several times over while its buffer grows.
  explicit TextInput(std::string path, const Resources& resources = {})
      : TextInput(std::move(path), usualBlockSize, resources.memory / 4) {}

  const std::string& path() const { return bytes.path(); }

  /// Ends in a line end, even if the file does not. Empty only after the last.
  std::string_view block() const { return {buffer.get(), blockSize}; }
  std::string_view blockAsInFile() const { return {buffer.get(), blockSize - (addedLineEnd ? 1 : 0)}; }
  bool isLastBlock() const { return exhausted; }

  /// Moves to the next block, which the caller knows to start at that line. False if there is none.
  bool advance(size_t line);

  /// About how many times as long the file is as its part up to the end of the block.
  double wholeOverPart() const;

  const size_t longestLine;

private:
  void fill();
  void checkEncoding(size_t line) const;

  ByteInput bytes;
  size_t capacity;
  std::unique_ptr<char[]> buffer;
  size_t filled = 0;
  size_t blockSize = 0;
  uint64_t blockOffset = 0;
  bool exhausted = false;
  bool addedLineEnd = false;
};

/// LF, CRLF and CR each end one line.
size_t countLineEnds(std::string_view text);

[[noreturn]] void failOnNulByte(std::string_view path, size_t line, size_t column);

} // namespace tl::files
