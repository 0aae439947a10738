#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "divgroup/divgroup.hpp"

namespace divgroup::cli {

class Console;

/// The command line. Each command reads the fields that it has flags for.
struct Arguments : commands::Inputs {
  void (*command)(const Arguments&, Console&) = nullptr;
  Execution execution;
  bool quiet = false;

  std::string columns;
  std::filesystem::path output = "-";
  std::filesystem::path report;  ///< --report, --assign or --marian-vocab.
  std::filesystem::path html;

  GroupOptions group;
  std::optional<std::size_t> vocab_size;
  GroupingOutputOptions grouping_output;
  std::vector<std::string> words;    ///< --pin, or those to show.
  std::vector<std::size_t> numbers;  ///< --groups of sweep, or --group of show.
  std::optional<std::size_t> limit;
  commands::OrderRequest order;
  bool distances = false;
  MedoidsOptions medoids;
  EncodeOptions encode;
  SelectOptions select;
  std::filesystem::path candidates = "-";
  EvaluateOptions eval;
  bool json = false;
  bool check = false;

  /// Every file that the command reads, and an empty path for each flag left out.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;
};

/// Empty if help or the version was asked for, and printed. Throws OptionError.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

}  // namespace divgroup::cli
