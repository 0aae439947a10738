#pragma once

#include <cstddef>

namespace divgroup {

/// A sum with this is rounded to a whole number, ties to even, which its lowest bits then hold.
inline constexpr double kRoundToEven = 0x1.8p52;

constexpr std::size_t divide_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step;
}

constexpr std::size_t round_up(std::size_t size, std::size_t step) {
  return divide_up(size, step) * step;
}

}  // namespace divgroup
