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
  return message;
}

}  // namespace detail
}  // namespace divgroup
