#pragma once

#include <algorithm>
#include <chrono>

#include "data/directions.hpp"
#include "divgroup/error.hpp"
#include "divgroup/execution.hpp"

namespace divgroup {

/// Returns `job(execution)`, for a job that reads the keeper's rows. If they change, it ends soon,
/// and with the keeper's error in place of its result or of any Error that such rows led it to.
template <class Job>
auto while_unchanged(const RowKeeper* keeper, const Execution& execution, const Job& job) {
  if (keeper == nullptr) return job(execution);
  using Clock = std::chrono::steady_clock;
  Clock::time_point due;
  const auto check = [&] {
    const Clock::time_point start = Clock::now();
    keeper->check();
    // Asking after thousands of files takes no more than a hundredth of the time.
    due = start +
          std::max<Clock::duration>(std::chrono::milliseconds(50), 100 * (Clock::now() - start));
  };
  Execution watched = execution;
  watched.on_progress = [&](const Progress& progress) {
    if (execution.on_progress && !execution.on_progress(progress)) return false;
    if (Clock::now() >= due) check();
    return true;
  };
  check();
  try {
    auto result = job(watched);
    keeper->check();
    return result;
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    keeper->check();
    throw;
  }
}

/// The same for vectors, which may be null.
template <class Job>
auto while_unchanged(const Vectors* vectors, const Execution& execution, const Job& job) {
  const RowsInPlace* rows = vectors != nullptr ? directions_of(*vectors).in_place : nullptr;
  return while_unchanged(rows != nullptr ? rows->keeper.get() : nullptr, execution, job);
}

}  // namespace divgroup
