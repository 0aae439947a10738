#include "io/stream/pipe_watch.hpp"

#include <poll.h>

#include <cerrno>
#include <thread>

#include "support/keep_alive.hpp"

namespace divgroup {

void PipeWatch::await(int descriptor, short events, std::uint64_t bytes) {
  pollfd request = {descriptor, events, 0};
  for (bool waiting = true; waiting;) {
    const int ready = poll(&request, 1, static_cast<int>(ThreadTeam::kPulse.count()));
    waiting = ready == 0 || (ready < 0 && errno == EINTR);
    if (Clock::now() - last_report_ < ThreadTeam::kPulse) continue;
    keep_alive(execution_, {Progress::kWaiting, bytes, 0});
    last_report_ = Clock::now();
  }
}

void PipeWatch::pause() {
  std::this_thread::sleep_for(ThreadTeam::kPulse);
  keep_alive(execution_, {Progress::kWaiting, 0, 0});
}

}  // namespace divgroup
