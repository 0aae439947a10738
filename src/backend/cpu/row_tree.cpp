#include "backend/cpu/row_tree.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace divgroup::cpu {
namespace {

constexpr float kNoRadius = -INFINITY;

/// Finds a centre for some rows, and how far each row's codes are from it.
class Hub {
 public:
  explicit Hub(const CodedPoints& points)
      : points_(points), table_(points.table()), values_(points.float_row()) {}

  /// Codes the centre into a row of `centres`. The result is valid until the next call. Starting
  /// from the mean, each step moves the centre toward the far rows, and so shrinks the ball.
  std::span<const float> fit(std::span<const std::uint32_t> rows, CodeTable& centres,
                             std::size_t index) {
    constexpr int kSteps = 2;
    shares_.assign(rows.size(), 1);
    spokes_.resize(rows.size());
    for (int step = 0;; ++step) {
      place(rows, centres, index);
      if (step == kSteps) return spokes_;
      const float per_length = 1 / (std::ranges::max(spokes_) + 1);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const float far = (spokes_[i] + 1) * per_length;
        shares_[i] *= far * far + 0x1p-10F;
      }
    }
  }

 private:
  void place(std::span<const std::uint32_t> rows, CodeTable& centres, std::size_t index) {
    const OrderLoops& loops = points_.loops();
    const float per_share = 1 / std::reduce(shares_.begin(), shares_.end());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      spokes_[i] = table_.coded[rows[i]].scale * shares_[i] * per_share;
    }
    loops.blend(table_.rows(rows), spokes_.data(), values_.data());
    const Rounded rounded =
        loops.encode(values_.data(), points_.stride(), kLeastScale, centres.codes(index));
    const Coded centre = centres.coded[index] = exactly(rounded.scale, rounded.codes_squared);

    // encode() left the codes in values_. Their products are whole numbers, and so exact until a
    // sum passes 2^24, which takes 1,041 dimensions. Past that, each addition may round.
    loops.project(table_.rows(rows), values_.data(), spokes_.data());
    const float widen =
        points_.stride() > 1040 ? 0x1p-23F * static_cast<float>(points_.stride()) : 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      Coded row = table_.coded[rows[i]];
      row.squared += widen * (row.squared + centre.squared);
      spokes_[i] = codes_apart(spokes_[i], row, centre);
    }
  }

  const CodedPoints& points_;
  const CodeTable& table_;
  LargeVector<float> values_;
  std::vector<float> shares_;
  std::vector<float> spokes_;
};

Ball ball_around(const Coded& centre, float radius) {
  return radius == kNoRadius ? Ball() : ball_of(centre, radius);
}

}  // namespace

RowTree::RowTree(const CodedPoints& points, const TreeShape& shape, const Standings& standings,
                 ThreadTeam& team, const Pulse& pulse)
    : points_(points),
      team_(team),
      pulse_(pulse),
      positions_(shape.rows),
      branches_(shape.branches),
      rows_(points),
      leaf_balls_(points),
      branch_balls_(points),
      spokes_(round_up(positions_.size(), kPanel), {kNoRadius, kNoRadius}),
      leaves_(spokes_.size() / kPanel),
      scratch_(team.size()) {
  rows_.resize(leaves_.size());
  leaf_balls_.resize(branches_.size());
  branch_balls_.resize(divide_up(branches_.size(), kPanel));
  CodeTable centres(branches_.size(), points.stride());
  team.run(branches_.size(), [&](std::size_t branch, unsigned thread) {
    if (thread == 0) pulse();
    grow_branch(branch, standings, centres);
  });
  branch_centres_.assign(centres.coded.begin(), centres.coded.end());
  const std::vector<std::uint32_t> all = first_indices(branches_.size());
  for (std::size_t first = 0; first < all.size(); first += kPanel) {
    branch_balls_.pack(first / kPanel, centres.rows(std::span(all).subspan(
                                           first, std::min(kPanel, all.size() - first))));
  }
  for (const std::uint32_t branch : all) fit_branch(branch);
}

void RowTree::grow_branch(std::size_t branch, const Standings& standings,
                          CodeTable& branch_centres) {
  const Part part = branches_[branch];
  const std::size_t first_leaf = part.begin / kPanel;
  const std::size_t leaves = divide_up(part.size(), kPanel);
  Hub hub(points_);
  CodeTable centres(leaves, points_.stride());
  for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
    const std::size_t first = part.begin + leaf * kPanel;
    const auto rows = std::span(positions_).subspan(first, std::min(kPanel, part.end - first));
    rows_.pack(first_leaf + leaf, points_.table().rows(rows));
    const std::span<const float> spokes = hub.fit(rows, centres, leaf);
    leaves_[first_leaf + leaf].centre = centres.coded[leaf];
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows_.set_ball(first + i, points_.ball(rows[i], standings.gaps[rows[i]]));
      spokes_[first + i].to_leaf = spokes[i];
    }
  }
  const std::span<const float> spokes =
      hub.fit(std::span(positions_).subspan(part.begin, part.size()), branch_centres, branch);
  for (std::size_t i = 0; i < part.size(); ++i) spokes_[part.begin + i].to_branch = spokes[i];

  leaf_balls_.pack(branch, centres.rows(first_indices(leaves)));
  for (std::size_t leaf = 0; leaf < leaves; ++leaf) fit_leaf(branch, first_leaf + leaf);
}

