#pragma once

#include "support/progress.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

/// For long work that any thread of a team may get. On the calling thread it is report_progress().
/// On a worker it ends the task if another has thrown, as the caller's does when it is stopped.
inline void keep_alive(const Execution& execution, const Progress& progress) {
  if (ThreadTeam::on_worker()) return ThreadTeam::leave_if_failed();
  report_progress(execution, progress.stage, progress.done, progress.total);
}

}  // namespace divgroup
