#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"
#include "kernels/runtime/gpu.hpp"

namespace divgroup::gpu {

/// A SumsView on the device. device_sums.cuh reads it.
struct DeviceSumsView {
  const std::int32_t* directions;  ///< The words', if `scales` is null.
  MatrixView words;                ///< Otherwise their rows, in the caller's type.
  const double* scales;            ///< What direction_of() takes for each of those.
  const std::int32_t* stand_ins;
  std::int64_t* sums;
  std::size_t stride;
};

/// The device's copy of the words and the groups' sums, which it keeps from one wave to the next.
/// Rows in place stay in their own type, unless their shards' types differ.
class DeviceSums {
 public:
  /// The host holds about `piece_bytes` of rows in place at a time.
  explicit DeviceSums(Gpu& gpu, std::size_t piece_bytes = std::size_t{8} << 20)
      : gpu_(gpu), piece_bytes_(piece_bytes) {}

  /// Sends what the task says has changed.
  const DeviceSumsView& update(const ShortlistTask& task, ThreadTeam& team);

 private:
  void send_words(const SumsView& from, ThreadTeam& team);
  void send_in_own_type(const SumsView& from, ThreadTeam& team);

  /// `write(row, to)` gives each row's bytes, which start as zeros.
  template <class Write>
  void send_in_pieces(std::size_t rows, std::size_t row_bytes, ThreadTeam& team,
                      const Write& write);

  Gpu& gpu_;
  std::size_t piece_bytes_;
  DeviceSumsView view_ = {};
  DeviceArray<std::byte> words_{gpu_};
  DeviceArray<double> scales_{gpu_};
  DeviceArray<std::int32_t> stand_ins_{gpu_};
  DeviceArray<std::int64_t> sums_{gpu_};
  DeviceArray<Replacement> replaced_{gpu_};
};

}  // namespace divgroup::gpu
