#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "backend/backend.hpp"
#include "backend/space.hpp"
#include "divgroup/vectors.hpp"
#include "grouping/entropy/one_column/partners.hpp"
#include "support/random.hpp"

// Seeded inputs for tests and benchmarks.
namespace divgroup::test {

enum class CountShape {
  kZipf,      ///< A few heavy words and many that occur once.
  kSmall,     ///< 0 to 5: zeros and many ties.
  kCutOff,    ///< A list cut at a minimum count, which has no small words to even groups out.
  kDominant,  ///< One or two words hold more than 1/e of the tokens.
  kHuge,      ///< Nearly equal counts that add up to almost the limit, where rounding shows.
};
inline constexpr CountShape kCountShapes[] = {CountShape::kZipf, CountShape::kSmall,
                                              CountShape::kCutOff, CountShape::kDominant,
                                              CountShape::kHuge};

std::vector<std::uint64_t> random_counts(Random& random, std::size_t words, CountShape shape);

/// A uniform group for each word, or kNoGroup for about `unassigned_percent` of them.
std::vector<std::uint32_t> random_groups(Random& random, std::size_t words, std::size_t groups,
                                         unsigned unassigned_percent = 0);

/// `counts` must outlive the table.
PartnerTable partner_table(const std::vector<std::uint64_t>& counts,
                           const std::vector<std::uint32_t>& group_of, std::size_t groups);

enum class VectorShape {
  kSpread,      ///< All directions.
  kCrowded,     ///< Close to one direction, as vectors trained on little text are.
  kClustered,   ///< Tight clusters, far finer than 8 bits resolve.
  kDuplicates,  ///< Few distinct rows, some of them zero.
  kLattice,     ///< Values of -1, 0 and 1, so that similarities tie.
  kOutliers,    ///< One value in each row dwarfs the others.
  kNearCopies,  ///< So near one another that cosine's rounding orders them. Some are equal.
  kNearlyTied,  ///< A lattice, shaken in the last bits.
  kTiny,        ///< Subnormal floats.
  kFarOff,      ///< Clusters, far from the origin.
  kUneven,      ///< Lengths over twelve powers of ten.
};
inline constexpr VectorShape kVectorShapes[] = {VectorShape::kSpread,    VectorShape::kCrowded,
                                                VectorShape::kClustered, VectorShape::kDuplicates,
                                                VectorShape::kLattice,   VectorShape::kOutliers};

/// Those, and the shapes that strain farthest-first's bounds.
inline constexpr VectorShape kOrderShapes[] = {
    VectorShape::kSpread,     VectorShape::kCrowded,    VectorShape::kClustered,
    VectorShape::kDuplicates, VectorShape::kLattice,    VectorShape::kOutliers,
    VectorShape::kNearCopies, VectorShape::kNearlyTied, VectorShape::kTiny,
    VectorShape::kFarOff,     VectorShape::kUneven};
inline constexpr Metric kMetrics[] = {Metric::kCosine, Metric::kEuclidean};

std::vector<float> random_matrix(Random& random, std::size_t rows, std::size_t dimensions,
                                 VectorShape shape);

/// Vectors, and the points that a back end takes. Under cosine, zero rows are not among those.
struct RowSet {
  RowSet(Random& random, std::size_t rows, std::size_t dimensions, VectorShape shape,
         Metric metric = Metric::kCosine);
  RowSet(Vectors rows, Metric metric);
  RowSet(const RowSet&) = delete;
  RowSet& operator=(const RowSet&) = delete;

  [[nodiscard]] Points points() const { return space.points(); }
  [[nodiscard]] std::size_t size() const { return points().size(); }

  Vectors vectors;
  Space space;
};

/// From -0.5 to 0.5, with at most so many different values.
std::vector<double> random_scores(Random& random, std::size_t rows, std::size_t levels);

/// Distinct positions below `points`, in no order.
std::vector<std::uint32_t> random_start(Random& random, std::size_t points, std::size_t size);

}  // namespace divgroup::test
