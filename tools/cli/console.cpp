#include "console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace divgroup::cli {
namespace {

using namespace std::chrono_literals;

/// A closed or full standard error must not fail the work.
void print(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::string clock_time(double seconds) {
  const auto whole = static_cast<std::uint64_t>(std::min(seconds, 1e7));
  return whole < 3600 ? fmt::format("{}:{:02}", whole / 60, whole % 60)
                      : fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

void Console::attach(Execution& execution, bool quiet) {
  quiet_ = quiet;
  execution.on_warning = [this](std::string_view message) { warn(message); };
  execution.on_note = [this](std::string_view label, std::string_view text) {
    summarise({{}, {{std::string(label), std::string(text)}}});
  };
  if (quiet || isatty(STDERR_FILENO) == 0) return;
  next_draw_ = Clock::now() + 500ms;
  execution.on_progress = [this](const Progress& progress) {
    // While a pipe stalls, the user or another program may be writing on the terminal.
    if (progress.stage != Progress::kWaiting) show(progress);
    return true;
  };
}

void Console::show(const Progress& progress) {
  const Clock::time_point now = Clock::now();
  if (progress.stage != stage_ || progress.done < done_) {
    stage_ = progress.stage;
    stage_began_ = now;
  }
  done_ = progress.done;
  if (now < next_draw_) return;
  next_draw_ = now + 100ms;
  bar_shown_ = true;

  const double seconds = std::chrono::duration<double>(now - stage_began_).count();
  if (progress.total == 0 || progress.done == 0) {
    return print(fmt::format("\r\033[K{}  {} so far", stage_, clock_time(seconds)));
  }
  constexpr std::size_t kWidth = 24;
  const double part =
      std::min(1.0, static_cast<double>(done_) / static_cast<double>(progress.total));
  print(fmt::format("\r\033[K{}  [{:-<{}}] {:3.0f}%  {} left", stage_,
                    std::string(static_cast<std::size_t>(part * kWidth), '#'), kWidth, 100 * part,
                    clock_time(seconds * (1 - part) / part + 0.5)));
}

void Console::erase_bar() {
  if (bar_shown_) print("\r\033[K");
  bar_shown_ = false;
}

void Console::summarise(const Report& report) {
  erase_bar();
  if (!quiet_) print(report.text());
}

void Console::warn(std::string_view message) {
  erase_bar();
  print(fmt::format("divgroup: warning: {}\n", printable(message)));
}

void Console::fail(std::string_view message) {
  erase_bar();
  print(fmt::format("divgroup: error: {}\n", printable(message)));
}

}  // namespace divgroup::cli
