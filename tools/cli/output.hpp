#pragma once

#include <optional>
#include <string_view>

#include "arguments.hpp"

namespace divgroup::cli {

/// A command's outputs. It opens them first, so that a bad path, or that of an input, fails early.
struct Outputs {
  Outputs(const Arguments& args, Content of_result, Content of_report = Content::kTable);

  void commit();

  OutputFile result;
  std::optional<OutputFile> report;  ///< Empty if its flag was left out.
  std::optional<OutputFile> page;    ///< The same for --html.
};

/// Writes to standard output, and throws FileError if it cannot.
void print_result(std::string_view text);

}  // namespace divgroup::cli
