#include "tests/cuda_on_cpu/threads.hpp"

#include <sanitizer/common_interface_defs.h>
#include <sanitizer/tsan_interface.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstdlib>
#include <iostream>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "support/random.hpp"

// This file is compiled without ThreadSanitizer, which therefore sees the fibers as threads that
// are ordered by nothing but the release() and acquire() calls below.

uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;

// The linker marks the ends of the section that holds every __shared__ variable.
extern char shared_begin[] __asm__("__start_cuda_shared");
extern char shared_end[] __asm__("__stop_cuda_shared");

namespace cuda_on_cpu {
namespace {

namespace context = boost::context;

constexpr unsigned kWarpSize = 32;
constexpr unsigned kMaxThreads = 1024;
constexpr std::size_t kStackBytes = std::size_t{128} << 10;
constexpr bool kThreadSanitizer = CUDA_ON_CPU_TSAN;
#ifdef __SANITIZE_ADDRESS__
constexpr bool kAddressSanitizer = true;
#else
constexpr bool kAddressSanitizer = false;
#endif

/// What happens before a release() happens before what follows a later acquire().
struct Fence {
  void release() {
    if constexpr (kThreadSanitizer) __tsan_release(this);
  }
  void acquire() {
    if constexpr (kThreadSanitizer) __tsan_acquire(this);
  }
};

/// A stack that is waiting to run, with what the sanitizers know it by.
struct Context {
  context::fiber fiber;
  const void* stack_bottom = nullptr;
  std::size_t stack_bytes = 0;
  void* tsan_fiber = nullptr;

  /// Returns when that stack resumes this one.
  void resume() {
    void* fake_stack = nullptr;
    if constexpr (kAddressSanitizer) {
      __sanitizer_start_switch_fiber(&fake_stack, stack_bottom, stack_bytes);
    }
    if constexpr (kThreadSanitizer) {
      __tsan_switch_to_fiber(tsan_fiber, __tsan_switch_to_fiber_no_sync);
    }
    fiber = std::move(fiber).resume();
    resumed_us(fake_stack);
  }

  void resumed_us(void* fake_stack) {
    if constexpr (kAddressSanitizer) {
      __sanitizer_finish_switch_fiber(fake_stack, &stack_bottom, &stack_bytes);
    }
  }
};

enum class State { kReady, kInWarpExchange, kAtBlockBarrier, kFinished };

struct Thread {
  State state = State::kReady;
  unsigned block_barriers = 0;  ///< How many it has passed.
  unsigned warp_barriers = 0;

  // What it is waiting for, and the answer.
  int line = 0;
  unsigned mask = 0;
  unsigned source_lane = 0;
  std::uint64_t value = 0;
  std::uint64_t* gathered = nullptr;
  void* operands = nullptr;
  void (*instruction)(void* const*) = nullptr;
  Exchange result;
};

class Scheduler {
 public:
  void run_grid(dim3 blocks, unsigned threads, std::size_t shared_bytes,
                const std::function<void()>& kernel) {
    if (threads % kWarpSize != 0) misuse("this layer runs only whole warps");
    if constexpr (kThreadSanitizer) scheduler_.tsan_fiber = __tsan_get_current_fiber();
    kernel_ = &kernel;
    blockDim = dim3(threads);
    for (const unsigned block : shuffled(blocks.x * blocks.y * blocks.z)) {
      blockIdx = {block % blocks.x, block / blocks.x % blocks.y, block / blocks.x / blocks.y};
      dynamic_shared_ = std::vector(shared_bytes, std::byte{0x5a});
      run_block(std::span(threads_).first(threads));
    }
  }

  std::byte* dynamic_shared() { return dynamic_shared_.data(); }

  bool block_barrier(bool vote, int line) {
    Thread& thread = threads_[threadIdx.x];
    thread.line = line;
    thread.value = vote ? 1 : 0;
    // Two fences take turns, or a fast thread's next release would reach a slow one's acquire.
    Fence& fence = block_fences_[thread.block_barriers++ % 2];
    fence.release();
    suspend(State::kAtBlockBarrier);
    fence.acquire();
    return thread.result.value != 0;
  }

