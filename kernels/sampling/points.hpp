#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "backend/ball.hpp"
#include "backend/order_engine.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// The screen takes codes in *chunks* of this many, and at most kMostChunks at a time, as a *slab*.
inline constexpr unsigned kChunk = 64;
inline constexpr unsigned kMostChunks = 5;

constexpr unsigned slabs_for(std::size_t dimensions) {
  return static_cast<unsigned>(divide_up(dimensions, kChunk * kMostChunks));
}

/// Whole slabs of equal width.
constexpr unsigned code_stride_for(std::size_t dimensions) {
  return static_cast<unsigned>(round_up(dimensions, kChunk * slabs_for(dimensions)));
}

/// What the device keeps for each point, by position. The kernels take it by value.
struct PointsView {
  std::size_t size = 0;  ///< Without the guests.
  bool euclidean = false;
  float noise = 0;
  std::size_t stride = 0;

  /// Directions, or under the Euclidean metric coordinate() of them. Null if they are worked out
  /// again from the next four.
  std::int32_t* values = nullptr;

  MatrixView stored = {};               ///< The rows in their own type.
  const std::uint32_t* rows = nullptr;  ///< Each point's or kNone; null if it is its position.
  double* origin = nullptr;             ///< Null for zero.
  RowLength* lengths = nullptr;

  double* factors = nullptr;  ///< Only under the Euclidean metric.

  float* centre = nullptr;
  std::int8_t* codes = nullptr;  ///< Padded with zeros.
  unsigned code_stride = 0;
  Coded* coded = nullptr;

  Gap* gaps = nullptr;  ///< To the nearest pick that it has met; kNoGap once picked, or for a copy.
  std::uint32_t* owners = nullptr;  ///< That pick's rank.
};

/// The points and their codes. Those of a matrix on the GPU stay where they are, and rows that are
/// in place on the host keep their type.
class DevicePoints {
 public:
  /// Only allocates. The points must outlive this.
  DevicePoints(Gpu& gpu, const Points& points);

  DevicePoints(Gpu& gpu, const Points& points, ThreadTeam& team, const Pulse& pulse)
      : DevicePoints(gpu, points) {
    load(team, pulse);
  }

  /// Queues the upload and the coding of all but the guests, and marks them as not picked.
  void load(ThreadTeam& team, const Pulse& pulse);

  /// The same for some guests.
  void admit(Part guests, ThreadTeam& team, const Pulse& pulse);

  [[nodiscard]] const PointsView& view() const { return view_; }

 private:
  void upload(Part part, ThreadTeam& team, const Pulse& pulse);

  Gpu& gpu_;
  const Points& points_;
  std::optional<NumberType> type_;  // of rows that are not held as directions
  std::size_t row_bytes_;           // as uploaded
  DeviceArray<std::byte> uploaded_;
  DeviceArray<std::uint32_t> rows_;
  DeviceArray<double> origin_;
  DeviceArray<RowLength> lengths_;
  DeviceArray<double> factors_;
  DeviceArray<float> centre_;
  DeviceArray<std::int8_t> codes_;
  DeviceArray<Coded> coded_;
  DeviceArray<Gap> gaps_;
  DeviceArray<std::uint32_t> owners_;
  PointsView view_;
};

/// Queues the coding of some points, and marks them as not picked.
void encode_points(const Gpu& gpu, const PointsView& points, Part part);

/// Queues OrderEngine::measure.
void measure_pairs(const Gpu& gpu, const PointsView& points, const Pair* pairs, std::size_t count,
                   Gap* gaps);

}  // namespace divgroup::gpu
