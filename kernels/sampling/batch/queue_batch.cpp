#include "kernels/sampling/batch/queue_batch.hpp"

#include <string>

#include "kernels/runtime/gpu.hpp"
#include "kernels/sampling/batch/designs.hpp"

namespace divgroup::gpu {
namespace {

int gpu_of(const void* data, const char* name) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, data), "locating the batch");
  if (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged) {
    throw InputError(std::string(name) + " must be in a GPU's memory; put it on the batch's GPU");
  }
  return attributes.device;
}

void require_on_gpu(int index, const void* data, const char* name) {
  if (const int found = gpu_of(data, name); found != index) {
    throw InputError(std::string(name) + " is on GPU " + std::to_string(found) +
                     ", but the batch is on GPU " + std::to_string(index) + "; put it there");
  }
}

}  // namespace

std::size_t work_bytes_of_batch(const BatchTask& task) {
  if (task.limit == 0 || task.batch.rows == 0) return 0;
  const int index = gpu_of(task.batch.data, "the batch");
  const CurrentDevice current(index);
  const GpuTraits traits = traits_of_gpu(index);
  return prefers_gram(task, traits) ? gram_work_bytes(task) : direct_work_bytes(task, traits);
}

void queue_batch(const BatchTask& task, std::int64_t* picks, const GpuWork& work) {
  if (task.limit == 0) return;
  // Without rows, only the result is touched, and the other pointers may be anything.
  const bool has_rows = task.batch.rows > 0;
  const int index = has_rows ? gpu_of(task.batch.data, "the batch") : gpu_of(picks, "the result");
  if (has_rows) {
    require_on_gpu(index, picks, "the result");
    if (task.mask.data != nullptr) require_on_gpu(index, task.mask.data, "the mask");
    if (task.scores.data != nullptr) require_on_gpu(index, task.scores.data, "the array of scores");
    if (task.firsts != nullptr) require_on_gpu(index, task.firsts, "the array of first picks");
  }
  const CurrentDevice current(index);
  const GpuTraits traits = traits_of_gpu(index);
  const bool gram = prefers_gram(task, traits);
  const std::size_t needed = gram ? gram_work_bytes(task) : direct_work_bytes(task, traits);
  if (work.bytes < needed) {
    throw InputError("the work space has " + std::to_string(work.bytes) + " bytes; give it " +
                     std::to_string(needed) + ", as batch_work_bytes() says");
  }
  if (needed > 0) require_on_gpu(index, work.memory, "the work space");
  cudaStream_t stream =
      work.stream != nullptr ? static_cast<cudaStream_t>(work.stream) : cudaStreamLegacy;
  if (gram) return queue_gram(task, picks, work.memory, stream);
  queue_direct(task, traits, picks, work.memory, stream);
}

}  // namespace divgroup::gpu
