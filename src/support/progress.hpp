#pragma once

#include <cstdint>
#include <string_view>

#include "divgroup/error.hpp"
#include "divgroup/execution.hpp"

namespace divgroup {

/// Tells the caller how far the work is, and throws Cancelled if the caller says stop.
inline void report_progress(const Execution& execution, std::string_view stage, std::uint64_t done,
                            std::uint64_t total) {
  if (execution.on_progress && !execution.on_progress({stage, done, total})) throw Cancelled();
}

/// report_progress() for one stage, as a function of (done, total).
inline auto progress_of(const Execution& execution, std::string_view stage) {
  return [&execution, stage](std::uint64_t done, std::uint64_t total) {
    report_progress(execution, stage, done, total);
  };
}

inline void warn(const Execution& execution, std::string_view draft) {
  if (execution.on_warning) execution.on_warning(detail::spell(draft, execution.terms));
}

inline void note(const Execution& execution, std::string_view label, std::string_view draft) {
  if (execution.on_note) execution.on_note(label, detail::spell(draft, execution.terms));
}

}  // namespace divgroup
