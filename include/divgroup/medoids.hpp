#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "divgroup/amount.hpp"
#include "divgroup/distance.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/values.hpp"
#include "divgroup/vectors.hpp"

// Rows that stand for the rest.
namespace divgroup {

struct DIVGROUP_API MedoidsOptions {
  Amount k = 0;  ///< From 1 to the number of rows with a vector, or a Share of all the rows.
  Metric metric = Metric::kCosine;

  /// None, or one for each row, finite and not negative. It multiplies the row's gain as a pick. A
  /// row that scores 0 is picked only if too few score more.
  Values<double> scores = {};

  unsigned effort = 1;  ///< At least 1. Each step up adds a round, and widens every search.
  std::uint64_t seed = 0;
  bool assign = false;  ///< Whether to work out Medoids::cover.

  /// Throws OptionError for what no rows could make right.
  void check() const;
};

/// How well some picks stand for the rows. It is exact.
struct Cover {
  /// For each row, the nearest pick: itself if it is one, and the earliest on a tie. It is kNoWord
  /// for a row without a vector.
  std::vector<std::uint32_t> nearest;

  std::vector<std::uint32_t> sizes;  ///< For each pick, the rows that it is nearest to.
  double mean_distance = 0;          ///< From a row with a vector to its nearest pick.

  bool operator==(const Cover&) const = default;
};

struct Medoids {
  std::vector<std::uint32_t> picks;  ///< Different rows, in order of gain.

  double estimated_distance = 0;  ///< About Cover::mean_distance, from a sample of the rows.
  double random_distance = 0;     ///< The same for as many picks made at random.
  std::size_t sampled_rows = 0;

  std::optional<Cover> cover;  ///< Only with MedoidsOptions::assign.

  bool operator==(const Medoids&) const = default;
};

/// Picks k rows that make the mean distance from a row to its nearest pick small. It is a
/// heuristic, whose steps are the same on every device. Memory grows with the rows, and time a
/// little faster. Under cosine a zero row is neither picked nor counted. Throws InputError, as
/// farthest_first() does, if a far row leaves Euclidean distances too coarse.
DIVGROUP_API Medoids medoids(const Vectors& vectors, const MedoidsOptions& options,
                             const Execution& execution = {});

/// medoids() of a matrix on a GPU, which is read where it lies; see coreset_on_gpu().
DIVGROUP_API Medoids medoids_on_gpu(const DeviceMatrix& matrix, const MedoidsOptions& options,
                                    const Execution& execution = {});

/// Measures any picks: different rows with a vector. It takes up to rows * picks products.
DIVGROUP_API Cover cover_of(const Vectors& vectors, std::span<const std::uint32_t> picks,
                            Metric metric = Metric::kCosine, const Execution& execution = {});

}  // namespace divgroup
