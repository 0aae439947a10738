#pragma once

#include <cstddef>
#include <cstdint>

#include "backend/backend.hpp"
#include "kernels/sampling/screen.hpp"

namespace divgroup::gpu {

/// The failure that another way to multiply may cure.
class WrongProduct : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

inline void check_screens(const Status& status) {
  if (status.checksum != 0 || status.unlike_bits != 0) throw WrongProduct(kWrongProduct);
}

/// Runs screens in one way, and checks all their products.
class Screener {
 public:
  /// No job may have more than `most_words` words of bits. `budget` is the bytes for cuBLAS's
  /// tiles.
  Screener(Gpu& gpu, ScreenKernel screen, unsigned code_stride, std::size_t most_words,
           std::size_t budget);

  [[nodiscard]] std::size_t most_words() const { return bits_.size(); }
  [[nodiscard]] Status* status() const { return status_.data(); }

  /// Queues the job, and returns it with its `bits`, which the next job overwrites.
  ScreenJob run(ScreenJob job);

 private:
  void run_cublas(const ScreenJob& job);

  Gpu& gpu_;
  ScreenKernel screen_;
  DeviceArray<Status> status_;
  DeviceArray<std::uint32_t> bits_;
  DeviceArray<std::int8_t> gathered_;
  DeviceArray<std::int32_t> products_;
};

}  // namespace divgroup::gpu
