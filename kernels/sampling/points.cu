#include "kernels/sampling/points.cuh"

#include <algorithm>
#include <cstring>

#include "kernels/runtime/staging.hpp"
#include "kernels/sampling/device_matrix.hpp"

namespace divgroup::gpu {
namespace {

/// A warp owns a point, and turns its direction into coordinates. Most GPUs are slow at doubles, so
/// this is done once, where the CPU does it for every gap.
__global__ void __launch_bounds__(kThreads) coordinates_kernel(PointsView points, Part part) {
  const std::size_t position = part.begin + warp_index();
  if (position >= part.end) return;
  const double factor = points.factors[position];
  int4* quads = reinterpret_cast<int4*>(points.values + position * points.stride);
  for (unsigned quad = lane_index(); quad < points.stride / 4; quad += kWarpSize) {
    const int4 x = quads[quad];
    quads[quad] = {coordinate(x.x, factor), coordinate(x.y, factor), coordinate(x.z, factor),
                   coordinate(x.w, factor)};
  }
}

/// A thread owns a dimension.
__global__ void __launch_bounds__(kThreads) origin_kernel(PointsView points) {
  const std::size_t i = thread_index();
  if (i < points.stride) points.origin[i] = element(points.stored, 0, i);
}

/// A thread owns a point, because the order of the sum is fixed.
__global__ void __launch_bounds__(kThreads) point_lengths_kernel(PointsView points, Part part) {
  const std::size_t position = part.begin + thread_index();
  if (position >= part.end) return;
  points.lengths[position] =
      length_of(points.stride, [&](std::size_t i) { return offset_of(points, position, i); });
}

/// A thread owns a dimension.
__global__ void __launch_bounds__(kThreads) centre_kernel(PointsView points) {
  const std::size_t dimension = thread_index();
  if (dimension >= points.stride) return;
  points.centre[dimension] = static_cast<float>(sample_median(
      points.size, [&](std::size_t position) { return PointReader(points, position)[dimension]; }));
}

/// A warp owns a point.
__global__ void __launch_bounds__(kThreads) encode_kernel(PointsView points, Part part) {
  const std::size_t position = part.begin + warp_index();
  if (position >= part.end) return;
  const Coded coded = warp_encode(points, position, kLeastScale, codes_of(points, position));
  if (lane_index() != 0) return;
  points.coded[position] = coded;
  points.gaps[position] = kFarthest;
  points.owners[position] = kNone;
}

/// A warp owns a pair.
__global__ void __launch_bounds__(kThreads)
    measure_kernel(PointsView points, const Pair* pairs, std::size_t count, Gap* gaps) {
  const std::size_t index = warp_index();
  if (index >= count) return;
  const Gap gap = warp_gap(points, pairs[index].a, pairs[index].b);
  if (lane_index() == 0) gaps[index] = gap;
}

/// The type in which the device has the rows, unless it has their directions.
std::optional<NumberType> own_type(const Points& points) {
  if (points.on_device != nullptr) return points.on_device->view.type;
  if (points.directions.in_place == nullptr) return std::nullopt;
  const std::vector<MatrixView>& shards = points.directions.in_place->shards;
  const NumberType type = shards.empty() ? NumberType::kFloat64 : shards.front().type;
  const bool alike = std::ranges::all_of(shards, [&](auto& shard) { return shard.type == type; });
  // Directions take half the room of float64.
  return alike && type != NumberType::kFloat64 ? std::optional(type) : std::nullopt;
}

}  // namespace

DevicePoints::DevicePoints(Gpu& gpu, const Points& points)
    : gpu_(gpu),
      points_(points),
      type_(own_type(points)),
      row_bytes_(points.on_device != nullptr ? 0 : points.stride * (type_ ? size_of(*type_) : 4)),
      uploaded_(gpu, points.size() * row_bytes_),
      rows_(gpu, points.on_device != nullptr ? points.size() : 0),
      origin_(gpu, type_ && points.from_first_row ? points.stride : 0),
      lengths_(gpu, type_ ? points.size() : 0),
      factors_(gpu, points.factors.size()),
      centre_(gpu, points.stride),
      codes_(gpu, points.size() * code_stride_for(points.stride)),
      coded_(gpu, points.size()),
      gaps_(gpu, points.size()),
      owners_(gpu, points.size()),
      view_{.size = points.own(),
            .euclidean = points.euclidean(),
            .noise = gap_noise(points.euclidean(), points.stride),
            .stride = points.stride,
            .rows = rows_.data(),
            .origin = origin_.data(),
            .lengths = lengths_.data(),
            .factors = factors_.data(),
            .centre = centre_.data(),
            .codes = codes_.data(),
            .code_stride = code_stride_for(points.stride),
            .coded = coded_.data(),
            .gaps = gaps_.data(),
            .owners = owners_.data()} {
  if (points.on_device != nullptr) {
    view_.stored = points.on_device->view;
  } else if (type_) {
    view_.stored = {uploaded_.data(), *type_, points.size(), points.stride,
                    static_cast<std::ptrdiff_t>(points.stride)};
  } else {
    view_.values = reinterpret_cast<std::int32_t*>(uploaded_.data());
  }
}

void DevicePoints::upload(Part part, ThreadTeam& team, const Pulse& pulse) {
  const Directions& directions = points_.directions;
  const auto fill = [&](std::size_t first, std::size_t count, std::byte* to) {
    for (std::size_t at = first; at < first + count; ++at, to += row_bytes_) {
      const std::size_t row = points_.row(part.begin + at);
      if (!type_) {
        std::memmove(to, directions.of(row, reinterpret_cast<std::int32_t*>(to)), row_bytes_);
        continue;
      }
      const MatrixView stored =
          directions.in_place->has(row) ? directions.in_place->row(row) : MatrixView();
      const std::size_t bytes = stored.columns * size_of(*type_);
      std::fill(std::copy_n(static_cast<const std::byte*>(stored.data), bytes, to), to + row_bytes_,
                std::byte{0});
    }
  };
  if (row_bytes_ > 0)
    upload_staged(gpu_, part.size(), row_bytes_, fill, uploaded_.data() + part.begin * row_bytes_,
                  team, pulse);
  if (view_.euclidean)
    gpu_.upload(points_.factors.subspan(part.begin, part.size()), view_.factors + part.begin);
  if (part.begin == 0 && view_.origin != nullptr && points_.on_device == nullptr)
    gpu_.upload(std::span(directions.origin, points_.stride), view_.origin);
  if (type_) {
    launch(gpu_, "measuring the points", point_lengths_kernel, blocks_for(part.size(), kThreads),
           view_, part);
  } else if (view_.euclidean) {
    launch(gpu_, "scaling the vectors", coordinates_kernel, blocks_for(part.size(), kWarps), view_,
           part);
  }
}

void DevicePoints::load(ThreadTeam& team, const Pulse& pulse) {
  const unsigned dimension_blocks = blocks_for(view_.stride, kThreads);
  if (points_.on_device != nullptr) {
    wait_for_writer(gpu_, *points_.on_device);
    std::vector<std::uint32_t> rows(points_.rows.begin(), points_.rows.end());
    if (const RowsInPlace* place = points_.directions.in_place; place != nullptr && place->chosen) {
      for (std::uint32_t& row : rows) row = (*place->chosen)[row];
    }
    gpu_.upload<std::uint32_t>(rows, rows_.data());
    if (view_.origin != nullptr)
      launch(gpu_, "reading the first row", origin_kernel, dimension_blocks, view_);
  }
  const Part own = {0, static_cast<std::uint32_t>(view_.size)};
  upload(own, team, pulse);
  launch(gpu_, "finding the centre", centre_kernel, dimension_blocks, view_);
  encode_points(gpu_, view_, own);
}

void DevicePoints::admit(Part guests, ThreadTeam& team, const Pulse& pulse) {
  upload(guests, team, pulse);
  encode_points(gpu_, view_, guests);
}

void encode_points(const Gpu& gpu, const PointsView& points, Part part) {
  launch(gpu, "encoding the vectors", encode_kernel, blocks_for(part.size(), kWarps), points, part);
}

void measure_pairs(const Gpu& gpu, const PointsView& points, const Pair* pairs, std::size_t count,
                   Gap* gaps) {
  launch(gpu, "measuring pairs", measure_kernel, blocks_for(count, kWarps), points, pairs, count,
         gaps);
}

}  // namespace divgroup::gpu
