#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "kernels/gpu.hpp"

namespace divgroup::gpu {

/// Backend::shortlist. Shortlists are many short calls, so its arrays only ever grow.
class Shortlister {
 public:
  explicit Shortlister(Gpu& gpu) : gpu_(gpu) {}

  /// cuBLAS multiplies a tile of rows at a time, and a kernel reduces the tile while it is in the
  /// L2 cache. That kernel also finds one product of each row again, and a wrong one is an error.
  std::vector<Choice> run(const CodedRows& rows, const CodedRows& columns,
                          std::span<const float> offsets, const Tuning& tuning);

 private:
  Gpu& gpu_;
  DeviceArray<std::int8_t> row_codes_{gpu_};
  DeviceArray<std::int8_t> column_codes_{gpu_};
  DeviceArray<float> row_scales_{gpu_};
  DeviceArray<float> column_scales_{gpu_};
  DeviceArray<float> column_offsets_{gpu_};
  DeviceArray<Choice> lists_{gpu_};
  DeviceArray<std::uint32_t> wrong_products_{gpu_};
  DeviceArray<std::int32_t> products_{gpu_};
  std::size_t products_wanted_ = 0;  // the most that a call has asked for, given or not
};

}  // namespace divgroup::gpu
