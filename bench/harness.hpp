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
/// skipped. `prepare` makes the input, untimed. Each reports its time over the CPU's as `x_cpu`,
/// and fails if its checksum differs from the CPU's.
void add_job(const std::string& name, const std::vector<Device>& devices,
             const std::function<Work()>& prepare);

/// Whether any job's devices disagreed.
bool any_mismatch();

std::uint64_t checksum(std::span<const std::uint32_t> values);

inline const std::vector<Device> kAllDevices = {Device::kCpu, Device::kCuda, Device::kReference};
inline const std::vector<Device> kFastDevices = {Device::kCpu, Device::kCuda};

}  // namespace divgroup::bench
