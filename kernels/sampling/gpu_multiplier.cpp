#include "kernels/sampling/gpu_multiplier.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "backend/list_layout.hpp"
#include "kernels/runtime/blas.hpp"
#include "kernels/sampling/leaves.hpp"
#include "kernels/sampling/screener.hpp"
#include "kernels/sampling/settle.hpp"

// The host's side of each step: it lists the tiles, queues the kernels and reads back the changes.
namespace divgroup::gpu {
namespace {

constexpr unsigned kBlockRows = 256;

/// Up to this many panels, a screen keeps a bit for each pick. Early on most sets are flagged, and
/// that spares multiplying all their members again.
constexpr std::size_t kPanelsWithAllBits = 16;

/// The words of bits that a row needs at least: enough for those panels, or for a leaf's list.
constexpr std::size_t kWordsPerRow = kPanelsWithAllBits / 2 * kSets;

/// What a step works in. Longer lists of rows go through it a piece at a time.
struct Workspace {
  static constexpr std::size_t kBytesPerRow = 8 * kWordsPerRow + 64;

  Workspace(Gpu& gpu, ScreenKernel screen, unsigned code_stride, std::size_t piece_rows,
            std::size_t batch, std::size_t budget)
      : rows(gpu, piece_rows),
        first_panels(gpu, divide_up(piece_rows, kPanel)),
        balls(gpu, piece_rows),
        changes(gpu, piece_rows),
        pairs(gpu, std::min<std::size_t>(piece_rows, 1 << 16)),
        gaps(gpu, pairs.size()),
        conflicts(gpu, std::max(batch, piece_rows)),
        screener(gpu, screen, code_stride,
                 std::max(2 * kWordsPerRow * piece_rows, round_up(batch, 2 * kPanel) / 32),
                 std::min(budget / 2, product_tile_bytes(gpu))) {}

  DeviceArray<std::uint32_t> rows;
  DeviceArray<std::uint32_t> first_panels;
  DeviceArray<Ball> balls;
  DeviceArray<Change> changes;
  DeviceArray<Pair> pairs;
  DeviceArray<Gap> gaps;
  DeviceArray<Conflict> conflicts;
  Screener screener;
};

/// The tree, and the lists of one piece of its leaves.
struct Tree {
  Tree(Gpu& gpu, std::span<const std::uint32_t> positions, unsigned code_stride,
       std::size_t piece_rows, std::size_t batch)
      : rows(gpu, positions),
        spokes(gpu, positions.size()),
        coded(gpu, divide_up(positions.size(), kPanel)),
        codes(gpu, coded.size() * code_stride),
        leaf_balls(gpu, std::min(piece_rows / kPanel, coded.size())),
        list_sizes(gpu, leaf_balls.size()),
        lists(gpu, leaf_balls.size() * round_up(batch, kPanel)) {}

  [[nodiscard]] LeavesView leaves(std::size_t first_row, std::size_t count,
                                  unsigned code_stride) const {
    return {rows.data() + first_row, std::min(count, rows.size() - first_row),
            spokes.data() + first_row, codes.data() + first_row / kPanel * code_stride,
            coded.data() + first_row / kPanel};
  }

  DeviceArray<std::uint32_t> rows;
  DeviceArray<float> spokes;
  DeviceArray<Coded> coded;
  DeviceArray<std::int8_t> codes;
  DeviceArray<Ball> leaf_balls;
  DeviceArray<std::uint32_t> list_sizes;
  DeviceArray<std::uint16_t> lists;
};

class GpuMultiplier final : public Multiplier {
 public:
  GpuMultiplier(Gpu& gpu, const Points& points, std::size_t most_picks, const Tuning& tuning,
                ThreadTeam& team, const Pulse& pulse)
      : gpu_(gpu),
        pulse_(pulse),
        batch_(std::min<std::size_t>(kMaxBatch, points.size())),
        device_points_(gpu, points, team, pulse),
        points_(device_points_.view()),
        coded_(device_points_.coded()),
        list_(gpu, points_, most_picks, true),
        round_(gpu, points_, batch_, false),
        work_(make_workspace(tuning)),
        cuts_(gpu) {}

  /// A tree is cut on the host, in which time the tensor cores meet very many picks. A list of any
  /// length streams well. A round costs the same few waits whatever its size.
  [[nodiscard]] WorkSizes work_sizes() const override {
    return {.batch = batch_, .list = SIZE_MAX, .tree_picks = 1 << 17, .least_batch = kMaxBatch};
  }

  std::vector<std::uint64_t> fingerprints() override { return device_points_.fingerprints(); }

  std::vector<Gap> measure(std::span<const Pair> pairs) override {
    std::vector<Gap> gaps(pairs.size());
    for (std::size_t first = 0; first < pairs.size(); first += work_.pairs.size()) {
      const std::size_t count = std::min(work_.pairs.size(), pairs.size() - first);
      gpu_.upload(pairs.subspan(first, count), work_.pairs.data());
      measure_pairs(gpu_, points_, work_.pairs.data(), count, work_.gaps.data());
      gpu_.download(work_.gaps.data(), std::span(gaps).subspan(first, count));
    }
    return gaps;
  }

