#include "backend/cpu/coded_points.hpp"

#include <algorithm>
#include <numeric>

#include "support/prefetch.hpp"

namespace divgroup::cpu {
namespace {

/// The median of each dimension over a sample, which a few far points do not move.
Centre centre_of(const Points& points, ThreadTeam& team) {
  Centre centre = {std::vector<float>(points.stride)};
  team.run_ranges(points.stride, 16, [&](std::size_t i, std::size_t end, unsigned) {
    std::vector<float> column(std::min<std::size_t>(points.own(), 127));
    const auto middle = column.begin() + std::ssize(column) / 2;
    for (; i < end; ++i) {
      for (std::size_t index = 0; index < column.size(); ++index) {
        const std::size_t position = index * points.own() / column.size();
        column[index] = static_cast<float>(points.coordinate(position, i));
      }
      std::ranges::nth_element(column, middle);
      centre.values[i] = *middle;
    }
  });
  double squared = 0;
  for (const double value : centre.values) squared += value * value;
  centre.length = static_cast<float>(std::sqrt(squared));
  return centre;
}

/// The same over some rows, in their exact coordinates.
std::vector<double> whole_centre_of(const Points& points, std::span<const std::uint32_t> rows) {
  std::vector<std::int32_t> column(std::min<std::size_t>(rows.size(), 31));
  const auto middle = column.begin() + std::ssize(column) / 2;
  std::vector<double> centre;
  for (std::size_t i = 0; i < points.stride; ++i) {
    for (std::size_t index = 0; index < column.size(); ++index) {
      const std::uint32_t position = rows[index * rows.size() / column.size()];
      column[index] = points.coordinate(position, i);
    }
    std::ranges::nth_element(column, middle);
    centre.push_back(*middle);
  }
  return centre;
}

/// The difference of two whole numbers is exact in a double, so each value is rounded only once.
void shift_exactly(const std::int32_t* direction, double factor, std::span<const double> centre,
                   float* values) {
  for (std::size_t i = 0; i < centre.size(); ++i) {
    values[i] = static_cast<float>(coordinate(direction[i], factor) - centre[i]);
  }
}

/// As coded_from(), after shift_exactly(). The other steps are then off by 2 roundings of the
/// shifted point's length, which is at most |x'| and the error together.
Coded coded_after_exact_shift(const Rounded& rounded) {
  Coded coded = exactly(rounded.scale, rounded.codes_squared);
  coded.error =
      std::sqrt(rounded.error_squared) * (1 + 0x1p-7F) + 0x1p-21F * std::sqrt(coded.squared);
  return coded;
}

}  // namespace

CodedPoints::CodedPoints(const Points& points, const Kernels& kernels, ThreadTeam& team,
                         const Pulse& pulse)
    : points_(points),
      kernels_(kernels),
      noise_(gap_noise(points.euclidean(), points.stride)),
      shared_(std::make_shared<Shared>(points.own(), points.stride)),
      centre_(centre_of(points, team)) {
  // Large tasks keep two threads from waiting on one fresh huge page.
  const std::size_t piece = 1 + std::min((1 << 21) / stride(), points.own() / (4 * team.size()));
  team.run_ranges(points.own(), piece, [&](std::size_t begin, std::size_t end, unsigned thread) {
    if (thread == 0) pulse();
    EncodingRoom room = encoding_room();
    for (std::size_t position = begin; position < end; ++position) {
      encode(static_cast<std::uint32_t>(position), kLeastScale, room, shared_->table, position);
    }
  });
}

CodedPoints::CodedPoints(const CodedPoints& outer, std::span<const std::uint32_t> rows,
                         ThreadTeam& team, const Pulse& pulse)
    : points_(outer.points_),
      kernels_(outer.kernels_),
      noise_(outer.noise_),
      shared_(outer.shared_),
      frame_(shared_->frames++),
      whole_centre_(whole_centre_of(points_, rows)) {
  shared_->frame_of.resize(own_);
  team.run_ranges(rows.size(), 512, [&](std::size_t begin, std::size_t end, unsigned thread) {
    if (thread == 0) pulse();
    EncodingRoom room = encoding_room();
    for (std::size_t i = begin; i < end; ++i) {
      if (i + 4 < end) prefetch(rows[i + 4]);
      shared_->frame_of[rows[i]] = static_cast<std::uint8_t>(frame_);
      encode(rows[i], kLeastScale, room, shared_->table, rows[i]);
    }
  });
  const auto in_noise = [&](std::uint32_t row) { return table().coded[row].squared < 64 * noise_; };
  noisy_ = 8 * std::ranges::count_if(rows, in_noise) > std::ssize(rows);
  if (noisy_ && shared_->own_noise.empty()) find_own_noise(team);
}

void CodedPoints::find_own_noise(ThreadTeam& team) {
  shared_->own_noise.resize(own_);
  team.run_ranges(own_, 1 << 12, [&](std::size_t begin, std::size_t end, unsigned) {
    for (auto position = static_cast<std::uint32_t>(begin); position < end; ++position) {
      shared_->own_noise[position] = gap(position, position) / 2;  // gaps under cosine are even
    }
  });
}

void CodedPoints::encode(std::uint32_t position, float least_scale, EncodingRoom& room,
                         CodeTable& into, std::size_t row) const {
  const auto factor = static_cast<float>(points_.factor(position));
  const std::int32_t* direction =
      direction_of(kernels_, points_.directions, points_.row(position), room.direction.data());
  const std::span<float> values = room.values;
  if (outermost()) {
    loops().shift(direction, factor, centre_.values.data(), stride(), values.data());
  } else {
    shift_exactly(direction, points_.factor(position), whole_centre_, values.data());
  }
  const Rounded rounded = loops().encode(values.data(), stride(), least_scale, into.codes(row));
  into.coded[row] = outermost()
                        ? coded_from(rounded.scale, rounded.codes_squared, rounded.error_squared,
                                     factor, centre_.length, stride())
                        : coded_after_exact_shift(rounded);
}

void CodedPoints::fetch(std::uint32_t position, EncodingRoom& room, CodeTable& into,
                        std::size_t row) const {
  if (!holds(position)) return encode(position, kLeastScale, room, into, row);
  std::copy_n(table().codes(position), stride(), into.codes(row));
  into.coded[row] = table().coded[position];
}

Coded CodedPoints::coded(std::uint32_t position) const {
  if (holds(position)) return table().coded[position];
  EncodingRoom room = encoding_room();
  CodeTable one(1, stride());
  encode(position, kLeastScale, room, one, 0);
  return one.coded[0];
}

void CodedPoints::measure(std::span<const Pair> pairs, Gap* gaps) const {
  constexpr std::size_t kLookAhead = 8;
  for (std::size_t i = 0; i < pairs.size() + kLookAhead; ++i) {
    if (i + kLookAhead < pairs.size()) __builtin_prefetch(&points_.rows[pairs[i + kLookAhead].a]);
    if (i < pairs.size()) {
      prefetch(pairs[i].a);
      if (i == 0 || pairs[i].b != pairs[i - 1].b) prefetch(pairs[i].b);
    }
    if (i >= kLookAhead)
      gaps[i - kLookAhead] = gap(pairs[i - kLookAhead].a, pairs[i - kLookAhead].b);
  }
}

std::vector<std::uint32_t> first_indices(std::size_t count) {
  std::vector<std::uint32_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

}  // namespace divgroup::cpu
