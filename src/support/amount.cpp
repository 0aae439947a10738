#include "divgroup/amount.hpp"

#include <fmt/format.h>

#include <cmath>

#include "divgroup/error.hpp"

namespace divgroup {

std::size_t Amount::of(std::size_t rows) const {
  if (!share_) return count_;
  const double fraction = share_->fraction;
  if (!(fraction >= 0 && fraction <= 1)) {
    throw OptionError(
        fmt::format("a share of the rows must be from 0% to 100%, not {:.12g}%", 100 * fraction));
  }
  // 0.07 * 100 is a little over 7 in binary. What is only rounding must not make it 8.
  return static_cast<std::size_t>(std::ceil(fraction * static_cast<double>(rows) * (1 - 0x1p-49)));
}

}  // namespace divgroup