  Exchange warp_exchange(unsigned mask, std::uint64_t value, unsigned source_lane) {
    if ((mask >> threadIdx.x % kWarpSize & mask >> source_lane & 1) == 0) {
      misuse("a warp-wide call's mask leaves out the calling lane or its source");
    }
    Thread& thread = threads_[threadIdx.x];
    thread.mask = mask;
    thread.value = value;
    thread.source_lane = source_lane;
    suspend(State::kInWarpExchange);
    return thread.result;
  }

  void warp_gather(unsigned mask, std::uint64_t value, std::uint64_t* of_lanes) {
    Thread& thread = threads_[threadIdx.x];
    thread.gathered = of_lanes;
    warp_exchange(mask, value, threadIdx.x % kWarpSize);
    thread.gathered = nullptr;
  }

  void warp_instruction(void* operands, void (*run)(void* const*)) {
    Thread& thread = threads_[threadIdx.x];
    thread.operands = operands;
    thread.instruction = run;
    warp_exchange(~0U, 0, 0);
    thread.instruction = nullptr;
  }

  void warp_barrier(unsigned mask) {
    Fence& fence = warp_fences_[threadIdx.x / kWarpSize][threads_[threadIdx.x].warp_barriers++ % 2];
    fence.release();
    warp_exchange(mask, 0, threadIdx.x % kWarpSize);
    fence.acquire();
  }

 private:
  std::vector<unsigned> shuffled(unsigned count) {
    std::vector<unsigned> order(count);
    std::iota(order.begin(), order.end(), 0U);
    random_.shuffle(order);
    return order;
  }

  /// A block finds rubbish in its shared memory. The section includes AddressSanitizer's red zones.
  [[gnu::no_sanitize_address]] static void scramble_shared_memory() {
    for (volatile char* byte = shared_begin; byte != shared_end; ++byte) *byte = 0x5a;
  }

  void run_block(std::span<Thread> threads) {
    scramble_shared_memory();
    std::ranges::fill(threads, Thread{});
    block_start_.release();
    do {
      for (const unsigned warp : shuffled(threads.size() / kWarpSize)) run_warp(warp * kWarpSize);
    } while (open_block_barrier(threads));
    block_end_.acquire();
  }

  void run_warp(unsigned first) {
    const std::span<Thread> lanes = std::span(threads_).subspan(first, kWarpSize);
    const std::vector<unsigned> order = shuffled(kWarpSize);
    do {
      for (const unsigned lane : order) {
        if (lanes[lane].state == State::kReady) resume(first + lane);
      }
    } while (std::ranges::any_of(order, [&](unsigned lane) { return exchange(lanes, lane); }));
  }

  /// Completes the exchange that `lane` is waiting in, if all of its lanes have arrived.
  static bool exchange(std::span<Thread> lanes, unsigned lane) {
    if (lanes[lane].state != State::kInWarpExchange) return false;
    const unsigned mask = lanes[lane].mask;
    unsigned non_zero = 0;
    void* operands[kWarpSize];
    for (unsigned i = 0; i < kWarpSize; ++i) {
      if ((mask >> i & 1) == 0) continue;
      if (lanes[i].state != State::kInWarpExchange || lanes[i].mask != mask) return false;
      if (lanes[i].instruction != lanes[lane].instruction ||
          (lanes[i].gathered == nullptr) != (lanes[lane].gathered == nullptr)) {
        misuse("a warp's lanes are in different calls");
      }
      if (lanes[i].value != 0) non_zero |= 1U << i;
      operands[i] = lanes[i].operands;
    }
    if (lanes[lane].instruction != nullptr) lanes[lane].instruction(operands);
    std::uint64_t* gathered = lanes[std::countr_zero(mask)].gathered;
    for (unsigned i = 0; i < kWarpSize; ++i) {
      if ((mask >> i & 1) == 0) continue;
      if (gathered != nullptr) gathered[i] = lanes[i].value;
      lanes[i].result = {lanes[lanes[i].source_lane].value, non_zero};
      lanes[i].state = State::kReady;
    }
    return true;
  }

