#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/cross_check.hpp"

namespace divgroup {

/// About how many columns a point meets at an effort of 1.
inline constexpr double kColumnsMet = 3000;

struct MedoidTask {
  std::size_t picks = 1;                ///< From 1 to the number of points.
  std::span<const double> scores = {};  ///< For each point, finite and not negative; or none.
  unsigned effort = 1;
  std::uint64_t seed = 0;
  unsigned threads = 0;
};

struct FoundMedoids {
  std::vector<std::uint32_t> picks = {};  ///< Positions, in order of gain.

  /// For each point of a sample: about the gap to its nearest pick, and to the nearest of as many
  /// random points.
  std::vector<Gap> sampled_gaps = {};
  std::vector<Gap> random_gaps = {};

  Precision precision = Precision::kCodes;

  bool operator==(const FoundMedoids&) const = default;
};

/// The steps that define medoids. Ticks count steps, whose total grows with each further round.
FoundMedoids find_medoids(Backend& backend, const Points& points, const MedoidTask& task,
                          const Tick& tick);

/// Compares two back ends' find_neighbours().
CrossCheck check_neighbours;

}  // namespace divgroup
