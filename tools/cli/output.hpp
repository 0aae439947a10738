#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "arguments.hpp"

namespace divgroup::cli {

/// Makes Ctrl-C and its like end the program at once, leaving no temporary file behind.
void handle_signals();

/// An OutputFile that a signal removes.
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

/// A command's outputs. It opens them first, so that a bad path, or that of an input, fails early.
struct Outputs {
  explicit Outputs(const Arguments& args);

  void commit();

  Output result;
  std::optional<Output> report;  ///< Empty if its flag was left out.
};

/// Writes to standard output, and throws FileError if it cannot.
void print_result(std::string_view text);

}  // namespace divgroup::cli
