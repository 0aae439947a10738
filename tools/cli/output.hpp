#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "divgroup/output_file.hpp"

namespace divgroup::cli {

/// Makes Ctrl-C and its like end the program at once, leaving no temporary file behind.
void handle_signals();

/// An OutputFile that a signal removes. Commands open theirs first, so a bad path fails early.
class Output : public OutputFile {
 public:
  explicit Output(const std::filesystem::path& path);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

 private:
  std::string temporary_;
  std::atomic<const char*>& slot_;
};

/// Empty for an empty path, which stands for a flag left out.
std::optional<Output> optional_output(const std::filesystem::path& path);

/// Writes to standard output, and throws FileError if it cannot.
void print_result(std::string_view text);

}  // namespace divgroup::cli