  std::vector<Conflict> conflicts(std::span<const Standing> candidates) override {
    std::vector<Pick> picks;
    std::vector<std::uint32_t> positions;
    for (const Standing& candidate : candidates) {
      picks.push_back({candidate.position, kNone});
      positions.push_back(candidate.position);
    }
    round_.write(0, picks, false);
    ScreenJob job = job_for(work_.rows.data(), round_, 0, divide_up(picks.size(), kPanel));
    job.bits_per_set = kSetSize;
    std::size_t piece =
        std::min(work_.rows.size(), work_.screener.most_words() / kSets / job.words());
    std::vector<Conflict> conflicts;
    for (std::size_t first = 0; first < picks.size();) {
      const auto rows = std::span(positions).subspan(first, std::min(piece, picks.size() - first));
      gpu_.upload<std::uint32_t>(rows, work_.rows.data());
      job.block_rows = kPanel;  // many small blocks, as there are few rows
      list_conflicts(gpu_, points_, screen(job, rows.size()), static_cast<unsigned>(first),
                     work_.conflicts.data(), work_.conflicts.size());
      const std::size_t count = work_.screener.finish().count;
      if (count > work_.conflicts.size()) {
        piece = divide_up(rows.size(), 2);  // one row's always fit
        continue;
      }
      conflicts.resize(conflicts.size() + count);
      gpu_.download(work_.conflicts.data(), std::span(conflicts).last(count));
      first += rows.size();
    }
    return conflicts;
  }

  void list_picks(std::span<const Pick> picks) override {
    const ListLayout::Change change =
        layout_.add(picks, [&](std::uint32_t pick) { return coded_[pick]; });
    list_.write(change.first_panel, change.picks, true);
  }

  void forget_picks() override { layout_ = {}; }

  /// Every row goes to the end of the list: stopping one would not shorten its block.
  std::uint64_t catch_up(std::span<const std::uint32_t> rows, const Horizon& /*horizon*/,
                         Standings& standings) override {
    std::uint64_t pairs = 0;
    for (std::size_t first = 0; first < rows.size(); first += work_.rows.size()) {
      pulse_();
      const auto piece = rows.subspan(first, std::min(work_.rows.size(), rows.size() - first));
      const unsigned block_rows = piece.size() > kPanel ? kBlockRows : kPanel;
      std::vector<std::uint32_t> first_panels;
      for (std::size_t row = 0; row < piece.size(); row += block_rows) {
        first_panels.push_back(standings.seen[piece[row]] / kPanel);
        pairs += std::min<std::size_t>(block_rows, piece.size() - row) *
                 (layout_.size() - first_panels.back() * kPanel);
      }
      gpu_.upload(piece, work_.rows.data());
      gpu_.upload<std::uint32_t>(first_panels, work_.first_panels.data());
      meet_list(piece.size(), block_rows, first_panels);
      for (const std::uint32_t row : piece)
        standings.seen[row] = static_cast<std::uint32_t>(layout_.size());
      read_changes(work_.rows.data(), piece.size(), standings);
    }
    return pairs;
  }

  void project(std::span<const std::uint32_t> rows, std::span<const Part> parts,
               std::span<float> along) override {
    pulse_();
    cuts_.rows.assign(rows);
    cuts_.parts.assign(parts);
    cuts_.ends.reserve(parts.size());
    cuts_.along.reserve(rows.size());
    gpu_.clear(cuts_.along.data(), rows.size());  // the rows of no part
    project_parts(gpu_, points_, cuts_.rows.data(), rows.size(), cuts_.parts.data(), parts.size(),
                  cuts_.ends.data(), cuts_.along.data());
    gpu_.download(cuts_.along.data(), along);
  }

  void build_tree(const TreeShape& shape, const Standings& /*standings*/) override {
    tree_.emplace(gpu_, shape.rows, points_.code_stride, work_.rows.size(), batch_);
    if (shape.rows.empty()) return;
    centre_leaves(gpu_, points_, tree_->leaves(0, shape.rows.size(), points_.code_stride));
  }

