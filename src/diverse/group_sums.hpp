#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/vectors.hpp"

namespace divgroup {

/// Each group's exact sum of directions. With S the sum of its n unit vectors, the cosines of its
/// n(n-1)/2 pairs add up to (|S|^2 - n) / 2.
class GroupSums {
 public:
  /// The ids must have been checked. `vectors` must outlive the sums.
  GroupSums(const Vectors& vectors, std::span<const std::uint32_t> group_of, std::size_t groups);

  [[nodiscard]] std::size_t groups() const { return sizes_.size(); }

  [[nodiscard]] std::span<const std::int64_t> sum(std::uint32_t group) const {
    return {&sums_[group * vectors_->dimensions()], vectors_->dimensions()};
  }

  /// What one cosine counts for in the group's mean, or 0 if it has no pair.
  [[nodiscard]] double pair_weight(std::uint32_t group) const {
    const double n = sizes_[group];
    return n < 2 ? 0 : 2 / (n * (n - 1));
  }

  /// What the group's mean distance gains when one word takes another's place in it.
  [[nodiscard]] double replacement_gain(std::uint32_t group, std::uint32_t leaving,
                                        std::uint32_t coming) const;

  void replace(std::uint32_t group, std::uint32_t leaving, std::uint32_t coming);

 private:
  const Vectors* vectors_;
  std::vector<std::int64_t> sums_;
  std::vector<std::uint32_t> sizes_;  // words with vectors
};

}  // namespace divgroup
