#include "backend/cpu/neighbour_finder.hpp"

#include <malloc.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>
#include <vector>

#include "backend/order_engine.hpp"
#include "support/large_vector.hpp"
#include "support/prefetch.hpp"
#include "support/rounding.hpp"

namespace divgroup::cpu {
namespace {

/// A thread takes a *chunk* of points that probe much the same panels. It turns their probes round,
/// so that each panel is read once, for all the points that meet it.
class CpuFinder final : public PartFinder {
 public:
  CpuFinder(const Points& points, Precision precision, std::span<const std::int32_t> median,
            const Kernels& kernels, ThreadTeam& team, const Pulse& pulse)
      : kernels_(kernels),
        team_(team),
        pulse_(pulse),
        coded_(precision == Precision::kCodes),
        stride_(points.stride),
        padded_(round_up(stride_, kSquareSums)),
        width_(coded_ ? padded_ : stride_ * sizeof(float)),
        panel_words_(kPanelColumns * (coded_ ? stride_ / 4 : stride_)),
        values_(points.size() * width_),
        scales_(points.size()),
        corrections_(points.size()),
        scratch_(team.size()) {
    const std::vector<double> centre(median.begin(), median.end());
    share(points.size(), 1024, [&](std::size_t position, std::size_t end, Scratch& scratch) {
      scratch.floats.assign(padded_, 0);
      LargeVector<std::int32_t> room(stride_);
      for (; position < end; ++position) {
        kernels_.neighbours.load_point(
            direction_of(kernels_, points.directions, points.row(position), room.data()),
            points.factor(position), centre.data(), stride_, scratch.floats.data());
        const auto [scale, sum] = hold(scratch.floats.data(), &values_[position * width_]);
        scales_[position] = scale;
        corrections_[position] = -kernels_.code_offset * sum;
      }
    });
  }

  [[nodiscard]] std::span<const RowScale> scales() const override { return scales_; }

  void find(const ColumnSets& columns, const NeighbourTask& task,
            std::span<NeighbourKey> keys) override {
    const std::size_t panels = columns.size() / kPanelColumns;
    words_.resize(panels * panel_words_);
    column_scales_.resize(columns.size());
    column_squares_.resize(columns.size());
    share(columns.size(), kColumnsInLine, [&](std::size_t at, std::size_t end, Scratch& scratch) {
      for (; at < end; ++at) pack(columns, at, scratch);
    });

    sort_by_first_probe(task, panels);
    const std::size_t most = kChunkBytes / (width_ + kPanelColumns * sizeof(NeighbourKey));
    const std::size_t chunk = std::min(most, divide_up(order_.size(), 4 * team_.size()));
    share(order_.size(), std::max(chunk, kPanelColumns),
          [&](std::size_t begin, std::size_t end, Scratch& scratch) {
            const std::span indices(&order_[begin], end - begin);
            meet(task, indices, panels, scratch);
            list(indices, task.length, scratch, keys);
          });
    // The caller's memory peaks next, as it joins the lists.
    words_ = LargeVector<std::uint32_t>();
    order_ = LargeVector<std::uint32_t>();
    if (keys.size_bytes() >= kLargeLists) malloc_trim(0);
  }

  void add_up(const ColumnSets& columns, std::span<std::int64_t> sums) override {
    share(columns.size(), kColumnsInLine, [&](std::size_t at, std::size_t end, Scratch& scratch) {
      for (; at < end; ++at) std::ranges::copy(sum_of(columns, at, scratch), &sums[at * stride_]);
    });
  }

 private:
  static constexpr std::size_t kChunkBytes = 3 << 18;
  static constexpr std::size_t kLargeLists = 16 << 20;
  static constexpr std::size_t kColumnsInLine = 16;

  struct Scratch {
    LargeVector<float> floats;
    LargeVector<std::int64_t> sum;
    LargeVector<std::int8_t> values;
    LargeVector<RowScale> scales;
    LargeVector<std::int32_t> corrections;
    LargeVector<NeighbourKey> best;
    std::vector<std::uint32_t> ends;  // of each panel's probes; zero between chunks
    std::vector<std::uint32_t> panels;
    LargeVector<Probe> probes;
  };

