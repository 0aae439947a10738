#include "kernels/runtime/gpu.hpp"

#include <bit>
#include <iterator>
#include <string>

#include "kernels/runtime/blas.hpp"
#include "kernels/runtime/pinned.hpp"

namespace divgroup::gpu {
namespace {

/// The runtime would otherwise report a failure again, from the next launch.
void clear_error() { static_cast<void>(cudaGetLastError()); }

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

std::string driver_problem() {
  int version = 0;  // stays 0 without a driver
  ignore(cudaDriverGetVersion(&version));
  const std::string remedy = "install one that supports CUDA " + version_text(CUDART_VERSION);
  if (version == 0) return "no NVIDIA driver was found; " + remedy + ", or use the CPU";
  return "the NVIDIA driver is too old: it supports CUDA " + version_text(version) + "; " + remedy +
         ", or use the CPU";
}

}  // namespace

void ignore(cudaError_t status) {
  if (status != cudaSuccess) clear_error();
}

void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  clear_error();
  switch (status) {
    case cudaErrorInsufficientDriver:
    case cudaErrorStubLibrary:
    case cudaErrorCallRequiresNewerDriver:
    case cudaErrorUnsupportedPtxVersion:
      throw DeviceError(driver_problem());
    case cudaErrorNoDevice:
      throw DeviceError(
          "the NVIDIA driver sees no GPU; check CUDA_VISIBLE_DEVICES, or use the CPU");
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorInvalidDeviceFunction:
      throw DeviceError(
          "this build has no code for the GPU; rebuild with its compute capability in "
          "CMAKE_CUDA_ARCHITECTURES, or use the CPU");
    case cudaErrorMemoryAllocation:
      throw OutOfMemory("the GPU ran out of memory while " + std::string(action) +
                        "; free some of it, or use the CPU");
    case cudaErrorIllegalAddress:  // the runtime documents these as fatal to the process's context
    case cudaErrorLaunchTimeout:
    case cudaErrorAssert:
    case cudaErrorHardwareStackError:
    case cudaErrorIllegalInstruction:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
    case cudaErrorInvalidPc:
    case cudaErrorLaunchFailure:
    case cudaErrorECCUncorrectable:
      throw DeviceError("the GPU failed while " + std::string(action) + ": " +
                        cudaGetErrorString(status) +
                        "; no library in this process can use it again, so restart the process");
    default:
      throw DeviceError("the GPU failed while " + std::string(action) + ": " +
                        cudaGetErrorString(status));
  }
}

int count_gpus() {
  int count = 0;
  check(cudaGetDeviceCount(&count), "starting CUDA");
  check(count == 0 ? cudaErrorNoDevice : cudaSuccess, "starting CUDA");
  return count;
}

CurrentDevice::CurrentDevice(int index) {
  const int count = count_gpus();
  if (index < 0 || index >= count) {
    throw DeviceError("there is no GPU " + std::to_string(index) + "; choose an index from 0 to " +
                      std::to_string(count - 1));
  }
  check(cudaGetDevice(&previous_), "reading the current device");
  check(cudaSetDevice(index), "selecting the device");
}

CurrentDevice::CurrentDevice(int index, std::nothrow_t /*for_clean_up*/) noexcept
    : previous_(index) {
  ignore(cudaGetDevice(&previous_));
  ignore(cudaSetDevice(index));
}

CurrentDevice::~CurrentDevice() { ignore(cudaSetDevice(previous_)); }

Event::Event(unsigned flags) {
  check(cudaEventCreateWithFlags(&event_, flags), "creating an event");
}

void Event::record(cudaStream_t stream) const {
  check(cudaEventRecord(event_, stream), "recording an event");
}

void Event::wait() const { check(cudaEventSynchronize(event_), "running its queued work"); }

void Event::hold_up(cudaStream_t stream) const {
  check(cudaStreamWaitEvent(stream, event_, 0), "ordering two streams");
}

double Event::seconds_since(const Event& start) const {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start.event_, event_), "timing its work");
  return milliseconds / 1e3;
}

Gpu::Gpu(const GpuOptions& options, const Tuning& tuning)
    : options_(options),
      timings_(tuning.timings),
      stream_(static_cast<cudaStream_t>(options.stream)),
      arrays_apart_(tuning.arrays_apart) {
  if (options_.stream != nullptr) return;
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
}

Gpu::~Gpu() {
  blas_.reset();
  pinned_.reset();
  if (options_.stream == nullptr) ignore(cudaStreamDestroy(stream_));
}

const Blas& Gpu::blas() {
  if (!blas_) blas_ = std::make_unique<Blas>(*this);
  return *blas_;
}

void Gpu::wait() const {
  check(cudaStreamSynchronize(stream_), "running its queued work");
  if (pinned_) pinned_->reuse();
}

std::size_t Gpu::l2_cache_bytes() const {
  int bytes = 0;
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, options_.index),
        "reading the cache size");
  return static_cast<std::size_t>(bytes);
}

std::size_t Gpu::available_bytes() const {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measuring the free memory");
  if (options_.memory_limit == 0) return free;
  return std::min(free, options_.memory_limit - allocated_bytes_);
}

Gpu::Block& Gpu::open_block(std::size_t bytes) {
  if (options_.memory_limit != 0 && allocated_bytes_ + bytes > options_.memory_limit) {
    throw OutOfMemory("the job needs at least " + std::to_string(allocated_bytes_ + bytes) +
                      " bytes, which passes the GPU memory limit of " +
                      std::to_string(options_.memory_limit) + " bytes; raise it, or use the CPU");
  }
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocating " + std::to_string(bytes) + " bytes");
  allocated_bytes_ += bytes;
  return blocks_[memory] = {static_cast<std::byte*>(memory), bytes, 1};
}

void* Gpu::allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  if (!carving_) return open_block(bytes).start;
  const std::size_t offset = round_up(carved_, 256);
  carved_ = offset + bytes;
  if (carved_from_ == nullptr) return nullptr;
  ++carved_from_->users;
  return carved_from_->start + offset;
}

void Gpu::release(void* memory) noexcept {
  const auto holder = std::prev(blocks_.upper_bound(memory));
  Block& block = holder->second;
  if (--block.users > 0) return;
  ignore(cudaStreamSynchronize(stream_));  // kernels may still be using it
  ignore(cudaFree(block.start));
  allocated_bytes_ -= block.bytes;
  blocks_.erase(holder);
}

void Gpu::upload_rows(std::size_t rows, std::size_t row_bytes, void* to,
                      const std::function<void(std::size_t, std::size_t, std::byte*)>& fill) const {
  if (rows == 0) return;
  const std::size_t wanted =
      std::clamp<std::size_t>(std::bit_ceil(rows * row_bytes), 1 << 16, PinnedBuffers::kMostBytes);
  if (!pinned_ || pinned_->bytes_in_each() < wanted) {
    pinned_.reset();
    pinned_ = std::make_unique<PinnedBuffers>(stream_, wanted);
  }
  const std::size_t piece = pinned_->bytes_in_each() / row_bytes;
  for (std::size_t first = 0; first < rows; first += piece) {
    const std::size_t count = std::min(piece, rows - first);
    std::byte* bytes = pinned_->take(count * row_bytes);
    fill(first, count, bytes);
    check(cudaMemcpyAsync(static_cast<std::byte*>(to) + first * row_bytes, bytes, count * row_bytes,
                          cudaMemcpyHostToDevice, stream_),
          "copying memory");
  }
}

}  // namespace divgroup::gpu
