#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace divgroup {

/// A user's word for a message: cut short, and with control characters made harmless.
inline std::string quote(std::string_view word) {
  constexpr std::size_t kShown = 60;
  return fmt::format("{:?}{}", word.substr(0, kShown), word.size() > kShown ? "..." : "");
}

}  // namespace divgroup
