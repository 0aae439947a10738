#include "kernels/sampling/neighbour_finder.hpp"

#include <algorithm>
#include <cstring>

#include "kernels/runtime/warp.cuh"
#include "kernels/sampling/points.cuh"

namespace divgroup::gpu {
namespace {

static_assert(kPanelColumns == std::size_t{2} * kWarpSize);

/// Rows of `words` words, each four codes or a float. Points lie one after another, and columns by
/// [panel][word][place].
struct HeldRows {
  std::int32_t* values;
  RowScale* scales;
  unsigned words;
  bool coded;

  __device__ std::int32_t* point(std::size_t position) const { return values + position * words; }
  __device__ std::int32_t* column(std::size_t index) const {
    return values + index / kPanelColumns * kPanelColumns * words + index % kPanelColumns;
  }
};

template <class To, class From>
__device__ To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// A warp writes `value(at)` of each dimension to every `step`-th word. It asks twice for each,
/// rather than keep a row of any width. Maxima and integer sums are the same in any order.
template <class Value>
__device__ RowScale warp_hold(const HeldRows& rows, std::int32_t* words, std::size_t step,
                              const Value& value) {
  if (!rows.coded) {
    for (unsigned at = lane_index(); at < rows.words; at += kWarpSize)
      words[at * step] = same_bits<std::int32_t>(value(at));
    return {1, 0};
  }
  float largest = 0;
  for (unsigned at = lane_index(); at < 4 * rows.words; at += kWarpSize)
    largest = fmaxf(largest, fabsf(value(at)));
  const float factor = neighbour_factor(warp_max(largest));
  std::int32_t squared = 0;
  for (unsigned word = lane_index(); word < rows.words; word += kWarpSize) {
    std::uint32_t four = 0;
    for (unsigned part = 0; part < 4; ++part) {
      const std::int8_t code = code_of(value(4 * word + part), factor);
      four |= std::uint32_t{static_cast<std::uint8_t>(code)} << 8 * part;
      squared += code * code;
    }
    words[word * step] = static_cast<std::int32_t>(four);
  }
  return row_scale(factor, warp_sum(squared));
}

/// A thread owns a dimension.
__global__ void __launch_bounds__(kThreads)
    medians_kernel(PointsView points, std::int32_t* centre) {
  const std::size_t at = thread_index();
  if (at >= points.stride) return;
  centre[at] = sample_median(
      points.size, [&](std::size_t position) { return PointReader(points, position)[at]; });
}

/// A warp owns a point.
__global__ void __launch_bounds__(kThreads)
    hold_points_kernel(PointsView points, const std::int32_t* centre, HeldRows held) {
  const std::size_t position = warp_index();
  if (position >= points.size) return;
  const PointReader row(points, position);
  const RowScale scale = warp_hold(held, held.point(position), 1,
                                   [&](unsigned at) { return seen_from(centre[at], row[at]); });
  if (lane_index() == 0) held.scales[position] = scale;
}

/// ColumnSets on the device, and their points.
struct ColumnsView {
  HeldRows points;
  const std::uint32_t* starts;
  const std::uint32_t* members;
  const float* means;  ///< Null unless they are given.
  std::size_t size;
  std::size_t stride;

