#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "divgroup/error.hpp"
#include "io/input_file.hpp"

// Every error and warning about a file starts with its name and, where there is one, the line.
namespace divgroup {

/// Stands for the line number where a message is about the whole file.
inline constexpr std::uint64_t kWholeFile = 0;

template <class... Args>
std::string message_at(const InputFile& file, std::uint64_t line, fmt::format_string<Args...> text,
                       Args&&... args) {
  return fmt::format("{}{}: {}", file.name(),
                     line == kWholeFile ? "" : fmt::format(", line {}", line),
                     fmt::format(text, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void fail_at(const InputFile& file, std::uint64_t line,
                          fmt::format_string<Args...> text, Args&&... args) {
  throw InputError(message_at(file, line, text, std::forward<Args>(args)...));
}

}  // namespace divgroup
