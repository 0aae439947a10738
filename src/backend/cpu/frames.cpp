#include "backend/cpu/frames.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>
#include <utility>

#include "support/random.hpp"

namespace divgroup::cpu {
namespace {

/// Measuring a pair costs as much as multiplying 30. So measuring all the pairs within clumps of
/// less than this share of the rows adds under a quarter to multiplying all the rows.
constexpr std::size_t kClumpsInAll = 128;
constexpr std::size_t kLeastClump = 2 * kPanel;

constexpr std::size_t kClumpSample = 512;
constexpr std::size_t kLeastSampled = 4;  // of a clump's rows
constexpr int kDeepestFrame = 4;

/// Finds the clumps among a frame's rows.
class ClumpFinder {
 public:
  ClumpFinder(const Frame& frame, ThreadTeam& team)
      : points_(frame.points),
        table_(points_.table()),
        rows_(frame.rows),
        team_(team),
        least_rows_(std::max(kLeastClump, table_.coded.size() / kClumpsInAll)),
        errors_(std::clamp(std::sqrt(static_cast<float>(points_.stride())), 4.0F, 32.0F)),
        least_blur_(std::max(points_.noisy() ? 0 : 4 * std::sqrt(points_.noise()),
                             points_.outermost() ? 0x1p10F * errors_ : 0)) {}

  /// Each row joins the first leader that is near it.
  [[nodiscard]] std::vector<std::vector<std::uint32_t>> clumps() const {
    const std::vector<std::uint32_t> leaders = find_leaders();
    if (leaders.empty()) return {};
    const LargeVector<std::uint64_t> near = touching(leaders, rows_, 1.5F);
    std::vector<std::vector<std::uint32_t>> clumps(leaders.size());
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (near[i] != 0) clumps[std::countr_zero(near[i])].push_back(rows_[i]);
    }
    std::erase_if(clumps, [&](const auto& clump) { return clump.size() < least_rows_; });
    return clumps;
  }

 private:
  /// Rows are near if these balls touch. In more dimensions distances are more alike, so it takes
  /// more errors to tell them apart. A new centre must be several times as near as the old one.
  [[nodiscard]] Ball blur(std::uint32_t row, float widen) const {
    const Coded& coded = table_.coded[row];
    const float codes = std::min(errors_ * coded.error, 0.2F * std::sqrt(coded.squared));
    return ball_of(coded, widen * std::max(codes, least_blur_));
  }

  /// For each of the rows, a bit for each of at most kPanel others that is near it.
  [[nodiscard]] LargeVector<std::uint64_t> touching(std::span<const std::uint32_t> others,
                                                    std::span<const std::uint32_t> rows,
                                                    float widen) const {
    BallPanels panel(points_);
    panel.resize(1);
    panel.pack(0, table_.rows(others));
    for (std::size_t i = 0; i < others.size(); ++i) panel.set_ball(i, blur(others[i], widen));
    const std::vector<std::uint32_t> all = first_indices(kClumpSample);
    LargeVector<std::uint64_t> lanes(rows.size());
    team_.run_ranges(rows.size(), all.size(), [&](std::size_t begin, std::size_t end, unsigned) {
      std::vector<Item> items;
      items.reserve(end - begin);
      for (const std::uint32_t row : rows.subspan(begin, end - begin)) {
        items.push_back({table_.codes(row), blur(row, widen), row});
      }
      points_.loops().touch_each(panel[0], {items.data(), all.data(), items.size()}, &lanes[begin]);
    });
    return lanes;
  }

  /// How many of some near rows pass the filter for one of them, on average, once it has met the
  /// nearest. Few do where the rows spread in few dimensions. Copies do not count, as the rounds
  /// leave them out.
  [[nodiscard]] std::size_t passing(std::span<const std::uint32_t> members) const {
    const auto probes = members.first(std::min<std::size_t>(members.size(), 8));
    std::size_t passed = 0;
    std::vector<float> reaches;
    for (const std::uint32_t row : probes) {
      const Gap own = points_.gap(row, row);
      reaches.clear();
      for (const std::uint32_t other : members) {
        const Gap gap = points_.gap(row, other);
        if (gap != own) reaches.push_back(reach_of(gap, points_.noise()));
      }
      if (reaches.empty()) continue;
      const float limit = std::ranges::min(reaches) + 2 * table_.coded[row].error + least_blur_;
      passed += std::ranges::count_if(reaches, [&](float reach) { return reach <= limit; });
    }
    return passed / probes.size();
  }

  /// At most kPanel rows of a sample, each of which is near enough others to stand for a clump.
  [[nodiscard]] std::vector<std::uint32_t> find_leaders() const {
    if (rows_.size() < 2 * least_rows_) return {};
    const std::size_t step = std::max<std::size_t>(8, divide_up(rows_.size(), kClumpSample));
    std::vector<std::uint32_t> sample;
    Random random(0);
    for (std::size_t first = 0; first + step <= rows_.size(); first += step) {
      sample.push_back(rows_[first + random.below(step)]);
    }
    std::vector<std::vector<std::uint32_t>> near(sample.size());
    for (std::uint32_t first = 0; first < sample.size(); first += kPanel) {
      const auto lanes = touching(
          std::span(sample).subspan(first, std::min(kPanel, sample.size() - first)), sample, 1);
      for (std::size_t i = 0; i < sample.size(); ++i) {
        for_each_lane(lanes[i], [&](std::uint32_t lane) { near[i].push_back(first + lane); });
      }
    }

    const std::size_t least = std::max(kLeastSampled, least_rows_ / step);
    std::vector<std::uint32_t> order = first_indices(sample.size());
    std::ranges::stable_sort(order, std::greater(), [&](auto i) { return near[i].size(); });
    std::vector<bool> taken(sample.size());
    std::vector<std::uint32_t> leaders;
    for (const std::uint32_t i : order) {
      if (near[i].size() < least || leaders.size() == kPanel) break;
      if (taken[i]) continue;
      std::vector<std::uint32_t> members;
      for (const std::uint32_t other : near[i]) {
        if (!taken[other]) members.push_back(sample[other]);
        taken[other] = true;
      }
      if (members.size() >= least && passing(members) + 1 >= least) leaders.push_back(sample[i]);
    }
    return leaders;
  }

  const CodedPoints& points_;
  const CodeTable& table_;
  std::span<const std::uint32_t> rows_;
  ThreadTeam& team_;
  std::size_t least_rows_;
  float errors_;
  float least_blur_;  // from cosine's noise, and from the rounding in coded_from()
};

}  // namespace

std::vector<Frame> find_frames(CodedPoints all, ThreadTeam& team, const Pulse& pulse) {
  std::vector<Frame> frames;
  const std::size_t size = all.table().coded.size();
  frames.push_back({std::move(all), first_indices(size)});
  std::size_t outer = 0;
  for (int depth = 0; depth < kDeepestFrame; ++depth) {
    for (const std::size_t end = frames.size(); outer < end; ++outer) {
      auto clumps = ClumpFinder(frames[outer], team).clumps();
      clumps.resize(std::min(clumps.size(), CodedPoints::kMostFrames - frames.size()));
      if (clumps.empty()) continue;
      for (std::vector<std::uint32_t>& rows : clumps) {
        CodedPoints points(frames[outer].points, rows, team, pulse);
        frames.push_back({std::move(points), std::move(rows)});
      }
      Frame& frame = frames[outer];
      std::erase_if(frame.rows, [&](std::uint32_t row) { return !frame.points.holds(row); });
    }
  }
  return frames;
}

}  // namespace divgroup::cpu