  __device__ std::int64_t sum(std::size_t column, std::size_t at) const {
    std::int64_t total = 0;
    for (std::uint32_t member = starts[column]; member < starts[column + 1]; ++member) {
      const std::int32_t* row = points.point(members[member]);
      const std::int64_t value = points.coded
                                     ? reinterpret_cast<const std::int8_t*>(row)[at]
                                     : static_cast<std::int64_t>(same_bits<float>(row[at]));
      total += value * column_weight(points.scales[members[member]].scale);
    }
    return total;
  }
};

/// A warp owns a column, and a lane adds a dimension of its members.
__global__ void __launch_bounds__(kThreads)
    hold_columns_kernel(ColumnsView sets, HeldRows columns) {
  const std::size_t column = warp_index();
  if (column >= sets.size) return;
  const std::uint32_t members = sets.starts[column + 1] - sets.starts[column];
  const double share = column_share(members);
  const RowScale scale =
      warp_hold(columns, columns.column(column), kPanelColumns, [&](unsigned at) {
        if (sets.means != nullptr) return sets.means[column * sets.stride + at];
        return static_cast<float>(static_cast<double>(sets.sum(column, at)) * share);
      });
  if (lane_index() == 0) columns.scales[column] = members == 0 ? RowScale{} : scale;
}

/// A thread owns a dimension of a column.
__global__ void __launch_bounds__(kThreads) add_up_kernel(ColumnsView sets, std::int64_t* sums) {
  const std::size_t index = thread_index();
  if (index < sets.size * sets.stride)
    sums[index] = sets.sum(index / sets.stride, index % sets.stride);
}

struct FindJob {
  HeldRows points;
  HeldRows columns;
  const std::uint32_t* positions;
  const std::uint32_t* panels;
  std::size_t size;
  unsigned probes;
  unsigned length;
  NeighbourKey* keys;
};

__device__ float squared_between(const FindJob& job, std::size_t position, std::size_t column) {
  const std::int32_t* own = job.points.point(position);
  const std::int32_t* other = job.columns.column(column);
  if (job.points.coded) {
    std::int32_t product = 0;
    for (unsigned word = 0; word < job.points.words; ++word)
      product = __dp4a(own[word], other[word * kPanelColumns], product);
    return squared_distance(product, job.points.scales[position], job.columns.scales[column]);
  }
  float sum = job.columns.scales[column].squared;
  for (unsigned word = 0; word < job.points.words; ++word) {
    const float step = same_bits<float>(own[word]) - same_bits<float>(other[word * kPanelColumns]);
    sum += step * step;
  }
  return sum;
}

/// A warp owns a point, and a lane two places of every panel, so its minima stay in its registers.
__global__ void __launch_bounds__(kThreads) find_neighbours_kernel(FindJob job) {
  const std::size_t index = warp_index();
  if (index >= job.size) return;
  const auto least = [](NeighbourKey a, NeighbourKey b) { return a < b ? a : b; };
  const auto best_at = [&](unsigned place) {
    NeighbourKey best = kNoNeighbour;
    for (unsigned probe = 0; probe < job.probes; ++probe) {
      const std::uint32_t panel = job.panels[index * job.probes + probe];
      if (panel == kNone) continue;
      const float squared =
          squared_between(job, job.positions[index], panel * kPanelColumns + place);
      best = least(best, neighbour_key(same_bits<std::int32_t>(squared), probe, place));
    }
    return best;
  };
  NeighbourKey low = best_at(lane_index());
  NeighbourKey high = best_at(lane_index() + kWarpSize);
  for (unsigned rank = 0; rank < job.length; ++rank) {
    const NeighbourKey next = warp_fold(least(low, high), least);
    if (low == next) low = kNoNeighbour;
    if (high == next) high = kNoNeighbour;
    if (lane_index() == 0) job.keys[index * job.length + rank] = next;
  }
}

class GpuFinder final : public PartFinder {
 public:
  GpuFinder(Gpu& gpu, const Points& points, Precision precision,
            std::span<const std::int32_t> median, ThreadTeam& team, const Pulse& pulse)
      : gpu_(gpu),
        pulse_(pulse),
        coded_(precision == Precision::kCodes),
        stride_(points.stride),
        words_(static_cast<unsigned>(coded_ ? points.stride / 4 : points.stride)),
        values_(gpu, points.size() * words_),
        scales_(gpu, points.size()) {
    const DevicePoints exact(gpu, points, team, pulse);
    const DeviceArray<std::int32_t> centre(gpu, points.stride);
    gpu.upload(median, centre.data());
    if (median.empty()) {
      launch(gpu, "finding the medians", medians_kernel, blocks_for(points.stride, kThreads),
             exact.view(), centre.data());
    }
    launch(gpu, "coding the points", hold_points_kernel, blocks_for(points.size(), kWarps),
           exact.view(), centre.data(), held(values_, scales_));
    host_scales_ = gpu.fetch(scales_.data(), points.size());
  }

  [[nodiscard]] std::span<const RowScale> scales() const override { return host_scales_; }

