#include <fmt/format.h>

#include <cstdint>
#include <string_view>

#include "backend/device/cuda_loader.hpp"
#include "divgroup/error.hpp"
#include "sampling/batch/batch.hpp"

namespace divgroup {
namespace {

/// A misaligned load would cost the whole process its GPU.
void require_alignment(const void* data, std::size_t bytes, std::string_view name) {
  if (reinterpret_cast<std::uintptr_t>(data) % bytes == 0) return;
  throw InputError(
      fmt::format("{} is not aligned to {} bytes; use a new allocation for it", name, bytes));
}

}  // namespace

std::size_t batch_work_bytes(const BatchView& batch, const BatchOptions& options) {
  const std::optional<BatchTask> task = checked_batch(batch, options);
  return task ? cuda_plugin().batch_work_bytes(*task) : 0;
}

void farthest_first_batch_on_gpu(const BatchView& batch, const BatchOptions& options,
                                 std::span<std::int64_t> picks, const GpuWork& work) {
  const std::optional<BatchTask> task = checked_batch(batch, options);
  check_picks_size(batch, options, picks.size());
  if (!task) return;
  require_alignment(batch.data, size_of(batch.type), "the batch");
  require_alignment(task->scores.data, size_of(task->scores.type), "the array of scores");
  require_alignment(task->firsts, sizeof(std::int64_t), "the array of first picks");
  require_alignment(picks.data(), sizeof(std::int64_t), "the result");
  require_alignment(work.memory, 16, "the work space");
  cuda_plugin().queue_batch(*task, picks.data(), work);
}

}  // namespace divgroup
