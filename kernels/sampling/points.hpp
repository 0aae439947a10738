#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "backend/ball.hpp"
#include "backend/multiplier.hpp"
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
  std::size_t size = 0;
  bool euclidean = false;
  float noise = 0;

  std::int32_t* values = nullptr;  ///< By row. Under the Euclidean metric, coordinate() of them.
  const std::uint32_t* rows = nullptr;
  const double* factors = nullptr;  ///< Only under the Euclidean metric.
  std::size_t stride = 0;

  float* centre = nullptr;
  std::int8_t* codes = nullptr;  ///< Padded with zeros.
  unsigned code_stride = 0;
  Coded* coded = nullptr;

  Gap* gaps = nullptr;  ///< As in Standings.
  std::uint32_t* owners = nullptr;
  std::uint8_t* changed = nullptr;  ///< Since the host last heard.
};

/// Puts the points on the device, from the host or from a matrix there, and codes them.
class DevicePoints {
 public:
  DevicePoints(Gpu& gpu, const Points& points, ThreadTeam& team, const Pulse& pulse);

  [[nodiscard]] const PointsView& view() const { return view_; }
  [[nodiscard]] std::vector<std::uint64_t> fingerprints() const;
  [[nodiscard]] std::vector<Coded> coded() const;

 private:
  Gpu& gpu_;
  DeviceArray<std::int32_t> values_;
  DeviceArray<std::uint32_t> rows_;
  DeviceArray<double> factors_;
  DeviceArray<float> centre_;
  DeviceArray<std::int8_t> codes_;
  DeviceArray<Coded> coded_;
  DeviceArray<Gap> gaps_;
  DeviceArray<std::uint32_t> owners_;
  DeviceArray<std::uint8_t> changed_;
  DeviceArray<std::uint64_t> fingerprints_;
  PointsView view_;
};

/// Queues the coding of all the points, and marks them as not picked.
void encode_points(const Gpu& gpu, const PointsView& points, std::uint64_t* fingerprints);

/// Queues Multiplier::measure.
void measure_pairs(const Gpu& gpu, const PointsView& points, const Pair* pairs, std::size_t count,
                   Gap* gaps);

}  // namespace divgroup::gpu
