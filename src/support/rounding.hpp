#pragma once

#include <cstddef>

namespace divgroup {

constexpr std::size_t divide_up(std::size_t size, std::size_t step) {
  return (size + step - 1) / step;
}

constexpr std::size_t round_up(std::size_t size, std::size_t step) {
  return divide_up(size, step) * step;
}

}  // namespace divgroup
