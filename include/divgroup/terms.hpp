#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace divgroup {

/// How errors and warnings name an option.
enum class Terms {
  kFields,    ///< `GroupOptions::groups`
  kFlags,     ///< `--groups`
  kKeywords,  ///< `groups=`
};

/// The text with `\x1b` and the like for each byte that could command a terminal: the control
/// characters of ASCII, Latin-1 and Unicode, but for tabs and line feeds. Messages are already so.
inline std::string printable(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  const auto byte_at = [&](std::size_t at) -> unsigned {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
  };
  std::string shown;
  for (std::size_t at = 0, length = 0; at < text.size(); at += length) {
    const unsigned lead = byte_at(at);
    const std::size_t whole = lead < 0xc2 || lead > 0xf4 ? 1
                              : lead < 0xe0              ? 2
                              : lead < 0xf0              ? 3
                                                         : 4;
    for (length = 1; length < whole && byte_at(at + length) >> 6 == 2;) ++length;
    if (length < whole) length = 1;
    const unsigned code = lead == 0xc2 && length == 2 ? byte_at(at + 1) : lead;
    if (code == '\t' || code == '\n' || (code >= ' ' && code < 0x7f) || code >= 0xa0) {
      shown += text.substr(at, length);
      continue;
    }
    for (std::size_t i = at; i < at + length; ++i) {
      shown += {'\\', 'x', kDigits[byte_at(i) >> 4], kDigits[byte_at(i) & 15]};
    }
  }
  return shown;
}

namespace detail {

/// A draft of a message has each option in all three terms, between four zero bytes. Neither a path
/// nor an excerpt of a file holds such a byte, so users' text cannot pass for an option.
inline std::string spell(std::string_view draft, Terms terms) {
  std::string message;
  std::size_t part = 0;
  for (const char byte : draft) {
    if (byte == '\0') {
      part = (part + 1) % 4;
    } else if (part == 0 || part == 1 + static_cast<std::size_t>(terms)) {
      message += byte;
    }
  }
  return printable(message);
}

}  // namespace detail
}  // namespace divgroup