/// A ball holds a row's ball if its radius is the spoke and that ball's radius together. ball_of()
/// allows for the rounding of that sum.
void RowTree::fit_leaf(std::size_t branch, std::size_t leaf) {
  const float* radii = rows_[leaf].balls->radii;
  float radius = kNoRadius;
  float branch_radius = kNoRadius;
  for (std::size_t lane = 0; lane < kPanel; ++lane) {
    const Spokes spokes = spokes_[leaf * kPanel + lane];
    radius = std::max(radius, spokes.to_leaf + radii[lane]);
    branch_radius = std::max(branch_radius, spokes.to_branch + radii[lane]);
  }
  leaves_[leaf].branch_radius = branch_radius;
  leaf_balls_.set_ball(branch * kPanel + leaf - branches_[branch].begin / kPanel,
                       ball_around(leaves_[leaf].centre, radius));
}

void RowTree::fit_branch(std::size_t branch) {
  float radius = kNoRadius;
  for (std::size_t slot = branches_[branch].begin; slot < branches_[branch].end; slot += kPanel) {
    radius = std::max(radius, leaves_[slot / kPanel].branch_radius);
  }
  branch_balls_.set_ball(branch, ball_around(branch_centres_[branch], radius));
}

TreeWork RowTree::meet(std::span<const Pick> picks, Standings& standings) {
  // The picks' codes are read again and again, so they are gathered first.
  CodeTable gathered(picks.size(), points_.stride());
  LargeVector<Item> items(picks.size());
  const std::vector<std::uint32_t> all = first_indices(picks.size());
  LargeVector<std::uint64_t> touched(branch_balls_.size() * picks.size());
  team_.run_ranges(picks.size(), 3 * kPanel, [&](std::size_t begin, std::size_t end, unsigned) {
    EncodingRoom room = points_.encoding_room();
    for (std::size_t i = begin; i < end; ++i) {
      points_.fetch(picks[i].position, room, gathered, i);
      items[i] = {gathered.codes(i), ball_of(gathered.coded[i], 0), picks[i].position};
    }
    for (std::size_t panel = 0; panel < branch_balls_.size(); ++panel) {
      points_.loops().touch_each(branch_balls_[panel], {items.data(), &all[begin], end - begin},
                                 &touched[panel * picks.size() + begin]);
    }
  });

  std::vector<TreeWork> work(branches_.size());
  team_.run(branches_.size(), [&](std::size_t branch, unsigned thread) {
    if (thread == 0) pulse_();
    LargeVector<std::uint32_t> list(picks.size());
    std::size_t size = 0;
    const std::uint64_t* lanes = &touched[branch / kPanel * picks.size()];
    for (std::uint32_t i = 0; i < picks.size(); ++i) {
      list[size] = i;
      size += lanes[i] >> branch % kPanel & 1;
    }
    if (size == 0) return;
    work[branch] =
        meet_branch(branch, {items.data(), list.data(), size}, picks, standings, scratch_[thread]);
    fit_branch(branch);
  });
  TreeWork total;
  for (const TreeWork& part : work) total = {total.pairs + part.pairs, total.wasted + part.wasted};
  return total;
}

