#include "divgroup/medoids.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "backend/cpu/cpu_backend.hpp"
#include "sampling/medoids/facilities.hpp"
#include "sampling/medoids/medoid_search.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

std::vector<double> scores_with_zeros(Random& random, std::size_t size) {
  std::vector<double> scores(size);
  for (double& score : scores) score = static_cast<double>(random.below(4));
  return scores;
}

TEST_P(EveryBackend, PicksTheSameMedoids) {
  Random random(1);
  std::set<Precision> precisions;
  for (const VectorShape shape : {VectorShape::kSpread, VectorShape::kDuplicates}) {
    const bool spread = shape == VectorShape::kSpread;
    const RowSet set(random, spread ? 410 : 70, 6, shape, kMetrics[spread ? 0 : 1]);
    const std::vector<double> scores = scores_with_zeros(random, spread ? 0 : set.size());
    const MedoidTask task = {.picks = 20, .scores = scores, .seed = 5, .threads = 3};
    const FoundMedoids found = find_medoids(*backend(), set.points(), task, ignore_tick);
    EXPECT_EQ(found, find_medoids(*make_cpu_backend(1, cpu::kPortableKernels), set.points(), task,
                                  ignore_tick));
    precisions.insert(found.precision);
  }
  EXPECT_EQ(precisions.size(), 2U);
}

TEST(Medoids, ThreadsAndDevicesAgreeInDeepTrees) {
  Random random(2);
  const Vectors vectors(random_matrix(random, 5000, 4, VectorShape::kSpread), 4);
  const MedoidsOptions options = {.k = 1200};
  const Medoids found = medoids(vectors, options, {.device = Device::kCpu, .threads = 3});
  EXPECT_EQ(found, medoids(vectors, options, {.device = Device::kReference, .threads = 1}));
  EXPECT_LT(found.estimated_distance, 0.8 * found.random_distance);
}

TEST(Medoids, PicksAreDifferentRowsThatCoverNoWorseThanTheFirstRows) {
  Random random(3);
  for (const VectorShape shape : kOrderShapes) {
    for (const Metric metric : kMetrics) {
      const RowSet set(random, 1 + random.below(600), 1 + random.below(20), shape, metric);
      const std::size_t k = set.size() == 0 ? 0 : 1 + random.below(set.size()) / 4;
      if (k == 0 || (shape == VectorShape::kUneven && metric == Metric::kEuclidean)) continue;
      const Medoids found = medoids(set.vectors, {.k = k, .metric = metric, .assign = true});
      ASSERT_EQ(std::set(found.picks.begin(), found.picks.end()).size(), k);
      const Cover cover = cover_of(set.vectors, found.picks, metric);
      EXPECT_EQ(found.cover, cover);
      EXPECT_EQ(std::accumulate(cover.sizes.begin(), cover.sizes.end(), 0U), set.size());
      const Cover plain = cover_of(set.vectors, set.points().rows.first(k), metric);
      EXPECT_LE(cover.mean_distance, 1.01 * plain.mean_distance + 1e-8) << static_cast<int>(shape);
    }
  }
}

TEST(Medoids, AGreatClusterLeavesAPickForEachSmallOne) {
  Random random(4);
  const std::vector<float> centres = random_matrix(random, 60, 12, VectorShape::kSpread);
  const auto cluster_of = [](std::size_t row) { return row < 240 ? row / 4 : 0; };
  std::vector<float> values = random_matrix(random, 3000, 12, VectorShape::kSpread);
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = centres[cluster_of(at / 12) * 12 + at % 12] + 0.002F * values[at];
  std::set<std::size_t> clusters;
  for (const std::uint32_t pick :
       medoids(Vectors(values, 12), {.k = 60, .metric = Metric::kEuclidean}).picks)
    clusters.insert(cluster_of(pick));
  EXPECT_EQ(clusters.size(), 60U);
}

