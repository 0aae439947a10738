#include "backend/cpu/framed_multiplier.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace divgroup::cpu {
namespace {

std::uint32_t central_row(const Frame& frame) {
  const auto length = [&](std::uint32_t row) { return frame.points.table().coded[row].squared; };
  return frame.rows.empty() ? 0 : std::ranges::min(frame.rows, {}, length);
}

/// Says which points can matter to a frame's rows, as picks.
///
/// The rows lie within r of one of them, the *anchor*, and some pick q within d of it. So a row's
/// gap to q is at most (r + d)^2 + noise, and a pick whose gap is no greater lies within the root
/// of (r + d)^2 + 2 noise of that row. A pick that is farther from the anchor than that and r
/// together is nearest to none of the rows, even on a tie.
class Range {
 public:
  Range(const Frame& frame, Multiplier& multiplier)
      : anchor_(central_row(frame)), noise_(frame.points.noise()) {
    std::vector<Pair> pairs;
    pairs.reserve(frame.rows.size());
    for (const std::uint32_t row : frame.rows) pairs.push_back({row, anchor_});
    for (const Gap gap : multiplier.measure(pairs)) radius_ = std::max(radius_, at_most(gap));
  }

  [[nodiscard]] std::uint32_t anchor() const { return anchor_; }
  [[nodiscard]] double radius() const { return radius_; }

  /// Takes note of a pick with this gap to the anchor.
  void narrow(Gap gap) {
    const double to_pick = radius_ + at_most(gap);
    range_ = std::min(range_, (radius_ + std::sqrt(to_pick * to_pick + 2 * noise_)) * kMargin);
  }

  /// False only if nothing matters within `radius` of a point with this gap to the anchor.
  [[nodiscard]] bool reaches(Gap gap, double radius = 0) const {
    return static_cast<double>(gap) <= (range_ + radius) * (range_ + radius) + noise_;
  }

 private:
  static constexpr double kMargin = 1 + 0x1p-20;  // for every rounding here

  [[nodiscard]] double at_most(Gap gap) const {
    return std::sqrt(static_cast<double>(std::max<Gap>(gap, 0)) + noise_) * kMargin;
  }

  std::uint32_t anchor_;
  double noise_;
  double radius_ = 0;
  double range_ = INFINITY;
};

class FramedMultiplier final : public Multiplier {
 public:
  FramedMultiplier(std::span<const Frame> frames,
                   std::vector<std::unique_ptr<Multiplier>> multipliers)
      : points_(frames.front().points),
        any_(*multipliers.front()),
        seen_(points_.table().coded.size()),
        sizes_(any_.work_sizes()) {
    std::size_t noisy_rows = 0;
    members_.reserve(frames.size());
    for (const Frame& frame : frames) {
      members_.push_back({.multiplier = std::move(multipliers[members_.size()]),
                          .range = Range(frame, any_),
                          .empty = frame.rows.empty(),
                          .noisy = frame.points.noisy()});
      if (frame.points.noisy()) noisy_rows += frame.rows.size();
    }
    for (Member& member : members_) {
      for (const Member& other : members_) {
        member.to_anchors.push_back(points_.gap(member.range.anchor(), other.range.anchor()));
      }
    }
    any_noisy_ = noisy_rows > 0;
    if (2 * noisy_rows > seen_.size()) sizes_.tree_picks = seen_.size();  // none will pay
  }

  [[nodiscard]] WorkSizes work_sizes() const override { return sizes_; }
  std::vector<std::uint64_t> fingerprints() override { return any_.fingerprints(); }
  std::vector<Gap> measure(std::span<const Pair> pairs) override { return any_.measure(pairs); }

