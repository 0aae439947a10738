#pragma once

#include <chrono>
#include <cstdint>

#include "divgroup/execution.hpp"

namespace divgroup {

/// Waits on a pipe, a socket or a terminal, and lets the caller stop a call meanwhile: see
/// keep_alive().
class PipeWatch {
 public:
  /// It keeps a copy of the callback.
  explicit PipeWatch(const Execution& execution = {})
      : execution_{.on_progress = execution.on_progress} {}

  /// Whether anyone could stop the wait.
  [[nodiscard]] bool has_listener() const { return static_cast<bool>(execution_.on_progress); }

  /// Begins a read or write, which may wait many times on a pipe that trickles.
  void begin() { last_report_ = Clock::now(); }

  /// Returns when poll() finds one of the events, an end or an error. `bytes` have passed so far.
  void await(int descriptor, short events, std::uint64_t bytes);

  /// Waits a moment, for what cannot be polled.
  void pause();

 private:
  using Clock = std::chrono::steady_clock;

  Execution execution_;
  Clock::time_point last_report_;
};

}  // namespace divgroup
