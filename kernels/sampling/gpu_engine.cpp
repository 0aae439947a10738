#include "kernels/sampling/gpu_engine.hpp"

#include <algorithm>
#include <cstring>
#include <optional>
#include <utility>

#include "kernels/runtime/blas.hpp"
#include "kernels/sampling/leaves.hpp"
#include "kernels/sampling/screener.hpp"
#include "kernels/sampling/settle.hpp"
#include "kernels/sampling/standings.hpp"

// The host's side of each step. It queues the kernels, and waits once, for the step's report.
namespace divgroup::gpu {
namespace {

constexpr unsigned kBlockRows = 256;

/// Up to this many panels, a screen keeps a bit for each pick. Early on most sets are flagged, and
/// that spares multiplying all their members again.
constexpr std::size_t kPanelsWithAllBits = 16;

/// The words of bits that a row needs at least: enough for those panels, or for a leaf's list.
constexpr std::size_t kWordsPerRow = kPanelsWithAllBits / 2 * kSets;

/// All that an order without a tree holds. A longer list of rows than `piece` takes several
/// screens.
struct OrderMemory {
  static constexpr std::size_t kBytesPerPieceRow = 8 * kWordsPerRow + 48;

  OrderMemory(Gpu& gpu, const Points& all, const OrderPlan& plan, ScreenKernel screen,
              std::size_t piece_rows, std::size_t budget)
      : batch(std::min<std::size_t>(kMaxBatch, all.size())),
        piece(piece_rows),
        most_conflicts(std::max(batch, piece)),
        points(gpu, all),
        standings(gpu, points.view(), plan.ranking, batch, most_conflicts),
        list(gpu, points.view(), std::min(plan.picks, all.size()), true),
        round(gpu, points.view(), batch, false),
        balls(gpu, piece),
        pairs(gpu, std::min<std::size_t>(piece, 1 << 16)),
        gaps(gpu, pairs.size()),
        screener(gpu, screen, points.view().code_stride,
                 std::max(2 * kWordsPerRow * piece, round_up(batch, 2 * kPanel) / 32),
                 std::min(budget / 2, product_tile_bytes(gpu))) {}

  std::size_t batch;
  std::size_t piece;
  std::size_t most_conflicts;
  DevicePoints points;
  DeviceStandings standings;
  PickPanels list;
  PickPanels round;  ///< The candidates, or the picks that meet the tree.
  DeviceArray<Ball> balls;
  DeviceArray<Pair> pairs;
  DeviceArray<Gap> gaps;
  Screener screener;
};

std::unique_ptr<OrderMemory> fit_order(Gpu& gpu, const Points& points, const OrderPlan& plan,
                                       const Tuning& tuning) {
  constexpr std::size_t kRowBytes = 2 * OrderMemory::kBytesPerPieceRow;
  const std::size_t most_rows =
      std::min<std::size_t>(tuning.tile != 0 ? tuning.tile : 1 << 18, points.own());
  const auto maker = [&](std::size_t budget) {
    return [&, budget] {
      // Whole blocks of either size.
      const std::size_t rows = std::clamp<std::size_t>(budget / kRowBytes, 1, most_rows);
      return std::make_unique<OrderMemory>(gpu, points, plan, tuning.screen,
                                           round_up(rows, rows > kBlockRows ? kBlockRows : kPanel),
                                           budget);
    };
  };
  return fit_to_memory(
      gpu, round_up(most_rows, kPanel) * kRowBytes,
      [&](std::size_t budget) { return gpu.in_one_block(maker(budget)); }, gpu.bytes_for(maker(0)));
}

/// The tree, and the lists of one piece of its leaves.
struct Tree {
  Tree(Gpu& gpu, std::size_t size, unsigned code_stride, std::size_t piece_rows, std::size_t batch)
      : rows(gpu, size),
        spokes(gpu, size),
        coded(gpu, divide_up(size, kPanel)),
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

/// What cutting a tree works in. Every part has more rows than a leaf.
struct Cuts {
  Cuts(Gpu& gpu, std::size_t size)
      : rows(gpu, size), parts(gpu, size / kPanel), ends(gpu, parts.size()), along(gpu, size) {}

