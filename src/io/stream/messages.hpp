#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "divgroup/error.hpp"
#include "divgroup/files.hpp"
#include "io/stream/input_file.hpp"
#include "support/progress.hpp"

// Every error and warning about a file starts with its name and, where there is one, the line.
namespace divgroup {

/// Stands for the line number where a message is about the whole file.
inline constexpr std::uint64_t kWholeFile = 0;

inline constexpr std::string_view kReadingGroups = "reading groups";
inline constexpr std::string_view kReadingVectors = "reading vectors";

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

inline std::string empty_shard_message(std::string_view name) {
  return fmt::format("{}: it holds no words", name);
}

}  // namespace divgroup
