#include "runtime/files/unicode.h"

#include "runtime/files/composed.h"
#include "runtime/files/short_numeral.h"

#include <algorithm>

#include <utf8proc.h>

namespace tl::files {
namespace {

std::string foldCase(std::string_view text) {
  // Most runs then never touch the pages of Unicode's tables.
  if (std::ranges::all_of(text, isAscii))
    return asciiLowerCase(text);
  return composedWith(text, UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE);
}

} // namespace

Character firstCharacter(std::string_view text) {
  if (isAscii(text[0]))
    return {text[0], 1};
  int32_t codePoint = -1;
  const utf8proc_ssize_t size =
      utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &codePoint);
  return size > 0 ? Character{codePoint, size_t(size)} : Character{-1, 1};
}

size_t validPrefixSize(std::string_view text) {
  constexpr size_t stride = 32;
  const auto wordAt = [&](size_t at) { return loadUnaligned<uint64_t>(text.data() + at); };
  for (size_t at = 0; at < text.size();) {
    if (at + stride <= text.size() &&
        !((wordAt(at) | wordAt(at + 8) | wordAt(at + 16) | wordAt(at + 24)) & inEachByte(0x80))) {
      at += stride;
      continue;
    }
    for (const size_t stop = std::min(at + stride, text.size()); at < stop;) {
      const Character character = firstCharacter(text.substr(at));
      if (character.codePoint < 0)
        return at;
      at += character.size;
    }
  }
  return text.size();
}

size_t screenWidthOf(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const Character character = firstCharacter(text);
    width += character.codePoint < 0x80 ? 1 : size_t(utf8proc_charwidth(character.codePoint));
    text.remove_prefix(character.size);
  }
  return width;
}

bool isWhiteSpace(int32_t codePoint) {
  constexpr int32_t nextLine = 0x85;
  if (codePoint <= nextLine)
    return codePoint == ' ' || (codePoint >= '\t' && codePoint <= '\r') || codePoint == nextLine;
  const utf8proc_category_t category = utf8proc_category(codePoint);
  return category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP;
}

bool isSymbolName(std::string_view text) {
  text = text.substr(0, text.find_last_not_of('\'') + 1);
  for (size_t at = 0; at < text.size();) {
    const auto [c, size] = firstCharacter(text.substr(at));
    bool capital = c >= 'A' && c <= 'Z';
    bool other = (c >= 'a' && c <= 'z') || isDigit(text[at]) || c == '_';
    // Latin, Greek, Cyrillic and the common Han: the lexer's tables may be older than these, and lack later letters.
    if (size > 1 && (c < 0x500 || (c >= 0x4E00 && c <= 0x9FA5))) {
      const utf8proc_category_t category = utf8proc_category(c);
      capital = category == UTF8PROC_CATEGORY_LU || category == UTF8PROC_CATEGORY_LO;
      other = category == UTF8PROC_CATEGORY_LL;
    }
    if (!capital && !(other && at > 0))
      return false;
    at += size;
  }
  return !text.empty();
}

std::string foldName(std::string_view name) {
  std::string folded = foldCase(name);
  std::erase_if(folded, [](char c) { return (isAscii(c) && isWhiteSpace(c)) || c == '_' || c == '-' || c == '.'; });
  return folded;
}

std::string asciiLowerCase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower)
    if (c >= 'A' && c <= 'Z')
      c += 'a' - 'A';
  return lower;
}

} // namespace tl::files
