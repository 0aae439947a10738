#include "tests/support/generators.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "data/total_count.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/limits.hpp"
#include "support/sort_by_count.hpp"

namespace divgroup::test {
namespace {

std::uint64_t random_count(Random& random, std::size_t word, std::size_t words, CountShape shape) {
  switch (shape) {
    case CountShape::kZipf:
      return words / (1 + random.below(words));
    case CountShape::kSmall:
      return random.below(6);
    case CountShape::kCutOff:
      return 100 * words / (1 + random.below(words)) + random.below(30);
    case CountShape::kDominant:
      return word < 2 ? 5 * words + random.below(20 * words) : 1 + random.below(9);
    case CountShape::kHuge:
      return random.below(4) == 0 ? random.below(3) : limits::kTotalCount / words - random.below(9);
  }
  return 0;
}

/// Bell-shaped, with variance 1.
double noise(Random& random) {
  double sum = -1.5;
  for (int term = 0; term < 3; ++term) sum += random.uniform();
  return 2 * sum;
}

}  // namespace

std::vector<std::uint64_t> random_counts(Random& random, std::size_t words, CountShape shape) {
  std::vector<std::uint64_t> counts(words);
  for (std::size_t word = 0; word < words; ++word) {
    counts[word] = random_count(random, word, words, shape);
  }
  random.shuffle(counts);
  return counts;
}

std::vector<std::uint32_t> random_groups(Random& random, std::size_t words, std::size_t groups,
                                         unsigned unassigned_percent) {
  std::vector<std::uint32_t> group_of(words);
  for (std::uint32_t& group : group_of) {
    const bool unassigned = random.below(100) < unassigned_percent;
    group = unassigned ? kNoGroup : static_cast<std::uint32_t>(random.below(groups));
  }
  return group_of;
}

PartnerTable partner_table(const std::vector<std::uint64_t>& counts,
                           const std::vector<std::uint32_t>& group_of, std::size_t groups) {
  std::vector<std::uint64_t> loads(groups);
  for (std::size_t word = 0; word < counts.size(); ++word) {
    if (group_of[word] != kNoGroup) loads[group_of[word]] += counts[word];
  }
  return {counts, indices_by_falling_count(counts), group_of, loads, total_count(counts)};
}

std::vector<float> random_matrix(Random& random, std::size_t rows, std::size_t dimensions,
                                 VectorShape shape) {
  constexpr std::size_t kAnchors = 11;
  std::vector<double> anchors(kAnchors * dimensions);
  for (double& value : anchors) value = noise(random);

  std::vector<float> matrix(rows * dimensions);
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t anchor = random.below(kAnchors);
    const std::size_t outlier = random.below(dimensions);
    const auto value = [&](std::size_t i) -> double {
      switch (shape) {
        case VectorShape::kSpread:
          return noise(random);
        case VectorShape::kCrowded:
          return anchors[i] + 0.01 * static_cast<double>(1 + anchor) * noise(random);
        case VectorShape::kClustered:
          return anchors[anchor * dimensions + i] + 1e-4 * noise(random);
        case VectorShape::kDuplicates:
          return anchor == 0 && row > 0 ? 0 : anchors[anchor * dimensions + i];
        case VectorShape::kLattice:
          return row == 0 ? 1 : static_cast<double>(random.below(3)) - 1;
        case VectorShape::kOutliers:
          return noise(random) * (i == outlier ? 100 : 1);
        case VectorShape::kNearCopies:
          return anchors[i] +
                 2e-5 * (row % 3 == 0 ? anchors[anchor * dimensions + i] : noise(random));
        case VectorShape::kNearlyTied:
          return static_cast<double>(random.below(4)) - 1.5 + 1e-7 * noise(random);
        case VectorShape::kTiny:
          return 1e-41 * noise(random);
        case VectorShape::kFarOff:
          return 100 + anchors[anchor * dimensions + i] + 0.1 * noise(random);
        case VectorShape::kUneven:
          return std::ldexp(noise(random), 4 * static_cast<int>(anchor) - 20);
      }
      return 0;
    };
    for (std::size_t i = 0; i < dimensions; ++i) {
      matrix[row * dimensions + i] = static_cast<float>(value(i));
    }
  }
  return matrix;
}

RowSet::RowSet(Random& random, std::size_t rows, std::size_t dimensions, VectorShape shape,
               Metric metric)
    : RowSet({random_matrix(random, rows, dimensions, shape), dimensions}, metric) {}

RowSet::RowSet(Vectors rows, Metric metric) : vectors(std::move(rows)), space(vectors, metric) {}

std::vector<double> random_scores(Random& random, std::size_t rows, std::size_t levels) {
  std::vector<double> scores(rows);
  for (double& score : scores)
    score = static_cast<double>(random.below(levels)) / static_cast<double>(levels) - 0.5;
  return scores;
}

std::vector<std::uint32_t> random_start(Random& random, std::size_t points, std::size_t size) {
  std::vector<std::uint32_t> positions(points);
  std::iota(positions.begin(), positions.end(), 0);
  random.shuffle(positions);
  positions.resize(size);
  return positions;
}

}  // namespace divgroup::test
