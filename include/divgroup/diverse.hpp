#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "divgroup/entropy.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/values.hpp"
#include "divgroup/vectors.hpp"

// Entropy and diversity at once. Words of equal count can trade groups at no cost in entropy, and
// this finds the trades that raise the mean intra-group distance.
namespace divgroup {

inline constexpr unsigned kDefaultEffort = 5;

struct DiverseOptions {
  std::size_t groups = 0;  ///< From 1 to the number of words.

  /// The most passes over the vocabulary; with a slack, as many again. 0 gives group_by_entropy's
  /// grouping. No pass lowers diversity.
  unsigned effort = kDefaultEffort;

  /// The bits of entropy that trades between words of unequal count may cost in all.
  double entropy_slack = 0;

  std::uint64_t seed = 0;
  double tolerance = kDefaultTolerance;  ///< See EntropyOptions.
  Values<std::uint32_t> initial = {};    ///< See EntropyOptions.
};

struct DiverseResult {
  std::vector<std::uint32_t> group_of;  ///< Ids are 0..groups-1, and no group is empty.
  double entropy_bits = 0;              ///< That of group_by_entropy, less at most the slack.
  double bound_bits = 0;
  std::optional<double> mean_intra_distance;  ///< As evaluate.hpp defines it.
  std::size_t scans = 0;                      ///< Those of group_by_entropy.
};

/// Row i of `vectors` belongs to `counts[i]`. A word without a vector keeps the group that
/// group_by_entropy gives it. Memory is O((words + groups) * dimensions).
DIVGROUP_API DiverseResult group_by_diversity(std::span<const std::uint64_t> counts,
                                              const Vectors& vectors, const DiverseOptions& options,
                                              const Execution& execution = {});

}  // namespace divgroup