  template <class Work>
  void share(std::size_t items, std::size_t piece, const Work& work) {
    team_.run_ranges(items, piece, [&](std::size_t begin, std::size_t end, unsigned thread) {
      if (thread == 0) pulse_();
      work(begin, end, scratch_[thread]);
    });
  }

  /// Writes `width_` bytes, and returns their scale and the sum of the codes.
  std::pair<RowScale, std::int32_t> hold(const float* floats, std::int8_t* values) const {
    if (!coded_) {
      std::memcpy(values, floats, width_);
      return {{1, 0}, 0};
    }
    const Scaled scaled = kernels_.diverse.encode(floats, padded_, HUGE_VALF, values);
    return {row_scale(scaled.factor, kernels_.diverse.code_product(values, values, padded_)),
            scaled.sum};
  }

  void add(std::uint32_t position, std::int64_t* sum) const {
    const std::int8_t* values = &values_[position * width_];
    const std::int32_t weight = column_weight(scales_[position].scale);
    if (coded_) return kernels_.neighbours.add_codes(values, weight, padded_, sum);
    for (std::size_t at = 0; at < stride_; ++at) {
      float value = 0;
      std::memcpy(&value, values + at * sizeof value, sizeof value);
      sum[at] += static_cast<std::int64_t>(value) * weight;
    }
  }

  std::span<const std::int64_t> sum_of(const ColumnSets& columns, std::size_t column,
                                       Scratch& scratch) const {
    scratch.sum.assign(padded_, 0);
    for (std::size_t at = columns.starts[column]; at < columns.starts[column + 1]; ++at) {
      const std::size_t ahead = columns.members[std::min(at + 8, columns.members.size() - 1)];
      prefetch_row(&values_[ahead * width_], width_);
      prefetch_row(&scales_[ahead], 1);
      add(columns.members[at], scratch.sum.data());
    }
    return {scratch.sum.data(), stride_};
  }

  void pack(const ColumnSets& columns, std::size_t column, Scratch& scratch) {
    scratch.floats.assign(padded_, 0);
    scratch.values.resize(std::max(scratch.values.size(), width_));
    const std::size_t size = columns.count(column);
    if (columns.means.empty()) {
      write_mean(sum_of(columns, column, scratch), size, scratch.floats.data());
    } else {
      std::copy_n(&columns.means[column * stride_], stride_, scratch.floats.data());
    }
    const RowScale scale = hold(scratch.floats.data(), scratch.values.data()).first;
    column_scales_[column] = scale.scale;
    column_squares_[column] = size == 0 ? HUGE_VALF : scale.squared;
    const auto offset = static_cast<std::int8_t>(coded_ ? kernels_.code_offset : 0);
    for (std::int8_t& code : std::span(scratch.values.data(), width_))
      code = static_cast<std::int8_t>(code + offset);
    std::uint32_t* words = &words_[column / kPanelColumns * panel_words_ + column % kPanelColumns];
    const std::int8_t* values = scratch.values.data();
    for (std::size_t at = 0, end = panel_words_; at < end; at += kPanelColumns, values += 4)
      std::memcpy(words + at, values, 4);
  }

  void sort_by_first_probe(const NeighbourTask& task, std::size_t panels) {
    const auto first = [&](std::size_t index) {
      return std::min<std::size_t>(task.panels[index * task.probes], panels);
    };
    std::vector<std::uint32_t> next(panels + 2);
    order_.resize(task.points.size());
    for (std::size_t index = 0; index < order_.size(); ++index) ++next[first(index) + 1];
    std::partial_sum(next.begin(), next.end(), next.begin());
    for (std::uint32_t index = 0; index < order_.size(); ++index)
      order_[next[first(index)]++] = index;
  }

