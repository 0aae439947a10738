#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "backend/simd.hpp"

namespace divgroup {

/// Threads and SIMD. 0 threads takes every available core.
std::unique_ptr<Backend> make_cpu_backend(unsigned threads, const cpu::Kernels& kernels,
                                          const Tuning& tuning = {});

}  // namespace divgroup
