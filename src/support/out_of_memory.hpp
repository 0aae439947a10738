#pragma once

#include <fmt/format.h>

#include <array>
#include <cstdint>
#include <new>
#include <string_view>

namespace divgroup {

/// A std::bad_alloc whose what() gives the size. Making one takes no memory.
class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(std::uint64_t bytes, std::string_view purpose = {}) {
    fmt::format_to_n(message_.data(), message_.size() - 1,
                     "out of memory: could not get {} bytes ({:.1f} MiB) more{}; free some, or "
                     "raise the limit on this process",
                     bytes, static_cast<double>(bytes) / (1 << 20), purpose);
  }

  explicit OutOfMemory(std::string_view message) {
    message.copy(message_.data(), message_.size() - 1);
  }

  [[nodiscard]] const char* what() const noexcept override { return message_.data(); }

 private:
  std::array<char, 512> message_ = {};
};

}  // namespace divgroup
