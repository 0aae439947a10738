#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace divgroup {

/// The number of threads that Execution::threads stands for.
unsigned resolve_threads(unsigned requested);

/// The calling thread and some workers, for the length of one library call. No thread outlives the
/// call, so a process may fork afterwards, and there is no runtime to clash with PyTorch's.
class ThreadTeam {
 public:
  static constexpr std::chrono::milliseconds kPulse{50};

  /// 0 takes every available core. Workers start when there is first work for them, if the
  /// system lets them, so a task must never wait for one that has not begun.
  explicit ThreadTeam(unsigned threads);
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  [[nodiscard]] unsigned size() const { return size_; }

  /// Calls `task(index, thread)` for each index below `tasks`, handed out in rising order; thread 0
  /// is the caller. After a task throws no more are started, and the exception of the lowest index
  /// is thrown again here.
  void run(std::size_t tasks, const std::function<void(std::size_t, unsigned)>& task);

  /// The same for tasks that may be long. While the caller waits for the workers' last ones, it
  /// calls `pulse` after each kPulse. That may throw too.
  void run(std::size_t tasks, const std::function<void(std::size_t, unsigned)>& task,
           const std::function<void()>& pulse);

  /// Whether this thread is a worker of some team.
  static bool on_worker();

  /// Ends a worker's task, by an exception that the team catches, if another task has thrown.
  /// Not for a task of a team that a worker made.
  static void leave_if_failed();

  /// Calls `task(begin, end, thread)` for pieces of [0, items) that are at most `piece` long.
  template <class Task>
  void run_ranges(std::size_t items, std::size_t piece, const Task& task) {
    run((items + piece - 1) / piece, [&](std::size_t index, unsigned thread) {
      task(index * piece, std::min(items, (index + 1) * piece), thread);
    });
  }

 private:
  struct Failure {
    std::size_t index = 0;
    std::exception_ptr error;
  };

  static constexpr std::uint32_t kClosed = 1U << 31;

  void start_workers(std::size_t workers);
  void serve(unsigned thread, std::uint32_t step);
  void take_tasks(unsigned thread);
  void pulse_until_ended(const std::function<void()>& pulse);
  void await(std::condition_variable& change, const std::function<bool()>& ready);
  void announce(std::condition_variable& change);

  unsigned size_;
  bool refused_ = false;  // the system would not start another thread
  const std::function<void(std::size_t, unsigned)>* task_ = nullptr;
  std::size_t tasks_ = 0;
  std::vector<Failure> failures_;  // one for each thread
  alignas(64) std::atomic<std::size_t> next_task_ = 0;
  alignas(64) std::atomic<std::uint32_t> step_ = 0;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> failed_ = false;

  /// The workers inside the step, plus kClosed once no more may enter. A step waits only for those
  /// that entered, so a worker whose core is busy with another program holds nothing up.
  alignas(64) std::atomic<std::uint32_t> inside_ = kClosed;

  std::mutex sleep_;
  std::condition_variable step_began_;
  std::condition_variable step_ended_;
  std::vector<std::thread> workers_;
};

}  // namespace divgroup
