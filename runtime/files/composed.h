// Unicode's composed form, NFC, in which all symbols and names are kept. The compiler uses it without the runtime.
#pragma once

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include <utf8proc.h>

namespace tl::files {

/// Composes a text, after what `options` ask for. One that is not UTF-8 stays as it is.
inline std::string composedWith(std::string_view text, int options) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                             &bytes, utf8proc_option_t(UTF8PROC_STABLE | UTF8PROC_COMPOSE | options));
  const std::unique_ptr<void, void (*)(void*)> owner(bytes, std::free);
  if (size == UTF8PROC_ERROR_NOMEM)
    throw std::bad_alloc();
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(bytes), size_t(size));
}

/// Nothing below U+0300 combines, so most runs never touch the pages of Unicode's tables.
inline bool isPlainlyComposed(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0xCC; });
}

inline std::string composed(std::string_view text) {
  return isPlainlyComposed(text) ? std::string(text) : composedWith(text, 0);
}

} // namespace tl::files
