#include "backend/cpu/cpu_multiplier.hpp"

#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <optional>

#include "backend/cpu/framed_multiplier.hpp"
#include "backend/cpu/pick_list.hpp"
#include "backend/cpu/row_tree.hpp"

namespace divgroup::cpu {
namespace {

/// A round's picks are read once for each leaf, so they should stay in the second-level cache.
constexpr std::size_t kBatchBytes = 400'000;

/// It multiplies the rows that one frame holds, by any picks.
class CpuMultiplier final : public Multiplier {
 public:
  CpuMultiplier(const Frame& frame, const Tuning& tuning, ThreadTeam& team, const Pulse& pulse)
      : team_(team),
        pulse_(pulse),
        points_(frame.points),
        list_(points_, frame.rows.size(), tuning, team, pulse),
        candidates_(points_) {}

  [[nodiscard]] WorkSizes work_sizes() const override {
    return {.batch = std::clamp<std::size_t>(kBatchBytes / points_.stride(), 2048, 16384),
            .list = 4096,
            .tree_picks = 2048};
  }

  /// Near points may have the same codes, but hardly the same error as well.
  std::vector<std::uint64_t> fingerprints() override {
    const CodeTable& table = points_.table();
    std::vector<std::uint64_t> hashes(table.coded.size());
    team_.run_ranges(hashes.size(), 1 << 12, [&](std::size_t begin, std::size_t end, unsigned) {
      for (std::size_t row = begin; row < end; ++row) {
        const float terms[2] = {table.coded[row].scale, table.coded[row].error};
        hashes[row] =
            XXH3_64bits_withSeed(table.codes(row), std::min<std::size_t>(points_.stride(), 128),
                                 std::bit_cast<std::uint64_t>(terms));
      }
    });
    return hashes;
  }

  std::vector<Gap> measure(std::span<const Pair> pairs) override {
    std::vector<Gap> gaps(pairs.size());
    team_.run_ranges(pairs.size(), 1 << 10, [&](std::size_t begin, std::size_t end, unsigned) {
      points_.measure(pairs.subspan(begin, end - begin), &gaps[begin]);
    });
    return gaps;
  }

  /// A panel of candidates meets the balls of those that are ahead of it, and its own. Only those
  /// that the frame holds have balls.
  std::vector<Conflict> conflicts(std::span<const Standing> candidates) override {
    const CodeTable& table = points_.table();
    Lift lift(points_);
    for (const Standing& candidate : candidates) lift.admit(candidate.position);
    std::vector<std::uint32_t> held;
    held.reserve(candidates.size());
    for (std::uint32_t i = 0; i < candidates.size(); ++i) {
      if (points_.holds(candidates[i].position)) held.push_back(i);
    }
    std::vector<Item> items(candidates.size());
    team_.run_ranges(held.size(), 2 * kPanel, [&](std::size_t begin, std::size_t end, unsigned) {
      for (const std::uint32_t i : std::span(held).subspan(begin, end - begin)) {
        const auto [gap, position] = candidates[i];
        items[i] = {table.codes(position),
                    ball_of(table.coded[position], lift.reach(position, gap)), position};
      }
    });
    candidates_.resize(divide_up(candidates.size(), kPanel));
    std::vector<std::vector<Conflict>> found(candidates_.size());
    team_.run(found.size(), [&](std::size_t task, unsigned thread) {
      if (thread == 0) pulse_();
      const std::size_t panel = found.size() - 1 - task;  // the longest first
      const std::size_t first = panel * kPanel;
      const std::size_t end = std::min(candidates.size(), first + kPanel);
      pack_candidates(panel, candidates.subspan(first, end - first), lift);
      LargeVector<std::uint64_t> lanes(std::ranges::lower_bound(held, end) - held.begin());
      points_.loops().touch_each(candidates_[panel], {items.data(), held.data(), lanes.size()},
                                 lanes.data());
      for (std::size_t place = 0; place < lanes.size(); ++place) {
        const std::uint32_t i = held[place];
        for_each_lane(lanes[place], [&](std::uint32_t lane) {
          const auto other = static_cast<std::uint32_t>(first + lane);
          if (other <= i) return;
          const Gap gap = points_.gap(candidates[i].position, candidates[other].position);
          if (gap < candidates[i].gap) found[task].push_back({i, other, gap});
        });
      }
    });
    std::vector<Conflict> conflicts;
    for (const auto& part : found) conflicts.insert(conflicts.end(), part.begin(), part.end());
    return conflicts;
  }

  void list_picks(std::span<const Pick> picks) override { list_.add(picks); }

  void forget_picks() override { list_.clear(); }

  std::uint64_t catch_up(std::span<const std::uint32_t> rows, const Horizon& horizon,
                         Standings& standings) override {
    return list_.catch_up(rows, horizon, standings);
  }

  void project(std::span<const std::uint32_t> rows, std::span<const Part> parts,
               std::span<float> along) override {
    project_parts(points_, rows, parts, along, team_, pulse_);
  }

  void build_tree(const TreeShape& shape, const Standings& standings) override {
    tree_.emplace(points_, shape, standings, team_, pulse_);
  }

  TreeWork meet_in_tree(std::span<const Pick> picks, Standings& standings) override {
    return tree_->meet(picks, standings);
  }

 private:
  void pack_candidates(std::size_t panel, std::span<const Standing> members, const Lift& lift) {
    CodeTable gathered(members.size(), points_.stride());
    EncodingRoom room = points_.encoding_room();
    for (std::size_t i = 0; i < members.size(); ++i) {
      points_.fetch(members[i].position, room, gathered, i);
    }
    candidates_.pack(panel, gathered.rows(first_indices(members.size())));
    for (std::size_t i = 0; i < members.size(); ++i) {
      candidates_.set_ball(panel * kPanel + i,
                           ball_of(lift.of_pick(members[i].position, gathered.coded[i]), 0));
    }
  }

  ThreadTeam& team_;
  const Pulse& pulse_;
  CodedPoints points_;
  PickList list_;
  BallPanels candidates_;
  std::optional<RowTree> tree_;
};

}  // namespace

std::unique_ptr<Multiplier> make_multiplier(const Points& points, const Kernels& kernels,
                                            const Tuning& tuning, ThreadTeam& team,
                                            const Pulse& pulse) {
  const std::vector<Frame> frames =
      find_frames(CodedPoints(points, kernels, team, pulse), team, pulse);
  std::vector<std::unique_ptr<Multiplier>> multipliers;
  multipliers.reserve(frames.size());
  for (const Frame& frame : frames) {
    multipliers.push_back(std::make_unique<CpuMultiplier>(frame, tuning, team, pulse));
  }
  if (frames.size() == 1) return std::move(multipliers.front());
  return join_frames(frames, std::move(multipliers));
}

}  // namespace divgroup::cpu
