#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "divgroup/vectors.hpp"

namespace divgroup {

/// How a binary file stores each number.
struct StoredNumber {
  char kind = 0;          ///< NumPy's letter: f, i, u or b; V for bfloat16. 0 for all else.
  std::size_t width = 0;  ///< The bytes of a value: 1, 2, 4 or 8.
  bool big_endian = false;

  [[nodiscard]] bool is_integer() const { return kind == 'i' || kind == 'u' || kind == 'b'; }

  /// What a matrix of these is read as. Whole numbers become float64.
  [[nodiscard]] std::optional<NumberType> read_as() const {
    if (is_integer() || (kind == 'f' && width == 8)) return NumberType::kFloat64;
    if (kind == 'V' && width == 2) return NumberType::kBfloat16;
    if (kind != 'f' || width == 1) return std::nullopt;
    return width == 2 ? NumberType::kFloat16 : NumberType::kFloat32;
  }

  /// A negative value comes out in two's complement.
  [[nodiscard]] std::uint64_t integer(const char* bytes) const {
    std::uint64_t value = 0;
    for (std::size_t at = 0; at < width; ++at) {
      const auto byte = static_cast<unsigned char>(bytes[big_endian ? at : width - 1 - at]);
      if (at == 0 && kind == 'i' && byte >= 0x80) value = ~value;
      value = value << 8 | byte;
    }
    return value;
  }
};

}  // namespace divgroup