  DeviceArray<std::uint32_t> rows;
  DeviceArray<Part> parts;
  DeviceArray<Pair> ends;
  DeviceArray<float> along;
};

class GpuEngine final : public OrderEngine {
 public:
  GpuEngine(Gpu& gpu, const Points& points, const OrderPlan& plan, const Tuning& tuning,
            ThreadTeam& team, const Pulse& pulse)
      : gpu_(gpu),
        team_(team),
        pulse_(pulse),
        finish_(plan.ranking.finish()),
        memory_(fit_order(gpu, points, plan, tuning)),
        points_(memory_->points.view()),
        standings_(memory_->standings),
        screener_(memory_->screener) {
    memory_->points.load(team, pulse);
    standings_.load(plan.ranking);
  }

  [[nodiscard]] WorkSizes work_sizes() const override { return gpu_work_sizes(memory_->batch); }

  void admit(Part guests) override { memory_->points.admit(guests, team_, pulse_); }
  void remove(std::span<const std::uint32_t> positions) override { standings_.remove(positions); }
  std::vector<EqualPoint> equal_points() override { return standings_.equal_points(); }

  std::vector<Gap> measure(std::span<const Pair> pairs) override {
    const DeviceArray<Pair>& there = memory_->pairs;
    std::vector<Gap> gaps(pairs.size());
    for (std::size_t first = 0; first < pairs.size(); first += there.size()) {
      const std::size_t count = std::min(there.size(), pairs.size() - first);
      gpu_.upload(pairs.subspan(first, count), there.data());
      measure_pairs(gpu_, points_, there.data(), count, memory_->gaps.data());
      gpu_.download(memory_->gaps.data(), std::span(gaps).subspan(first, count));
    }
    return gaps;
  }

  /// Picks of like length lie side by side, so that the one test of a set is nearly as tight as
  /// their own.
  void list_picks(std::span<const Pick> picks) override {
    const std::size_t kept = listed_ % kPanel;
    standings_.sort_into(memory_->list.view().picks + listed_ - kept, kept, picks);
    memory_->list.encode(listed_ / kPanel, kept + picks.size(), true);
    listed_ += picks.size();
  }

  void forget_picks() override {
    listed_ = 0;
    standings_.forget_picks();
  }

  Woken wake(const WakeRequest& request) override {
    const HorizonSample sample(points_.size, request.rows);
    asked_ = request.candidates;
    for (std::size_t room = sample.most_ahead();;) {
      room = std::min(room, points_.size);
      standings_.wake(sample);
      meet_list(room);
      candidate_rows_ = standings_.choose(room, asked_, memory_->round.view().picks);
      if (request.conflicts) {
        memory_->round.encode(0, asked_, false);
        find_conflicts(0, asked_);
      }
      const std::size_t expected = request.conflicts ? conflicts_to_expect(conflict_count_) : 0;
      const StepReport report = finish_step(asked_, std::min(expected, memory_->most_conflicts));
      if (report.woken > room) {
        room = 2 * std::size_t{report.woken};
        continue;
      }
      conflict_count_ = report.status.count;
      Woken woken = {
          {.cutoff = report.cutoff}, report.found, report.stale > 0, report.horizon == finish_};
      woken.candidates.standings.reserve(report.candidates);
      woken.candidates.owners.reserve(report.candidates);
      for (const auto& [gap, position, owner] : std::span(candidates_).first(report.candidates)) {
        woken.candidates.standings.push_back({gap, position});
        woken.candidates.owners.push_back(owner);
      }
      return woken;
    }
  }

  std::vector<Conflict> conflicts(std::span<const Standing> candidates) override {
    const Conflict* there = standings_.conflicts(asked_);
    if (conflict_count_ <= memory_->most_conflicts) {
      const std::size_t have = std::min(conflicts_.size(), conflict_count_);
      conflicts_.resize(conflict_count_);
      gpu_.download(there + have, std::span(conflicts_).subspan(have));
      return conflicts_;
    }
    std::vector<Conflict> all;
    for (std::size_t first = 0, step = divide_up(candidates.size(), 2);
         first < candidates.size();) {
      const std::size_t end = std::min(candidates.size(), first + step);
      find_conflicts(first, end);
      const std::size_t count = finish_step().status.count;
      if (count > memory_->most_conflicts) {
        step = divide_up(step, 2);  // one row's always fit
        continue;
      }
      all.resize(all.size() + count);
      gpu_.download(there, std::span(all).last(count));
      first = end;
    }
    return all;
  }

  void catch_up(Gap needed) override {
    standings_.wake_beyond(needed);
    meet_list(points_.size);
  }

