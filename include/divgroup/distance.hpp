#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "divgroup/amount.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/values.hpp"
#include "divgroup/vectors.hpp"

// Farthest-first orders and coresets, and grouping by them: Algorithm 3 of the paper.
namespace divgroup {

enum class Metric {
  kCosine,     ///< 1 - cos. A zero row has no direction, and counts as a missing vector.
  kEuclidean,  ///< Lengths count, and a zero row is an ordinary point.
};

/// The weight of distance against scores, if none is given.
inline constexpr double kDefaultDiversity = 0.5;

struct OrderOptions {
  /// The row to pick first, which must have a vector. Without it or `start`, the best score comes
  /// first, or else the seed chooses.
  std::optional<std::size_t> first = {};

  /// Stop after this many new picks, or this Share of all the rows.
  Amount limit = std::numeric_limits<std::size_t>::max();
  std::uint64_t seed = 0;
  Metric metric = Metric::kCosine;

  /// Rows that are picked already, in place of `first`; at least one must have a vector. Only the
  /// new picks are returned. Starting from the first rows of an order gives the rest of it.
  std::optional<std::vector<std::uint32_t>> start = {};

  /// Never pick a row that is within this distance of a pick, and stop when only those are left.
  std::optional<double> radius = {};

  /// Whether coreset() finds each row's nearest pick. A short order is quicker without, because
  /// most rows then need not meet most picks.
  bool assign = true;

  /// None, or a finite number for each row. The next pick is then the row with the greatest
  /// (1 - diversity) * score + diversity * (distance to its nearest pick).
  Values<double> scores = {};

  /// From 0 to 1, and only with scores. With 0 and a radius, the picks are the best of each set of
  /// near-duplicates.
  std::optional<double> diversity = {};
};

/// Row indices, each the row farthest from its nearest earlier pick, or as OrderOptions::scores
/// says; the lowest wins a tie. Rows without a vector come last, in their own order, unless there
/// is a radius. Time is at most O(rows * picks * dimensions).
///
/// A Euclidean distance is within 7e-8 * sqrt(dimensions) times the greatest distance between rows,
/// wherever they lie. Throws InputError, naming a far row, if the order needs finer distances.
DIVGROUP_API std::vector<std::uint32_t> farthest_first(const Vectors& vectors,
                                                       const OrderOptions& options = {},
                                                       const Execution& execution = {});

struct Coreset {
  std::vector<std::uint32_t> picks;  ///< What farthest_first() returns.

  /// From each pick to its nearest earlier one: infinity for the very first, and NaN for a row
  /// without a vector. They never rise, unless there are scores.
  std::vector<double> distances;

  /// For each row, the nearest of the start and the picks: itself if it is one, and the earliest on
  /// a tie. It is kNoWord for a row without a vector. Empty without OrderOptions::assign.
  std::vector<std::uint32_t> nearest;
};

/// farthest_first(), with the distances and each row's nearest pick.
DIVGROUP_API Coreset coreset(const Vectors& vectors, const OrderOptions& options = {},
                             const Execution& execution = {});

/// coreset() of a matrix on a GPU, with the same result as for its copy on the host. The matrix is
/// read where it lies, on whichever GPU holds it. The device must be kAuto or kCuda, and there is
/// no falling back to the CPU. It has its own name so that braces still make Vectors for the
/// others.
DIVGROUP_API Coreset coreset_on_gpu(const DeviceMatrix& matrix, const OrderOptions& options = {},
                                    const Execution& execution = {});

struct DistanceOptions {
  std::size_t groups = 0;  ///< This many groups, as equal in size as possible.

  /// Or the size of each group: at least 1, and adding up to the number of rows.
  Values<std::uint32_t> sizes = {};

  std::uint64_t seed = 0;  ///< Chooses the first word.
  Metric metric = Metric::kCosine;
};

/// Cuts the farthest-first order into consecutive runs, and returns the group of each row.
DIVGROUP_API std::vector<std::uint32_t> group_by_distance(const Vectors& vectors,
                                                          const DistanceOptions& options,
                                                          const Execution& execution = {});

}  // namespace divgroup
