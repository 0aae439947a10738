#include "kernels/sampling/points.cuh"

#include "kernels/runtime/staging.hpp"
#include "kernels/sampling/device_matrix.hpp"

namespace divgroup::gpu {
namespace {

/// A warp owns a point, and turns its direction into coordinates. Most GPUs are slow at doubles, so
/// this is done once, where the CPU does it for every gap.
__global__ void __launch_bounds__(kThreads) coordinates_kernel(PointsView points) {
  const std::size_t position = warp_index();
  if (position >= points.size) return;
  const double factor = points.factors[position];
  int4* quads = quads_of(points, position);
  for (unsigned quad = lane_index(); quad < points.stride / 4; quad += kWarpSize) {
    const int4 x = quads[quad];
    quads[quad] = {coordinate(x.x, factor), coordinate(x.y, factor), coordinate(x.z, factor),
                   coordinate(x.w, factor)};
  }
}

/// A thread owns a dimension, and finds its median over a sample by counting ranks.
__global__ void __launch_bounds__(kThreads) centre_kernel(PointsView points) {
  constexpr std::size_t kSample = 63;
  const std::size_t dimension = thread_index();
  if (dimension >= points.stride) return;
  const auto sample = static_cast<unsigned>(points.size < kSample ? points.size : kSample);
  const std::size_t step = points.size / sample;
  const auto value = [&](unsigned i) {
    return points.values[points.rows[i * step] * points.stride + dimension];
  };
  std::int32_t median = INT32_MIN;  // the greatest value with at most half the sample below it
  for (unsigned i = 0; i < sample; ++i) {
    const std::int32_t x = value(i);
    if (x <= median) continue;
    unsigned below = 0;
    for (unsigned j = 0; j < sample; ++j) below += value(j) < x ? 1 : 0;
    if (below <= sample / 2) median = x;
  }
  points.centre[dimension] = static_cast<float>(median);
}

/// A warp owns a point.
__global__ void __launch_bounds__(kThreads)
    encode_kernel(PointsView points, std::uint64_t* fingerprints) {
  const std::size_t position = warp_index();
  if (position >= points.size) return;
  const Coded coded = warp_encode(points, position, kLeastScale, codes_of(points, position));
  std::uint64_t hash = 0;
  for (unsigned i = lane_index(); i < points.stride; i += kWarpSize) {
    const auto value =
        static_cast<std::uint32_t>(points.values[points.rows[position] * points.stride + i]);
    const std::uint64_t mixed = (std::uint64_t{i} << 32 | value) * 0x9e3779b97f4a7c15U;
    hash += (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9U;
  }
  hash = warp_sum(hash);
  if (lane_index() != 0) return;
  fingerprints[position] = hash ^ hash >> 32;
  points.coded[position] = coded;
  points.gaps[position] = kFarthest;
  points.owners[position] = kNone;
  points.changed[position] = 0;
}

/// A warp owns a pair.
__global__ void __launch_bounds__(kThreads)
    measure_kernel(PointsView points, const Pair* pairs, std::size_t count, Gap* gaps) {
  const std::size_t index = warp_index();
  if (index >= count) return;
  const Gap gap = warp_gap(points, pairs[index].a, pairs[index].b);
  if (lane_index() == 0) gaps[index] = gap;
}

}  // namespace

DevicePoints::DevicePoints(Gpu& gpu, const Points& points, ThreadTeam& team, const Pulse& pulse)
    : gpu_(gpu),
      values_(gpu, (points.rows.back() + std::size_t{1}) * points.stride),
      rows_(gpu, points.rows),
      factors_(gpu, points.factors),
      centre_(gpu, points.stride),
      codes_(gpu, points.size() * code_stride_for(points.stride)),
      coded_(gpu, points.size()),
      gaps_(gpu, points.size()),
      owners_(gpu, points.size()),
      changed_(gpu, points.size()),
      fingerprints_(gpu, points.size()),
      view_{.size = points.size(),
            .euclidean = points.euclidean(),
            .noise = gap_noise(points.euclidean(), points.stride),
            .values = values_.data(),
            .rows = rows_.data(),
            .factors = factors_.data(),
            .stride = points.stride,
            .centre = centre_.data(),
            .codes = codes_.data(),
            .code_stride = code_stride_for(points.stride),
            .coded = coded_.data(),
            .gaps = gaps_.data(),
            .owners = owners_.data(),
            .changed = changed_.data()} {
  if (points.on_device != nullptr) {
    write_directions(gpu, *points.on_device, points.from_first_row,
                     points.rows.back() + std::size_t{1}, values_.data());
  } else if (points.directions.in_place != nullptr) {
    std::vector<std::int32_t> room(points.stride);
    for (const std::uint32_t row : points.rows)
      gpu.upload(std::span(points.directions.of(row, room.data()), room.size()),
                 values_.data() + row * room.size());
  } else {
    upload_staged(gpu, std::as_bytes(std::span(points.directions.held, values_.size())),
                  values_.data(), team, pulse);
  }
  if (points.euclidean()) {
    launch(gpu, "scaling the vectors", coordinates_kernel, blocks_for(view_.size, kWarps), view_);
  }
  launch(gpu, "finding the centre", centre_kernel, blocks_for(view_.stride, kThreads), view_);
  encode_points(gpu, view_, fingerprints_.data());
}

std::vector<std::uint64_t> DevicePoints::fingerprints() const {
  return gpu_.fetch(fingerprints_.data(), view_.size);
}

std::vector<Coded> DevicePoints::coded() const { return gpu_.fetch(coded_.data(), view_.size); }

void encode_points(const Gpu& gpu, const PointsView& points, std::uint64_t* fingerprints) {
  launch(gpu, "encoding the vectors", encode_kernel, blocks_for(points.size, kWarps), points,
         fingerprints);
}

void measure_pairs(const Gpu& gpu, const PointsView& points, const Pair* pairs, std::size_t count,
                   Gap* gaps) {
  launch(gpu, "measuring pairs", measure_kernel, blocks_for(count, kWarps), points, pairs, count,
         gaps);
}

}  // namespace divgroup::gpu