  std::vector<Gap> exact_gaps(std::span<const std::uint32_t> rows) override {
    standings_.wake_these(rows);
    meet_list(rows.size());
    return standings_.woken_gaps(rows.size());
  }

  std::vector<std::uint32_t> rows_beyond(Gap needed) override {
    standings_.wake_beyond(needed);
    return gpu_.fetch(standings_.woken(), finish_step().woken);
  }

  void project(std::span<const std::uint32_t> rows, std::span<const Part> parts,
               std::span<float> along) override {
    pulse_();
    if (!cuts_) cuts_ = gpu_.in_one_block([&] { return Cuts(gpu_, points_.size); });
    gpu_.upload(rows, cuts_->rows.data());
    gpu_.upload(parts, cuts_->parts.data());
    gpu_.clear(cuts_->along.data(), rows.size());  // the rows of no part
    project_parts(gpu_, points_, cuts_->rows.data(), rows.size(), cuts_->parts.data(), parts.size(),
                  cuts_->ends.data(), cuts_->along.data());
    gpu_.download(cuts_->along.data(), along);
  }

  std::vector<std::vector<std::uint32_t>> divide_for_trees(
      std::vector<std::uint32_t> rows) override {
    std::vector<std::vector<std::uint32_t>> one_set;
    one_set.push_back(std::move(rows));
    return one_set;
  }

  void build_tree(const TreeShape& shape) override {
    cuts_.reset();
    tree_.reset();
    if (shape.rows.empty()) return;
    tree_ = gpu_.in_one_block([&] {
      return Tree(gpu_, shape.rows.size(), points_.code_stride, memory_->piece, memory_->batch);
    });
    gpu_.upload<std::uint32_t>(shape.rows, tree_->rows.data());
    centre_leaves(gpu_, points_, tree_->leaves(0, shape.rows.size(), points_.code_stride));
  }

  /// It reports no waste: the holes that picks leave never cost as much as a new tree.
  std::uint64_t meet_in_tree(std::span<const Pick> picks) override {
    memory_->round.write(0, picks, true);
    const std::size_t panels = divide_up(picks.size(), kPanel);
    for (std::size_t first = 0; tree_ && first < tree_->rows.size(); first += memory_->piece) {
      pulse_();
      const LeavesView leaves = tree_->leaves(first, memory_->piece, points_.code_stride);
      write_balls(gpu_, points_, leaves.rows, leaves.row_count, memory_->balls.data());
      fit_leaves(gpu_, leaves, memory_->balls.data(), tree_->leaf_balls.data());

      ScreenJob of_leaves = job_for(nullptr, leaves.size(), memory_->round, 0, panels);
      of_leaves.row_codes = leaves.codes;
      of_leaves.row_balls = tree_->leaf_balls.data();
      of_leaves.bits_per_set = kSetSize;
      gpu_.clear(tree_->list_sizes.data(), leaves.size());
      list_leaf_picks(gpu_, screener_.run(of_leaves), tree_->lists.data(),
                      tree_->list_sizes.data());

      ScreenJob of_rows = job_for(leaves.rows, leaves.row_count, memory_->round, 0, panels);
      of_rows.lists = tree_->lists.data();
      of_rows.list_sizes = tree_->list_sizes.data();
      settle(gpu_, points_, screener_.run(of_rows));
    }
    return 0;
  }

  std::vector<std::uint32_t> owners() override {
    finish_step();
    return gpu_.fetch(points_.owners, points_.size);
  }

  [[nodiscard]] std::uint64_t multiplied() const override { return in_list_ + in_tree_; }

 private:
  [[nodiscard]] ScreenJob job_for(const std::uint32_t* rows, std::size_t count,
                                  const PickPanels& picks, std::size_t begin,
                                  std::size_t end) const {
    return {.row_codes = points_.codes,
            .code_stride = points_.code_stride,
            .rows = rows,
            .row_balls = memory_->balls.data(),
            .row_count = static_cast<unsigned>(count),
            .block_rows = kPanel,
            .picks = picks.view(),
            .begin = static_cast<unsigned>(begin),
            .end = static_cast<unsigned>(end)};
  }

  /// Screens the job's rows as they stand now.
  ScreenJob screen(const ScreenJob& job, LiveRows live) {
    write_balls(gpu_, points_, job.rows, job.row_count, memory_->balls.data(), live);
    return screener_.run(job);
  }