TreeWork RowTree::meet_branch(std::size_t branch, const ItemList& list, std::span<const Pick> picks,
                              Standings& standings, Scratch& scratch) {
  const OrderLoops& loops = points_.loops();
  const std::size_t room = list.size | 16;  // not a power of two, for the cache's sake
  scratch.lanes.resize(std::max(scratch.lanes.size(), list.size));
  scratch.lists.resize(std::max(scratch.lists.size(), kPanel * room));
  std::uint64_t* lanes = scratch.lanes.data();
  std::uint32_t* lists = scratch.lists.data();
  std::array<std::size_t, kPanel> sizes = {};
  loops.touch_each(leaf_balls_[branch], list, lanes);
  for (std::size_t i = 0; i < list.size; ++i) {
    const std::uint32_t index = list.indices[i];
    for_each_lane(lanes[i],
                  [&](std::uint32_t leaf) { lists[leaf * room + sizes[leaf]++] = index; });
  }

  TreeWork work;
  std::vector<Pair>& hits = scratch.hits;
  const std::size_t first_leaf = branches_[branch].begin / kPanel;
  std::uint64_t changed = 0;
  const auto settle = [&] {
    scratch.pairs.clear();
    for (const auto [slot, index] : hits) {
      const std::uint32_t position = positions_[slot];
      scratch.pairs.push_back({position, picks[index].position});
      __builtin_prefetch(&standings.gaps[position], 1, 2);
      __builtin_prefetch(&standings.owners[position], 1, 2);
      __builtin_prefetch(&points_.table().coded[position], 0, 2);
    }
    scratch.gaps.resize(hits.size());
    points_.measure(scratch.pairs, scratch.gaps.data());
    for (std::size_t i = 0; i < hits.size(); ++i) {
      const auto [slot, index] = hits[i];
      const std::uint32_t position = positions_[slot];
      if (standings.gaps[position] == kNoGap) {  // a pick touches itself, and leaves the tree here
        if (spokes_[slot].to_leaf != kNoRadius) ++leaves_[slot / kPanel].picked;
        spokes_[slot] = {kNoRadius, kNoRadius};
        rows_.set_ball(slot, {});
      } else if (standings.offer(position, scratch.gaps[i], picks[index].rank)) {
        rows_.set_ball(slot, points_.ball(position, scratch.gaps[i]));
      } else {
        continue;
      }
      changed |= std::uint64_t{1} << (slot / kPanel - first_leaf);
    }
    hits.clear();
  };
  for (std::size_t lane = 0; lane < kPanel; ++lane) {
    if (sizes[lane] == 0) continue;
    const std::size_t leaf = first_leaf + lane;
    const std::uint32_t* indices = lists + lane * room;
    std::size_t next = lane + 1;
    while (next < kPanel && sizes[next] == 0) ++next;
    loops.touch_each(rows_.before(leaf, next < kPanel ? first_leaf + next : SIZE_MAX),
                     {list.items, indices, sizes[lane]}, lanes);
    for (std::size_t i = 0; i < sizes[lane]; ++i) {
      for_each_lane(lanes[i], [&](std::uint32_t row) {
        hits.push_back({static_cast<std::uint32_t>(leaf * kPanel + row), indices[i]});
      });
    }
    work.pairs += sizes[lane] * kPanel;
    work.wasted += sizes[lane] * leaves_[leaf].picked;
    if (hits.size() > 256) settle();
  }
  settle();
  for_each_lane(changed, [&](std::uint32_t lane) { fit_leaf(branch, first_leaf + lane); });
  return work;
}

namespace {

/// Approaches the principal direction of a sample of the rows by power iteration.
void find_axis(const CodedPoints& points, std::span<const std::uint32_t> rows, float* axis) {
  constexpr int kSteps = 3;
  const std::size_t size = std::min(rows.size(), std::clamp<std::size_t>(rows.size() / 4, 48, 256));
  std::vector<std::uint32_t> sample(size);
  std::vector<float> scales(size);
  std::vector<float> weights(size);
  for (std::size_t i = 0; i < size; ++i) {
    sample[i] = rows[i * rows.size() / size];
    scales[i] = points.table().coded[sample[i]].scale;
    weights[i] = static_cast<float>(i * 0x9e3779b9U % 65521);  // any uneven start
  }
  const CodeRows codes = points.table().rows(sample);
  for (int step = 0;; ++step) {
    const float mean = std::reduce(weights.begin(), weights.end()) / static_cast<float>(size);
    float peak = 0x1p-60F;
    for (std::size_t i = 0; i < size; ++i) {
      weights[i] = (weights[i] - mean) * scales[i];
      peak = std::max(peak, std::abs(weights[i]));
    }
    for (float& weight : weights) weight /= peak;
    points.loops().blend(codes, weights.data(), axis);
    if (step == kSteps) return;
    points.loops().project(codes, axis, weights.data());
    for (std::size_t i = 0; i < size; ++i) weights[i] *= scales[i];
  }
}

}  // namespace

void project_parts(const CodedPoints& points, std::span<const std::uint32_t> rows,
                   std::span<const Part> parts, std::span<float> along, ThreadTeam& team,
                   const Pulse& pulse) {
  // A long part is shared out in pieces, each of which finds the same axis.
  constexpr std::uint32_t kLongestPiece = 1 << 14;
  std::vector<std::pair<Part, Part>> pieces;
  for (const Part& part : parts) {
    for (std::uint32_t begin = part.begin; begin < part.end; begin += kLongestPiece) {
      pieces.emplace_back(part, Part{begin, std::min(part.end, begin + kLongestPiece)});
    }
  }
  team.run_ranges(
      pieces.size(), 1 + pieces.size() / 256, [&](auto begin, auto end, unsigned thread) {
        if (thread == 0) pulse();
        LargeVector<float> axis = points.float_row();
        for (const auto& [part, piece] : std::span(pieces).subspan(begin, end - begin)) {
          find_axis(points, rows.subspan(part.begin, part.size()), axis.data());
          points.loops().project(points.table().rows(rows.subspan(piece.begin, piece.size())),
                                 axis.data(), &along[piece.begin]);
          for (std::size_t i = piece.begin; i < piece.end; ++i) {
            along[i] *= points.table().coded[rows[i]].scale;
          }
        }
      });
}

}  // namespace divgroup::cpu
