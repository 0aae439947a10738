#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/entropy_gain.hpp"

namespace divgroup {

/// Adds up the groups' terms in fixed point, where the order cannot matter.
class EntropySum {
 public:
  explicit EntropySum(std::uint64_t total) : total_(total) {}

  void add(std::uint64_t load, std::size_t groups = 1) {
    if (load != last_load_) {
      last_load_ = load;
      last_term_ = static_cast<Fixed>(load_change_gain(0, load, total_) * kOne);
    }
    sum_ += last_term_ * groups;
  }

  [[nodiscard]] double bits() const {
    return sum_ == 0 ? 0 : gain_in_bits(static_cast<double>(sum_) / kOne, total_);
  }

 private:
  using Fixed = __uint128_t;
  static constexpr double kOne = 0x1p64;

  std::uint64_t total_;
  std::uint64_t last_load_ = 0;
  Fixed last_term_ = 0;
  Fixed sum_ = 0;
};

}  // namespace divgroup
