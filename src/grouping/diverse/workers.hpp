#pragma once

#include <cstddef>
#include <functional>

#include "backend/simd.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// What runs the host's part of the diverse method. None of it changes a result.
struct Workers {
  ThreadTeam team;
  const cpu::Kernels& kernels;
  std::function<void()> pulse;       ///< Reports progress, and throws to cancel.
  std::size_t vacancies_filled = 0;  ///< In this pass.

  /// Calls `task(begin, end, thread)` for pieces of [0, items), with a pulse now and then.
  template <class Task>
  void run_on_threads(std::size_t items, std::size_t piece, const Task& task) {
    team.run_ranges(items, piece, [&](std::size_t begin, std::size_t end, unsigned thread) {
      if (thread == 0 && begin > 0) pulse();
      task(begin, end, thread);
    });
  }

  /// The same for `task(begin, end)`.
  template <class Task>
  void run(std::size_t items, std::size_t piece, const Task& task) {
    run_on_threads(items, piece,
                   [&](std::size_t begin, std::size_t end, unsigned) { task(begin, end); });
  }
};

}  // namespace divgroup