  /// A conflict is found in the frame of its foremost candidate.
  std::vector<Conflict> conflicts(std::span<const Standing> candidates) override {
    std::vector<Conflict> conflicts;
    for (Member& member : members_) {
      const std::vector<std::uint32_t> indices = in_range(member, candidates, false);
      if (indices.size() < 2) continue;
      for (Conflict conflict : member.multiplier->conflicts(those(candidates, indices))) {
        conflict.first = indices[conflict.first];
        conflict.second = indices[conflict.second];
        conflicts.push_back(conflict);
      }
    }
    if (any_noisy_) fit_batch(candidates.size(), conflicts.size());
    return conflicts;
  }

  void list_picks(std::span<const Pick> picks) override {
    listed_ += picks.size();
    for (Member& member : members_) {
      const std::vector<Pick> near = those(picks, in_range(member, picks, true));
      if (!near.empty()) member.multiplier->list_picks(near);
      member.listed += near.size();
    }
  }

  void forget_picks() override {
    listed_ = 0;
    for (Member& member : members_) {
      member.multiplier->forget_picks();
      member.listed = 0;
    }
    std::ranges::fill(seen_, 0);
  }

  /// Outside this call a row's `seen` only says whether it has met all the picks.
  std::uint64_t catch_up(std::span<const std::uint32_t> rows, const Horizon& horizon,
                         Standings& standings) override {
    std::vector<std::vector<std::uint32_t>> stale(members_.size());
    for (const std::uint32_t row : rows) {
      const std::size_t frame = points_.frame_of(row);
      standings.seen[row] = seen_[row];
      if (seen_[row] < members_[frame].listed) stale[frame].push_back(row);
    }
    std::uint64_t pairs = 0;
    for (std::size_t frame = 0; frame < members_.size(); ++frame) {
      if (stale[frame].empty()) continue;
      const Member& member = members_[frame];
      pairs +=
          member.multiplier->catch_up(by_panel(stale[frame], member.listed), horizon, standings);
    }
    for (const std::uint32_t row : rows) {
      seen_[row] = standings.seen[row];
      const bool met_all = seen_[row] == members_[points_.frame_of(row)].listed;
      if (met_all) standings.check_owned(row);
      standings.seen[row] = met_all ? static_cast<std::uint32_t>(listed_) : 0;
    }
    return pairs;
  }

  /// A noisy frame gets no tree: there, a pick may bring all the rows nearer.
  std::vector<std::vector<std::uint32_t>> divide_for_trees(
      std::vector<std::uint32_t> rows) override {
    std::vector<std::vector<std::uint32_t>> sets(members_.size());
    for (const std::uint32_t row : rows) sets[points_.frame_of(row)].push_back(row);
    for (std::size_t frame = 0; frame < members_.size(); ++frame) {
      members_[frame].has_tree = false;
      if (members_[frame].noisy) members_[frame].without_tree = std::exchange(sets[frame], {});
    }
    std::erase_if(sets, [](const auto& set) { return set.empty(); });
    return sets;
  }

  void project(std::span<const std::uint32_t> rows, std::span<const Part> parts,
               std::span<float> along) override {
    members_[points_.frame_of(rows.front())].multiplier->project(rows, parts, along);
  }

  void build_tree(const TreeShape& shape, const Standings& standings) override {
    Member& member = members_[points_.frame_of(shape.rows.front())];
    member.multiplier->build_tree(shape, standings);
    member.has_tree = true;
  }

  TreeWork meet_in_tree(std::span<const Pick> picks, Standings& standings) override {
    TreeWork total;
    for (Member& member : members_) {
      const std::vector<Pick> near = those(picks, in_range(member, picks, true));
      if (near.empty()) continue;
      const TreeWork work = member.has_tree ? member.multiplier->meet_in_tree(near, standings)
                                            : meet_at_once(member, near, standings);
      total = {total.pairs + work.pairs, total.wasted + work.wasted};
    }
    return total;
  }

