#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>

#include "divgroup/terms.hpp"

namespace divgroup {

/// Where the heavy steps run. Every device gives the same bytes.
enum class Device {
  kAuto,       ///< The GPU when one works and the job repays starting it, otherwise the CPU.
  kCpu,        ///< Threads and SIMD.
  kCuda,       ///< An NVIDIA GPU, or a DeviceError that says why not.
  kReference,  ///< Plain loops on one thread. Slow; it exists to check the others.
};

struct Progress {
  /// The stage while a pipe stalls. `done` is then the bytes that have passed through it.
  static constexpr std::string_view kWaiting = "waiting";

  std::string_view stage;   ///< What is going on, such as "counting". Valid during the callback.
  std::uint64_t done = 0;   ///< Work finished, in units that take about equal time.
  std::uint64_t total = 0;  ///< All the work of this stage, or 0 if that is not known.
};

struct GpuOptions {
  int index = 0;                 ///< The CUDA device number.
  std::size_t memory_limit = 0;  ///< The most bytes to allocate on it; 0 allows all that is free.
  void* stream = nullptr;        ///< A cudaStream_t to work on, or null for a private stream.
};

/// How a call runs. Nothing in here changes its result.
struct Execution {
  Device device = Device::kAuto;
  unsigned threads = 0;  ///< 0 uses every core that the process may run on.
  GpuOptions gpu = {};

  /// Called often, and only on the calling thread. Return false to make the call throw Cancelled.
  /// An exception thrown here passes through to the caller.
  std::function<bool(const Progress&)> on_progress = {};

  /// Told of what is unusual but leaves the result right, such as a GPU that was passed over.
  /// Called on the calling thread.
  std::function<void(std::string_view message)> on_warning = {};

  Terms terms = Terms::kFields;  ///< How warnings name options. For errors, see Error::message().

  /// Given a line for a summary of how input was read, such as the column that named the rows.
  /// Called on the calling thread.
  std::function<void(std::string_view label, std::string_view text)> on_note = {};
};

}  // namespace divgroup