  void find(const ColumnSets& sets, const NeighbourTask& task,
            std::span<NeighbourKey> keys) override {
    column_values_.reserve(sets.size() * words_);
    column_scales_.reserve(sets.size());
    const HeldRows points = held(values_, scales_);
    const HeldRows columns = held(column_values_, column_scales_);
    launch(gpu_, "coding the columns", hold_columns_kernel, blocks_for(sets.size(), kWarps),
           uploaded(sets), columns);
    for (std::size_t begin = 0; begin < task.points.size(); begin += kPointsInLaunch) {
      pulse_();
      const std::size_t size = std::min(kPointsInLaunch, task.points.size() - begin);
      positions_.assign(task.points.subspan(begin, size));
      panels_.assign(task.panels.subspan(begin * task.probes, size * task.probes));
      keys_.reserve(size * task.length);
      launch(gpu_, "finding neighbours", find_neighbours_kernel, blocks_for(size, kWarps),
             FindJob{points, columns, positions_.data(), panels_.data(), size,
                     static_cast<unsigned>(task.probes), static_cast<unsigned>(task.length),
                     keys_.data()});
      gpu_.download(keys_.data(), keys.subspan(begin * task.length, size * task.length));
    }
  }

  void add_up(const ColumnSets& sets, std::span<std::int64_t> sums) override {
    sums_.reserve(sums.size());
    launch(gpu_, "adding up the columns", add_up_kernel, blocks_for(sums.size(), kThreads),
           uploaded(sets), sums_.data());
    gpu_.download(sums_.data(), sums);
  }

 private:
  static constexpr std::size_t kPointsInLaunch = 1 << 18;

  ColumnsView uploaded(const ColumnSets& sets) {
    starts_.assign(sets.starts);
    members_.assign(sets.members);
    means_.assign(sets.means);
    return {held(values_, scales_),
            starts_.data(),
            members_.data(),
            sets.means.empty() ? nullptr : means_.data(),
            sets.size(),
            stride_};
  }

  [[nodiscard]] HeldRows held(const DeviceArray<std::int32_t>& values,
                              const DeviceArray<RowScale>& scales) const {
    return {values.data(), scales.data(), words_, coded_};
  }

  Gpu& gpu_;
  const Pulse& pulse_;
  bool coded_;
  std::size_t stride_;
  unsigned words_;
  DeviceArray<std::int32_t> values_;
  DeviceArray<RowScale> scales_;
  std::vector<RowScale> host_scales_;
  DeviceArray<std::uint32_t> starts_{gpu_};
  DeviceArray<std::uint32_t> members_{gpu_};
  DeviceArray<float> means_{gpu_};
  DeviceArray<std::int64_t> sums_{gpu_};
  DeviceArray<std::int32_t> column_values_{gpu_};
  DeviceArray<RowScale> column_scales_{gpu_};
  DeviceArray<std::uint32_t> positions_{gpu_};
  DeviceArray<std::uint32_t> panels_{gpu_};
  DeviceArray<NeighbourKey> keys_{gpu_};
};

}  // namespace

std::unique_ptr<PartFinder> make_finder(Gpu& gpu, const Points& points, Precision precision,
                                        std::span<const std::int32_t> centre, ThreadTeam& team,
                                        const Pulse& pulse) {
  return std::make_unique<GpuFinder>(gpu, points, precision, centre, team, pulse);
}

std::vector<Gap> gaps_to(Gpu& gpu, const Points& points, std::span<const std::uint32_t> others,
                         ThreadTeam& team, const Pulse& pulse) {
  const DevicePoints exact(gpu, points, team, pulse);
  std::vector<Pair> pairs(others.size());
  for (std::uint32_t position = 0; position < pairs.size(); ++position)
    pairs[position] = {position, others[position]};
  const DeviceArray<Pair> there(gpu, std::span<const Pair>(pairs));
  const DeviceArray<Gap> gaps(gpu, pairs.size());
  measure_pairs(gpu, exact.view(), there.data(), pairs.size(), gaps.data());
  return gpu.fetch(gaps.data(), pairs.size());
}

}  // namespace divgroup::gpu