  /// It reports no waste: the holes that picks leave never cost as much as a new tree.
  TreeWork meet_in_tree(std::span<const Pick> picks, Standings& standings) override {
    round_.write(0, picks, true);
    const std::size_t panels = divide_up(picks.size(), kPanel);
    TreeWork work;
    for (std::size_t first = 0; first < tree_->rows.size(); first += work_.rows.size()) {
      pulse_();
      const LeavesView leaves = tree_->leaves(first, work_.rows.size(), points_.code_stride);
      write_balls(gpu_, points_, leaves.rows, leaves.row_count, work_.balls.data());
      fit_leaves(gpu_, leaves, work_.balls.data(), tree_->leaf_balls.data());

      ScreenJob of_leaves = job_for(nullptr, round_, 0, panels);
      of_leaves.row_codes = leaves.codes;
      of_leaves.row_balls = tree_->leaf_balls.data();
      of_leaves.row_count = static_cast<unsigned>(leaves.size());
      of_leaves.bits_per_set = kSetSize;
      gpu_.clear(tree_->list_sizes.data(), leaves.size());
      list_leaf_picks(gpu_, work_.screener.run(of_leaves), tree_->lists.data(),
                      tree_->list_sizes.data());

      ScreenJob of_rows = job_for(leaves.rows, round_, 0, panels);
      of_rows.row_count = static_cast<unsigned>(leaves.row_count);
      of_rows.lists = tree_->lists.data();
      of_rows.list_sizes = tree_->list_sizes.data();
      settle(gpu_, points_, work_.screener.run(of_rows));
      work.pairs += kPanel * read_changes(leaves.rows, leaves.row_count, standings).listed;
    }
    return work;
  }

 private:
  struct Cuts {
    explicit Cuts(Gpu& gpu) : rows(gpu), parts(gpu), ends(gpu), along(gpu) {}
    DeviceArray<std::uint32_t> rows;
    DeviceArray<Part> parts;
    DeviceArray<Pair> ends;
    DeviceArray<float> along;
  };

  Workspace make_workspace(const Tuning& tuning) {
    const std::size_t most_rows =
        std::min<std::size_t>(tuning.tile != 0 ? tuning.tile : 1 << 18, points_.size);
    const std::size_t wanted = 2 * round_up(most_rows, kPanel) * Workspace::kBytesPerRow;
    return fit_to_memory(gpu_, wanted, [&](std::size_t budget) {
      const std::size_t rows =
          std::clamp<std::size_t>(budget / 2 / Workspace::kBytesPerRow, 1, most_rows);
      return Workspace(gpu_, tuning.screen, points_.code_stride, round_up(rows, kPanel), batch_,
                       budget);
    });
  }

  [[nodiscard]] ScreenJob job_for(const std::uint32_t* rows, const PickPanels& picks,
                                  std::size_t begin, std::size_t end) const {
    return {.row_codes = points_.codes,
            .code_stride = points_.code_stride,
            .rows = rows,
            .row_balls = work_.balls.data(),
            .block_rows = kPanel,
            .picks = picks.view(),
            .begin = static_cast<unsigned>(begin),
            .end = static_cast<unsigned>(end)};
  }

  /// Screens the job's first rows as they stand now.
  ScreenJob screen(ScreenJob job, std::size_t rows) {
    job.row_count = static_cast<unsigned>(rows);
    write_balls(gpu_, points_, job.rows, rows, work_.balls.data());
    return work_.screener.run(job);
  }

  /// In passes that each make the picks met four times as many, so that few pass a stale ball. A
  /// pass takes the blocks that have begun by its end.
  void meet_list(std::size_t rows, unsigned block_rows,
                 std::span<const std::uint32_t> first_panels) {
    const std::size_t panels = divide_up(layout_.size(), kPanel);
    const std::size_t longest = work_.screener.most_words() / kSets / rows * 32;
    for (std::size_t begin = first_panels.front(), end = 0; begin < panels; begin = end) {
      end = std::min({panels, std::max<std::size_t>(1, 4 * begin), begin + longest});
      ScreenJob job = job_for(work_.rows.data(), list_, begin, end);
      job.block_rows = block_rows;
      job.first_panels = work_.first_panels.data();
      job.bits_per_set = end - begin <= kPanelsWithAllBits ? kSetSize : 1;
      const std::size_t blocks = std::ranges::lower_bound(first_panels, end) - first_panels.begin();
      settle(gpu_, points_, screen(job, std::min(rows, blocks * block_rows)));
    }
  }

  Status read_changes(const std::uint32_t* rows, std::size_t count, Standings& standings) {
    list_changes(gpu_, points_, rows, count, work_.changes.data(), work_.screener.status());
    const Status status = work_.screener.finish();
    for (const Change& change : gpu_.fetch(work_.changes.data(), status.count)) {
      standings.offer(change.position, change.gap, change.owner);
    }
    return status;
  }

  Gpu& gpu_;
  const Pulse& pulse_;
  std::size_t batch_;
  DevicePoints device_points_;
  const PointsView& points_;
  std::vector<Coded> coded_;
  ListLayout layout_;
  PickPanels list_;
  PickPanels round_;  // a batch's candidates, or the picks that meet the tree
  Workspace work_;    // sized to the memory that those above leave
  Cuts cuts_;
  std::optional<Tree> tree_;
};

}  // namespace

std::unique_ptr<Multiplier> make_multiplier(Gpu& gpu, const Points& points, std::size_t most_picks,
                                            const Tuning& tuning, ThreadTeam& team,
                                            const Pulse& pulse) {
  return std::make_unique<GpuMultiplier>(gpu, points, most_picks, tuning, team, pulse);
}

}  // namespace divgroup::gpu