  /// Copies the chunk's points together, and counts each panel's probes.
  void gather(const NeighbourTask& task, std::span<const std::uint32_t> indices,
              Scratch& scratch) const {
    scratch.values.resize(indices.size() * width_);
    scratch.scales.resize(indices.size());
    scratch.corrections.resize(indices.size());
    scratch.panels.clear();
    for (std::size_t row = 0; row < indices.size(); ++row) {
      const std::size_t ahead = indices[std::min(row + 8, indices.size() - 1)];
      prefetch_row(&task.points[indices[std::min(row + 16, indices.size() - 1)]], 1);
      prefetch_row(&task.panels[ahead * task.probes], task.probes);
      prefetch_row(&values_[task.points[ahead] * width_], width_);
      prefetch_row(&scales_[task.points[ahead]], 1);
      prefetch_row(&corrections_[task.points[ahead]], 1);
      const std::uint32_t position = task.points[indices[row]];
      std::memcpy(&scratch.values[row * width_], &values_[position * width_], width_);
      scratch.scales[row] = scales_[position];
      scratch.corrections[row] = corrections_[position];
      for (const std::uint32_t panel :
           task.panels.subspan(indices[row] * task.probes, task.probes)) {
        if (panel != kNone && scratch.ends[panel]++ == 0) scratch.panels.push_back(panel);
      }
    }
  }

  void meet(const NeighbourTask& task, std::span<const std::uint32_t> indices, std::size_t panels,
            Scratch& scratch) const {
    scratch.ends.resize(panels);
    gather(task, indices, scratch);
    std::uint32_t total = 0;
    for (const std::uint32_t panel : scratch.panels)
      total += std::exchange(scratch.ends[panel], total);
    scratch.probes.resize(total);
    for (std::size_t row = 0; row < indices.size(); ++row) {
      for (std::size_t probe = 0; probe < task.probes; ++probe) {
        const std::uint32_t panel = task.panels[indices[row] * task.probes + probe];
        if (panel == kNone) continue;
        scratch.probes[scratch.ends[panel]++] = {static_cast<std::uint16_t>(row),
                                                 static_cast<std::uint16_t>(probe)};
      }
    }

    scratch.best.assign(round_up(indices.size(), kListedRows) * kPanelColumns, kNoNeighbour);
    const NeighbourRows rows = {scratch.values.data(),
                                scratch.scales.data(),
                                scratch.corrections.data(),
                                scratch.best.data(),
                                width_,
                                stride_};
    const auto loop = coded_ ? kernels_.neighbours.meet_codes : kernels_.neighbours.meet_floats;
    std::uint32_t begin = 0;
    for (const std::size_t panel : scratch.panels) {
      const std::uint32_t end = std::exchange(scratch.ends[panel], 0);
      loop({&words_[panel * panel_words_], &column_scales_[panel * kPanelColumns],
            &column_squares_[panel * kPanelColumns]},
           rows, &scratch.probes[begin], end - begin);
      begin = end;
    }
  }

  void list(std::span<const std::uint32_t> indices, std::size_t length, const Scratch& scratch,
            std::span<NeighbourKey> keys) const {
    NeighbourKey found[kListedRows * kPanelColumns];
    for (std::size_t row = 0; row < indices.size(); ++row) {
      prefetch_row(&keys[indices[std::min(row + 8, indices.size() - 1)] * length], length);
      if (row % kListedRows == 0)
        kernels_.neighbours.list_least(&scratch.best[row * kPanelColumns], length, found);
      std::copy_n(found + row % kListedRows * length, length, &keys[indices[row] * length]);
    }
  }

  const Kernels& kernels_;
  ThreadTeam& team_;
  const Pulse& pulse_;
  bool coded_;
  std::size_t stride_;
  std::size_t padded_;
  std::size_t width_;  // a point's bytes
  std::size_t panel_words_;
  LargeVector<std::int8_t> values_;
  LargeVector<RowScale> scales_;
  LargeVector<std::int32_t> corrections_;
  std::vector<Scratch> scratch_;  // for each thread

  // These are of the task at hand.
  LargeVector<std::uint32_t> words_;
  LargeVector<float> column_scales_;
  LargeVector<float> column_squares_;
  LargeVector<std::uint32_t> order_;
};

}  // namespace

std::unique_ptr<PartFinder> make_finder(const Points& points, Precision precision,
                                        std::span<const std::int32_t> centre,
                                        const Kernels& kernels, ThreadTeam& team,
                                        const Pulse& pulse) {
  return std::make_unique<CpuFinder>(points, precision, centre, kernels, team, pulse);
}

}  // namespace divgroup::cpu
