#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

#include "divgroup/execution.hpp"
#include "divgroup/report.hpp"

namespace divgroup::cli {

/// Standard error: summaries, warnings, errors and, on a terminal, a bar for work that takes long.
class Console {
 public:
  Console() = default;
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console() { erase_bar(); }

  /// Routes the execution's progress and warnings here. Quiet leaves only warnings and errors.
  void attach(Execution& execution, bool quiet);

  void summarise(const Report& report);
  void warn(std::string_view message);
  void fail(std::string_view message);

  /// Call this before writing to standard output, which may be the same terminal.
  void erase_bar();

 private:
  using Clock = std::chrono::steady_clock;

  void show(const Progress& progress);

  bool quiet_ = false;
  bool bar_shown_ = false;
  std::string stage_;
  std::uint64_t done_ = 0;
  Clock::time_point stage_began_;
  Clock::time_point next_draw_;
};

}  // namespace divgroup::cli
