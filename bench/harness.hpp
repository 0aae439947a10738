#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "divgroup/execution.hpp"

namespace divgroup::bench {

/// Does the work, and returns a checksum of the result.
using Work = std::function<std::uint64_t(const Execution&)>;

/// Registers `name/DEVICE` for each device; a device that this machine lacks is reported as
/// skipped. `prepare` makes the input, untimed. If the CPU is among the devices, the others report
/// their time over its time as `x_cpu`, and fail if their checksum differs from its checksum.
void add_job(const std::string& name, const std::vector<Device>& devices,
             const std::function<Work()>& prepare);

/// Whether any job's devices disagreed.
bool any_mismatch();

std::uint64_t checksum(std::span<const std::uint32_t> values);

inline const std::vector<Device> kAllDevices = {Device::kCpu, Device::kCuda, Device::kReference};
inline const std::vector<Device> kFastDevices = {Device::kCpu, Device::kCuda};

}  // namespace divgroup::bench