  /// Called when no thread can run. Returns false if that is because all have finished.
  static bool open_block_barrier(std::span<Thread> threads) {
    const auto finished = [](const Thread& thread) { return thread.state == State::kFinished; };
    if (std::ranges::all_of(threads, finished)) return false;
    std::uint64_t any = 0;
    for (const Thread& thread : threads) {
      if (thread.state != State::kAtBlockBarrier || thread.line != threads[0].line) {
        misuse("some threads never reach a barrier or a warp-wide call that others wait in");
      }
      any |= thread.value;
    }
    for (Thread& thread : threads) {
      thread.result.value = any;
      thread.state = State::kReady;
    }
    return true;
  }

  void resume(unsigned index) {
    if (!contexts_[index].fiber) start(contexts_[index]);
    threadIdx = {index, 0, 0};
    contexts_[index].resume();
  }

  void suspend(State state) {
    threads_[threadIdx.x].state = state;
    scheduler_.resume();
  }

  /// A fiber serves the same thread number in every block, and never ends.
  void start(Context& thread) {
    context::protected_fixedsize_stack stacks(kStackBytes);
    const context::stack_context stack = stacks.allocate();
    thread.stack_bottom = static_cast<char*>(stack.sp) - stack.size;
    thread.stack_bytes = stack.size;
    if constexpr (kThreadSanitizer) thread.tsan_fiber = __tsan_create_fiber(0);
    thread.fiber =
        context::fiber(std::allocator_arg, context::preallocated(stack.sp, stack.size, stack),
                       stacks, [this](context::fiber&& scheduler) -> context::fiber {
                         scheduler_.fiber = std::move(scheduler);
                         scheduler_.resumed_us(nullptr);
                         for (;;) {
                           block_start_.acquire();
                           (*kernel_)();
                           block_end_.release();
                           suspend(State::kFinished);
                         }
                       });
  }

  divgroup::Random random_{1};
  const std::function<void()>* kernel_ = nullptr;
  std::vector<std::byte> dynamic_shared_;
  Context scheduler_;
  std::array<Context, kMaxThreads> contexts_;
  std::array<Thread, kMaxThreads> threads_;
  Fence block_start_;
  Fence block_end_;
  Fence block_fences_[2];
  Fence warp_fences_[kMaxThreads / kWarpSize][2];
};

/// Never destroyed: unwinding the fibers would switch stacks behind the sanitizers' backs.
Scheduler& scheduler = *new Scheduler;

}  // namespace

void misuse(std::string_view what) {
  std::cerr << "cuda_on_cpu: " << what << '\n';
  std::abort();
}

void run_grid(dim3 blocks, unsigned threads_per_block, std::size_t shared_bytes,
              const std::function<void()>& kernel) {
  scheduler.run_grid(blocks, threads_per_block, shared_bytes, kernel);
}

std::byte* dynamic_shared_memory() { return scheduler.dynamic_shared(); }

bool block_barrier(bool vote, int line) { return scheduler.block_barrier(vote, line); }

Exchange warp_exchange(unsigned mask, std::uint64_t value, unsigned source_lane) {
  return scheduler.warp_exchange(mask, value, source_lane);
}

void warp_gather(unsigned mask, std::uint64_t value, std::uint64_t* of_lanes) {
  scheduler.warp_gather(mask, value, of_lanes);
}

void warp_instruction(void* operands, void (*run)(void* const*)) {
  scheduler.warp_instruction(operands, run);
}

void warp_barrier(unsigned mask) { scheduler.warp_barrier(mask); }

}  // namespace cuda_on_cpu
