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
  return fmt::format("{}: skipped it, as it holds no words", name);
}

/// Files that were joined end to end keep their byte-order marks, which then cling to words.
inline std::string stray_mark_message(const InputFile& file, std::uint64_t line) {
  return message_at(file, line, "{}",
                    "a byte-order mark was kept as part of a word; if files were joined, drop the "
                    R"(marks with `sed 's/\xef\xbb\xbf//g'`)");
}

/// The rows that are skipped because their word is white space, as some tokenizers' tokens are.
class BlankWords {
 public:
  void add(std::uint64_t line) {
    if (rows_++ == 0) first_line_ = line;
  }

  void report(const InputFile& file, const Execution& execution) const {
    if (rows_ == 0) return;
    warn(execution, message_at(file, first_line_, "skipped a row whose word is blank{}",
                               rows_ > 1 ? fmt::format(", and {} more", rows_ - 1) : ""));
  }

 private:
  std::uint64_t rows_ = 0;
  std::uint64_t first_line_ = kWholeFile;
};

}  // namespace divgroup
