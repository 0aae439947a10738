#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "backend/backend.hpp"
#include "backend/batch_task.hpp"
#include "backend/simd.hpp"

namespace divgroup {

/// Throws InputError for shapes or options that do not fit. There is no task without items.
std::optional<BatchTask> checked_batch(const BatchView& batch, const BatchOptions& options);

/// Throws InputError unless the result has this many numbers.
void check_picks_size(const BatchView& batch, const BatchOptions& options, std::size_t size);

/// Orders a batch that lies on the host: on the back end if that is a GPU, and otherwise on the
/// execution's device.
void order_batch_on(Backend& backend, const BatchTask& task, std::span<std::int64_t> picks,
                    const Execution& execution);

/// The same on the CPU, with these loops.
void order_batch_on_cpu(const BatchTask& task, std::span<std::int64_t> picks,
                        const cpu::Kernels& kernels, const Execution& execution);

}  // namespace divgroup