 private:
  /// A frame.
  struct Member {
    std::unique_ptr<Multiplier> multiplier;
    Range range;
    bool empty = false;
    bool noisy = false;
    bool has_tree = false;
    std::size_t listed = 0;
    std::vector<Gap> to_anchors = {};              ///< From its own to each frame's.
    std::vector<std::uint32_t> without_tree = {};  ///< Its rows, while other frames have trees.
  };

  template <class Point>
  static std::vector<Point> those(std::span<const Point> points,
                                  std::span<const std::uint32_t> indices) {
    std::vector<Point> chosen;
    chosen.reserve(indices.size());
    for (const std::uint32_t index : indices) chosen.push_back(points[index]);
    return chosen;
  }

  /// The indices of the points that can matter to a frame. Most frames are out of range as a whole.
  template <class Point>
  std::vector<std::uint32_t> in_range(Member& member, std::span<const Point> points, bool picked) {
    if (member.empty) return {};
    std::vector<std::uint32_t> indices;
    std::vector<Pair> pairs;
    for (std::uint32_t i = 0; i < points.size(); ++i) {
      const std::size_t frame = points_.frame_of(points[i].position);
      if (frame < members_.size() &&
          !member.range.reaches(member.to_anchors[frame], members_[frame].range.radius())) {
        continue;
      }
      indices.push_back(i);
      pairs.push_back({points[i].position, member.range.anchor()});
    }
    const std::vector<Gap> gaps = any_.measure(pairs);
    if (picked && !gaps.empty()) member.range.narrow(std::ranges::min(gaps));
    std::size_t kept = 0;
    for (std::size_t i = 0; i < gaps.size(); ++i) {
      if (member.range.reaches(gaps[i])) indices[kept++] = indices[i];
    }
    indices.resize(kept);
    return indices;
  }

  [[nodiscard]] std::vector<std::uint32_t> by_panel(std::span<const std::uint32_t> rows,
                                                    std::size_t listed) const {
    std::vector<std::uint32_t> starts(listed / kPanel + 2);
    for (const std::uint32_t row : rows) ++starts[seen_[row] / kPanel + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::uint32_t> sorted(rows.size());
    for (const std::uint32_t row : rows) sorted[starts[seen_[row] / kPanel]++] = row;
    return sorted;
  }

  static TreeWork meet_at_once(Member& member, std::span<const Pick> picks, Standings& standings) {
    std::vector<std::uint32_t>& rows = member.without_tree;
    std::erase_if(rows, [&](std::uint32_t row) { return standings.gaps[row] == kNoGap; });
    if (rows.empty()) return {};
    member.multiplier->list_picks(picks);
    const std::uint64_t pairs = member.multiplier->catch_up(rows, {.meet_all = true}, standings);
    member.multiplier->forget_picks();
    for (const std::uint32_t row : rows) standings.seen[row] = 0;
    return {.pairs = pairs};
  }

  /// Where noise decides, all of a frame's candidates conflict. So a batch stays small enough for
  /// its conflicts to cost no more than the rest of a round.
  void fit_batch(std::size_t candidates, std::size_t conflicts) {
    const double room = static_cast<double>(seen_.size()) / static_cast<double>(8 * conflicts + 1);
    const auto fitting =
        static_cast<std::size_t>(static_cast<double>(candidates) * std::sqrt(room));
    sizes_.batch = std::clamp(fitting, kPanel, any_.work_sizes().batch);
  }

  CodedPoints points_;
  Multiplier& any_;                  // for what is the same in every frame
  std::vector<std::uint32_t> seen_;  // by position: how much of its own frame's list it has met
  WorkSizes sizes_;
  std::vector<Member> members_;
  std::size_t listed_ = 0;
  bool any_noisy_ = false;
};

}  // namespace

std::unique_ptr<Multiplier> join_frames(std::span<const Frame> frames,
                                        std::vector<std::unique_ptr<Multiplier>> multipliers) {
  return std::make_unique<FramedMultiplier>(frames, std::move(multipliers));
}

}  // namespace divgroup::cpu
