#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// SumsView::words on the device. device_sums.cuh reads it.
struct DeviceWordsView {
  std::size_t size;
  const std::int32_t* directions;  ///< If `scales` is null.
  MatrixView matrix;               ///< Otherwise their rows, in the caller's type.
  const std::uint32_t* rows;       ///< Each word's row of that, or null if it is its own number.
  const double* scales;            ///< What direction_of() takes for each word.
};

/// The words of the diverse method. Rows that are on the GPU are read where they lie. Those in
/// place on the host are sent in their own type, unless their shards' types differ.
class DeviceWords {
 public:
  explicit DeviceWords(Gpu& gpu) : gpu_(gpu) {}

  /// Queues all that they need, in place of the last ones.
  void send(const SumsView& from, ThreadTeam& team);

  [[nodiscard]] const DeviceWordsView& view() const { return view_; }

 private:
  void point_to_gpu(const SumsView& from);
  void send_in_own_type(const SumsView& from, ThreadTeam& team);

  /// Makes room for a scale for each word, if wanted, and then for a row of `row_bytes`.
  std::byte* make_room(bool with_scales, std::size_t row_bytes);

  Gpu& gpu_;
  DeviceWordsView view_ = {};
  DeviceArray<std::byte> memory_{gpu_};
};

}  // namespace divgroup::gpu