  /// Has the woken rows meet the list, to its end: stopping one would not shorten its block. Each
  /// pass makes the picks met four times as many, so that few pass a stale ball. A block that has
  /// not begun by the end of a pass leaves it at once.
  void meet_list(std::size_t room) {
    if (listed_ == 0) return;
    const unsigned block_rows = std::min(room, memory_->piece) > kBlockRows ? kBlockRows : kPanel;
    const std::uint32_t* rows = standings_.line_up(room, listed_, block_rows);
    const std::size_t panels = divide_up(listed_, kPanel);
    for (std::size_t first = 0; first < room; first += memory_->piece) {
      pulse_();
      const std::size_t count = std::min(memory_->piece, room - first);
      const std::size_t longest = screener_.most_words() / kSets / count * 32;
      for (std::size_t begin = 0, end = 0; begin < panels; begin = end) {
        end = std::min({panels, std::max<std::size_t>(1, 4 * begin), begin + longest});
        ScreenJob job = job_for(rows + first, count, memory_->list, begin, end);
        job.block_rows = block_rows;
        job.first_panels = standings_.first_panels() + first / block_rows;
        job.bits_per_set = end - begin <= kPanelsWithAllBits ? kSetSize : 1;
        settle(gpu_, points_, screen(job, {&standings_.report()->stale, first}));
      }
    }
  }

  /// Lists the conflicts in which these candidates have the greater gap.
  void find_conflicts(std::size_t first, std::size_t end) {
    ScreenJob job = job_for(nullptr, 0, memory_->round, 0, divide_up(asked_, kPanel));
    job.bits_per_set = kSetSize;
    const std::size_t piece =
        std::min(memory_->piece, screener_.most_words() / kSets / job.words());
    for (; first < end; first += piece) {
      job.rows = candidate_rows_ + first;
      job.row_count = static_cast<unsigned>(std::min(piece, end - first));
      list_conflicts(gpu_, points_, screen(job, {&standings_.report()->candidates, first}),
                     static_cast<unsigned>(first), standings_.conflicts(asked_),
                     memory_->most_conflicts);
    }
  }

  /// Waits, and reads the report with so many candidates and conflicts, in one copy. Throws
  /// WrongProduct if a check of any screen since the last report has failed.
  StepReport finish_step(std::size_t candidates = 0, std::size_t conflicts = 0) {
    standings_.collect(screener_.status());
    bytes_.resize(sizeof(StepReport) + candidates * sizeof(Candidate) +
                  conflicts * sizeof(Conflict));
    gpu_.download(reinterpret_cast<const std::byte*>(standings_.report()), std::span(bytes_));
    auto read = [from = bytes_.data()](auto* to, std::size_t count) mutable {
      if (count > 0) std::memcpy(to, from, count * sizeof *to);
      from += count * sizeof *to;
    };
    StepReport report;
    candidates_.resize(candidates);
    conflicts_.resize(conflicts);
    read(&report, 1);
    read(candidates_.data(), candidates);
    read(conflicts_.data(), conflicts);
    check_screens(report.status);
    in_list_ = report.multiplied;
    in_tree_ += kPanel * report.status.listed;
    return report;
  }

  Gpu& gpu_;
  ThreadTeam& team_;
  const Pulse& pulse_;
  Place finish_;
  std::unique_ptr<OrderMemory> memory_;
  const PointsView& points_;
  DeviceStandings& standings_;
  Screener& screener_;
  std::optional<Cuts> cuts_;
  std::optional<Tree> tree_;
  std::size_t listed_ = 0;
  std::uint64_t in_list_ = 0;  // pairs multiplied
  std::uint64_t in_tree_ = 0;

  // Of the last wake().
  std::size_t asked_ = 0;
  const std::uint32_t* candidate_rows_ = nullptr;
  std::size_t conflict_count_ = 0;
  std::vector<std::byte> bytes_;
  std::vector<Candidate> candidates_;
  std::vector<Conflict> conflicts_;
};

}  // namespace

std::unique_ptr<OrderEngine> make_engine(Gpu& gpu, const Points& points, const OrderPlan& plan,
                                         const Tuning& tuning, ThreadTeam& team,
                                         const Pulse& pulse) {
  return std::make_unique<GpuEngine>(gpu, points, plan, tuning, team, pulse);
}

}  // namespace divgroup::gpu
