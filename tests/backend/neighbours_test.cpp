#include "backend/neighbours.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>

#include "backend/reference/reference_backend.hpp"
#include "support/thread_team.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

/// Three panels, with empty columns, single points and means. Some probes are of no panel.
struct RandomProbes {
  RandomProbes(Random& random, std::size_t size, std::size_t listed) {
    for (std::size_t column = 0; column < 3 * kPanelColumns; ++column) {
      for (std::size_t left = column < kPanelColumns ? 1 : random.below(4); left > 0; --left)
        members.push_back(random.below(size));
      starts.push_back(members.size());
    }
    std::vector<std::uint32_t> some = {0, 1, 2, kNone, kNone};
    while (points.size() < listed) {
      points.push_back(random.below(size));
      random.shuffle(some);
      panels.insert(panels.end(), some.begin(), some.begin() + 2);
    }
  }

  [[nodiscard]] std::vector<NeighbourKey> keys(Backend& backend, const Points& of,
                                               Precision precision, std::size_t length) const {
    std::vector<NeighbourKey> found(points.size() * length);
    ThreadTeam team(3);
    const NeighbourJob job = [&](NeighbourFinder& finder, const Pulse& /*pulse*/) {
      finder.find({starts, members}, {points, panels, 2, length}, found);
    };
    backend.find_neighbours(of, precision, job, team, ignore_tick);
    return found;
  }

  std::vector<std::uint32_t> starts = {0};
  std::vector<std::uint32_t> members, points, panels;
};

TEST_P(EveryBackend, ListsTheNeighboursThatTheReferenceDoes) {
  Random random(1);
  const auto reference = make_reference_backend();
  const auto tested = backend();
  std::size_t turn = 0;
  for (const VectorShape shape : kOrderShapes) {
    const std::size_t dimensions = std::array{1, 7, 37, 150, 64}[++turn % 5];
    const RowSet set(random, 30, dimensions, shape, kMetrics[turn % 2]);
    const RandomProbes probes(random, set.size(), turn == 1 ? 300 : 31);
    const Precision precision = turn % 3 == 0 ? Precision::kFloats : Precision::kCodes;
    const std::size_t length = std::array{1, 3, 64, 9}[turn % 4];
    EXPECT_EQ(probes.keys(*tested, set.points(), precision, length),
              probes.keys(*reference, set.points(), precision, length))
        << turn;
    std::vector<std::uint32_t> others(set.size());
    for (std::uint32_t& other : others) other = random.below(set.size());
    EXPECT_EQ(tested->gaps_to(set.points(), others, ignore_tick),
              reference->gaps_to(set.points(), others, ignore_tick));
  }
}

TEST(Neighbours, KeysHoldTheDistancesToTheColumns) {
  Random random(2);
  const RowSet set(random, 50, 40, VectorShape::kSpread, Metric::kEuclidean);
  RandomProbes probes(random, set.size(), 0);
  probes.points = {7};
  probes.panels = {kNone, 0};
  const auto reference = make_reference_backend();
  const std::vector<Gap> gaps = reference->gaps_to(set.points(), std::vector(50, 7U), ignore_tick);
  const auto largest = static_cast<double>(std::ranges::max(gaps));
  for (const auto& [precision, error] :
       {std::pair(Precision::kCodes, 0.01), std::pair(Precision::kFloats, 0.0005)}) {
    const auto keys = probes.keys(*reference, set.points(), precision, kPanelColumns);
    EXPECT_TRUE(std::ranges::is_sorted(keys));
    for (const NeighbourKey key : keys) {
      const std::size_t tag = key & ~kDistanceBits;
      ASSERT_EQ(tag / kPanelColumns, 1U);
      EXPECT_NEAR(std::bit_cast<float>(key & kDistanceBits),
                  static_cast<double>(gaps[probes.members[tag % kPanelColumns]]), error * largest);
    }
  }
}

}  // namespace
}  // namespace divgroup::test
