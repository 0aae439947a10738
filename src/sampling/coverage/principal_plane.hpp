#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/points.hpp"
#include "divgroup/coverage.hpp"

namespace divgroup {

/// The two leading principal components of some points, by power iteration. Sums are taken in one
/// fixed order, so the bits are the same everywhere.
class PrincipalPlane {
 public:
  /// The sample holds positions, and is not empty.
  PrincipalPlane(const Points& points, std::span<const std::uint32_t> sample,
                 const Execution& execution);

  [[nodiscard]] Coverage::Dot dot(std::uint32_t position) const;

  /// Of the sample's variance. Where only rounding is left, it is 0, and so is that coordinate.
  [[nodiscard]] double share(std::size_t axis) const { return shares_[axis]; }

 private:
  [[nodiscard]] std::vector<float> centred(std::uint32_t position) const;

  Points points_;
  std::vector<double> mean_;
  std::array<std::vector<float>, 2> axes_;
  std::array<double, 2> shares_ = {};
};

}  // namespace divgroup
