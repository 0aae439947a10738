#include "support/thread_team.hpp"

#include <sched.h>

#include <system_error>
#include <utility>

namespace divgroup {
namespace {

constexpr unsigned kMostThreads = 1024;

thread_local const ThreadTeam* team_of_worker = nullptr;

struct TaskLeft {};

}  // namespace

unsigned resolve_threads(unsigned requested) {
  if (requested != 0) return std::min(requested, kMostThreads);
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kMostThreads;  // a larger machine
  return static_cast<unsigned>(CPU_COUNT(&allowed));
}

ThreadTeam::ThreadTeam(unsigned threads) : size_(resolve_threads(threads)), failures_(size_) {}

ThreadTeam::~ThreadTeam() {
  stopping_ = true;
  ++step_;
  announce(step_began_);
  for (std::thread& worker : workers_) worker.join();
}

void ThreadTeam::run(std::size_t tasks, const std::function<void(std::size_t, unsigned)>& task) {
  run(tasks, task, {});
}

void ThreadTeam::run(std::size_t tasks, const std::function<void(std::size_t, unsigned)>& task,
                     const std::function<void()>& pulse) {
  if (tasks <= 1 || size_ == 1) {
    for (std::size_t index = 0; index < tasks; ++index) task(index, 0);
    return;
  }
  start_workers(std::min<std::size_t>(size_, tasks) - 1);
  task_ = &task;
  tasks_ = tasks;
  next_task_ = 0;
  failed_ = false;
  inside_ -= kClosed;
  ++step_;
  announce(step_began_);
  take_tasks(0);
  inside_ += kClosed;
  if (pulse) pulse_until_ended(pulse);
  await(step_ended_, [this] { return inside_ == kClosed; });

  Failure first;
  for (Failure& slot : failures_) {
    Failure failure = std::exchange(slot, {});
    if (failure.error && (!first.error || failure.index < first.index)) first = std::move(failure);
  }
  if (first.error) std::rethrow_exception(first.error);
}

void ThreadTeam::pulse_until_ended(const std::function<void()>& pulse) {
  const auto ends_soon = [this] {
    std::unique_lock lock(sleep_);
    return step_ended_.wait_for(lock, kPulse, [this] { return inside_ == kClosed; });
  };
  try {
    while (!failures_[0].error && !ends_soon()) pulse();
  } catch (...) {
    failures_[0] = {0, std::current_exception()};
    failed_ = true;
  }
}

bool ThreadTeam::on_worker() { return team_of_worker != nullptr; }

void ThreadTeam::leave_if_failed() {
  if (on_worker() && team_of_worker->failed_) throw TaskLeft();
}

// No result depends on the number of threads, so the team makes do with those that it is given.
void ThreadTeam::start_workers(std::size_t workers) {
  try {
    while (workers_.size() < workers && !refused_) {
      workers_.emplace_back(&ThreadTeam::serve, this, static_cast<unsigned>(workers_.size() + 1),
                            step_.load());
    }
  } catch (const std::system_error&) {
    refused_ = true;
  }
}

void ThreadTeam::serve(unsigned thread, std::uint32_t step) {
  team_of_worker = this;
  while (true) {
    await(step_began_, [&] { return step_ != step; });
    step = step_;
    if (stopping_) return;
    if (inside_++ < kClosed) take_tasks(thread);
    if (--inside_ == kClosed) announce(step_ended_);
  }
}

// Steps follow each other sooner than a sleeping thread wakes, so this polls for a moment first. It
// never yields: on a busy machine each yield would give a whole time slice away.
void ThreadTeam::await(std::condition_variable& change, const std::function<bool()>& ready) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(50);
  while (std::chrono::steady_clock::now() < deadline) {
    if (ready()) return;
  }
  std::unique_lock lock(sleep_);
  change.wait(lock, ready);
}

void ThreadTeam::announce(std::condition_variable& change) {
  const std::lock_guard lock(sleep_);
  change.notify_all();
}

void ThreadTeam::take_tasks(unsigned thread) {
  for (std::size_t index = next_task_++; index < tasks_; index = next_task_++) {
    try {
      (*task_)(index, thread);
    } catch (const TaskLeft&) {
      return;
    } catch (...) {
      failures_[thread] = {index, std::current_exception()};
      failed_ = true;
      next_task_ = tasks_;
    }
  }
}

}  // namespace divgroup