TEST(Medoids, ProgressRisesToItsTotalAndAnyCallMayCancel) {
  Random random(5);
  const Vectors vectors(random_matrix(random, 500, 8, VectorShape::kClustered), 8);
  std::size_t calls = 0;
  std::size_t stop_at = 0;
  Progress last;
  const Execution execution = {.threads = 1, .on_progress = [&](const Progress& now) {
                                 EXPECT_TRUE(now.done >= last.done && now.done <= now.total);
                                 last = now;
                                 return ++calls != stop_at;
                               }};
  medoids(vectors, {.k = 30}, execution);
  EXPECT_EQ(last.done, last.total);
  for (const std::size_t stop : {std::size_t{1}, calls / 2, calls}) {
    calls = 0;
    stop_at = stop;
    last = {};
    EXPECT_THROW(medoids(vectors, {.k = 30}, execution), Cancelled);
  }
}

TEST(Medoids, BadPicksAreNotMeasured) {
  const Vectors vectors(std::vector<float>{1, 0, 2}, 1);
  EXPECT_REFUSED(cover_of(vectors, {}), "no picks");
  EXPECT_REFUSED(cover_of(vectors, std::vector{1U}), "row 1 is zero");
  EXPECT_REFUSED(cover_of(vectors, std::vector{3U}), "past the last");
  EXPECT_REFUSED(cover_of(vectors, std::vector{2U, 2U}), "row 2 is picked twice");
}

/// Random lists, and their cost by plain loops.
struct RandomOffers {
  static constexpr std::uint32_t kCandidates = 12;

  explicit RandomOffers(Random& random) {
    std::vector<std::uint32_t> candidates(kCandidates);
    std::iota(candidates.begin(), candidates.end(), 0);
    for (std::size_t row = 0; row < lists.rows(); ++row) {
      random.shuffle(candidates);
      const std::size_t size = random.below(lists.width);
      std::uint32_t cost = 0;
      for (std::size_t place = 0; place <= size; ++place) {
        cost += random.below(9);
        lists.of(row)[place] = {place < size ? candidates[place] : kCandidates, cost};
      }
    }
  }

  [[nodiscard]] std::uint64_t cost(const std::vector<std::uint32_t>& picks) const {
    std::uint64_t sum = 0;
    for (std::size_t row = 0; row < lists.rows(); ++row) {
      const CandidateOffer* offer = lists.of(row);
      while (offer->candidate != kCandidates && std::ranges::count(picks, offer->candidate) == 0)
        ++offer;
      sum += offer->cost;
    }
    return sum;
  }

  OfferLists lists{40, 5};
};

TEST(Facilities, GreedyTakesTheGreatestGainsAndSwapsLeaveNoBetterOne) {
  struct NoFinder final : NeighbourFinder {
    [[nodiscard]] std::span<const RowScale> scales() const override { return {}; }
    void find(const ColumnSets&, const NeighbourTask&, std::span<NeighbourKey>) override {}
  } finder;
  ThreadTeam team(3);
  MedoidContext context = {finder, team, [] {}, Random(6), false, {}};
  for (int trial = 0; trial < 30; ++trial) {
    const RandomOffers offers(context.random);
    const std::vector<double> ones(RandomOffers::kCandidates, 1);
    const auto cost_with = [&](std::vector<std::uint32_t> picks, std::size_t at, std::size_t pick) {
      picks[at] = pick;
      return offers.cost(picks);
    };
    std::vector<std::uint32_t> picks;
    for (const std::uint32_t pick : Facilities(context, offers.lists, ones, 0).add_greedily(5)) {
      picks.push_back(pick);
      for (std::size_t other = 0; other < ones.size(); ++other)
        EXPECT_LE(offers.cost(picks), cost_with(picks, picks.size() - 1, other));
    }

    Facilities facilities(context, offers.lists, ones, 4);
    std::uint64_t cost = offers.cost({0, 1, 2, 3});
    while (const std::uint64_t change = facilities.swap_each()) cost -= change;
    picks = facilities.picks();
    ASSERT_EQ(picks.size(), 4U);
    EXPECT_EQ(offers.cost(picks), cost);
    EXPECT_EQ(facilities.cost(), cost);
    for (std::size_t swap = 0; swap < 4 * ones.size(); ++swap)
      EXPECT_LE(cost, cost_with(picks, swap % 4, swap / 4));
  }
}

}  // namespace
}  // namespace divgroup::test
