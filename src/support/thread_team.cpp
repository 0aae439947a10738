#include "support/thread_team.hpp"

#include <sched.h>

#include <chrono>
#include <utility>

namespace divgroup {
namespace {

constexpr unsigned kMostThreads = 1024;

/// Waits until `value` is no longer `old`. Steps follow each other within microseconds, sooner than
/// a sleeping thread wakes, so it polls for a while first.
std::uint32_t await_change(const std::atomic<std::uint32_t>& value, std::uint32_t old) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(300);
  while (value.load() == old && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
  }
  value.wait(old);
  return value.load();
}

}  // namespace

unsigned resolve_threads(unsigned requested) {
  if (requested != 0) return std::min(requested, kMostThreads);
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kMostThreads;  // a larger machine
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

ThreadTeam::ThreadTeam(unsigned threads) : size_(resolve_threads(threads)), failures_(size_) {}

ThreadTeam::~ThreadTeam() {
  task_ = nullptr;
  ++generation_;
  generation_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadTeam::run(std::size_t tasks, const std::function<void(std::size_t, unsigned)>& task) {
  if (tasks <= 1 || size_ == 1) {
    for (std::size_t index = 0; index < tasks; ++index) task(index, 0);
    return;
  }
  while (workers_.size() + 1 < std::min<std::size_t>(size_, tasks)) {
    workers_.emplace_back(&ThreadTeam::serve, this, static_cast<unsigned>(workers_.size() + 1),
                          generation_.load());
  }
  task_ = &task;
  tasks_ = tasks;
  next_task_ = 0;
  busy_workers_ = static_cast<std::uint32_t>(workers_.size());
  ++generation_;
  generation_.notify_all();
  take_tasks(0);
  for (std::uint32_t busy = busy_workers_; busy != 0;) busy = await_change(busy_workers_, busy);

  Failure first;
  for (Failure& slot : failures_) {
    Failure failure = std::exchange(slot, {});
    if (failure.error && (!first.error || failure.index < first.index)) first = std::move(failure);
  }
  if (first.error) std::rethrow_exception(first.error);
}

void ThreadTeam::serve(unsigned thread, std::uint32_t generation) {
  while (true) {
    generation = await_change(generation_, generation);
    if (task_ == nullptr) return;
    take_tasks(thread);
    if (--busy_workers_ == 0) busy_workers_.notify_one();
  }
}

void ThreadTeam::take_tasks(unsigned thread) {
  for (std::size_t index = next_task_++; index < tasks_; index = next_task_++) {
    try {
      (*task_)(index, thread);
    } catch (...) {
      failures_[thread] = {index, std::current_exception()};
      next_task_ = tasks_;
    }
  }
}

}  // namespace divgroup
