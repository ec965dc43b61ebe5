#include "runtime/files/text_input.h"

#include "runtime/files/messages.h"
#include "runtime/files/unicode.h"

#include <algorithm>
#include <cstring>

namespace tl::files {
namespace {

using namespace std::string_view_literals;

std::unique_ptr<char[]> makeBuffer(size_t capacity) {
  return std::make_unique_for_overwrite<char[]>(capacity + 1 + blockPadding);
}

/// A CR at the very end may be half of a CRLF, so it does not count.
size_t sizeOfWholeLines(std::string_view text) {
  if (text.ends_with('\r'))
    text.remove_suffix(1);
  return size_t(text.rend() - std::find_if(text.rbegin(), text.rend(), isLineEnd));
}

/// No text that we write may start like these. Each has a byte that is not UTF-8, or a NUL outside quotes.
void refuseOtherKinds(Place place, std::string_view start) {
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF") || start.starts_with("\0\0\xFE\xFF"sv))
    fail(place, "the file is in UTF-16 or UTF-32; save it as UTF-8");
  if (start.starts_with("\x1F\x8B"))
    fail(place, "the file is compressed with gzip, not UTF-8 text; add .gz to its name");
  constexpr size_t zipHeaderSize = 30;
  if (start.starts_with("PK\3\4") && start.substr(0, zipHeaderSize).find('\0') != std::string_view::npos)
    fail(place, "the file is a workbook or another zip archive, not UTF-8 text; save the table as CSV");
}

} // namespace

TextInput::TextInput(std::string path, size_t blockSize, size_t longestLine)
    : longestLine(longestLine), bytes(std::move(path)), capacity(blockSize), buffer(makeBuffer(capacity)) {
  fill();
  const std::string_view start(buffer.get(), filled);
  refuseOtherKinds({this->path(), 1}, start);
  // The mark is dropped as if it were a first block.
  this->blockSize = start.starts_with(byteOrderMark) ? byteOrderMark.size() : 0;
  advance(1);
}

void TextInput::fill() {
  if (exhausted)
    return;
  filled += bytes.read(buffer.get() + filled, capacity - filled);
  exhausted = filled < capacity;
}

bool TextInput::advance(size_t line) {
  blockOffset += blockSize;
  filled -= blockSize;
  std::memmove(buffer.get(), buffer.get() + blockSize, filled);
  fill();
  while (!exhausted && (blockSize = sizeOfWholeLines({buffer.get(), filled})) == 0) {
    if (capacity >= longestLine)
      fail({path(), line}, "the line is longer than ", counted(longestLine, "byte"),
           ", a quarter of the memory that is left; --memory sets the limit");
    std::unique_ptr<char[]> larger = makeBuffer(capacity *= 2);
    std::memcpy(larger.get(), buffer.get(), filled);
    buffer = std::move(larger);
    fill();
  }
  if (exhausted) {
    addedLineEnd = filled > 0 && !isLineEnd(buffer[filled - 1]);
    if (addedLineEnd)
      buffer[filled++] = '\n';
    blockSize = filled;
  }
  std::memset(buffer.get() + filled, 0, blockPadding);
  checkEncoding(line);
  return blockSize > 0;
}

void TextInput::checkEncoding(size_t line) const {
  const std::string_view valid = block().substr(0, validPrefixSize(block()));
  if (valid.size() == blockSize)
    return;
  const std::string_view before = valid.substr(valid.find_last_of("\r\n") + 1);
  const size_t column = 1 + before.size() - size_t(std::ranges::count_if(before, continuesCharacter));
  constexpr std::string_view hexDigits = "0123456789ABCDEF";
  const auto byte = uint8_t(buffer[valid.size()]);
  fail({path(), line + countLineEnds(valid)}, "column ", column, " of the text: the byte 0x",
       std::string{hexDigits[byte / 16], hexDigits[byte % 16]}, " is not UTF-8; save the file as UTF-8");
}

double TextInput::wholeOverPart() const {
  return std::max(1.0, bytes.estimatedSize() / std::max(1.0, double(blockOffset + blockSize)));
}

size_t countLineEnds(std::string_view text) {
  const auto endsLine = [](char byte, char next) {
    return int(byte == '\n') | (int(byte == '\r') & int(next != '\n'));
  };
  // A loop of a fixed length, with a narrow sum, becomes vector instructions.
  constexpr size_t stride = 128;
  size_t count = 0;
  for (; text.size() > stride; text.remove_prefix(stride)) {
    uint8_t some = 0;
    for (size_t i = 0; i < stride; ++i)
      some += endsLine(text[i], text[i + 1]);
    count += some;
  }
  for (size_t i = 0; i < text.size(); ++i)
    count += endsLine(text[i], i + 1 < text.size() ? text[i + 1] : '\0');
  return count;
}

void failOnNulByte(std::string_view path, size_t line, size_t column) {
  fail({path, line}, "column ", column, ": a NUL byte is not text; if the file is in UTF-16, save it as UTF-8");
}

} // namespace tl::files
