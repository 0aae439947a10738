#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"

namespace divgroup {

/// The release of the library, such as "0.1.0".
DIVGROUP_API std::string_view version();

struct GpuDescription {
  std::string name;
  int major = 0;  ///< Compute capability.
  int minor = 0;
  std::size_t memory_bytes = 0;
};

struct Devices {
  unsigned threads = 0;                       ///< What Execution::threads = 0 stands for.
  std::string instruction_set;                ///< The CPU inner loop in use.
  std::vector<std::string> instruction_sets;  ///< All that DIVGROUP_ISA may name here.
  std::vector<GpuDescription> gpus;           ///< In the order of GpuOptions::index.
  std::string why_no_gpu;                     ///< Empty if there is one.
};

DIVGROUP_API Devices list_devices();

/// One generated problem, solved on two devices.
struct CheckResult {
  std::string problem;
  bool same = false;  ///< Whether both gave the same bytes.
  double seconds = 0;
  double baseline_seconds = 0;

  /// If not, the baseline was stopped after that long, and `same` is about the first picks.
  bool baseline_finished = true;
};

struct DeviceCheck {
  Device device = Device::kCpu;
  Device baseline = Device::kReference;
  std::vector<CheckResult> results;
  bool whole_jobs = false;  ///< Library calls from host memory, in place of single steps.
};

/// Checks and times the CPU against the reference and, if there is one, the GPU against the CPU.
/// That takes some seconds. With a GPU, the last check has whole jobs at a million words, or at
/// fewer if memory is short, and takes a minute or two.
DIVGROUP_API std::vector<DeviceCheck> check_devices(const Execution& execution = {});

}  // namespace divgroup
