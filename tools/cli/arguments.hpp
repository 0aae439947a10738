#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "divgroup/divgroup.hpp"

namespace divgroup::cli {

class Console;

/// The command line. Each command reads the fields that it has flags for.
struct Arguments {
  void (*command)(const Arguments&, Console&) = nullptr;
  Execution execution;
  bool quiet = false;

  std::vector<std::filesystem::path> corpora;
  CorpusOptions corpus_options;
  std::vector<std::filesystem::path> counts;
  CountsFileOptions counts_options;
  std::filesystem::path vectors;
  VectorsFileOptions vectors_options;
  std::filesystem::path grouping;  ///< --grouping, or --init.
  GroupingFileOptions grouping_options;
  std::string columns;
  PruneOptions prune;

  std::filesystem::path output = "-";
  std::filesystem::path report;  ///< --report, --html, --assign or --marian-vocab.

  GroupOptions group;
  std::vector<std::string> words;    ///< --pin, or those to show.
  std::vector<std::size_t> numbers;  ///< --groups of sweep, or --group of show.
  std::optional<std::size_t> limit;
  OrderOptions order;
  std::optional<std::string> first_word;
  std::filesystem::path start;
  bool distances = false;
  EncodeOptions encode;
  SelectOptions select;
  std::filesystem::path candidates = "-";
  std::vector<std::filesystem::path> held_out;
  bool scan = false;
  bool json = false;
  bool check = false;

  [[nodiscard]] SourceFiles source_files() const {
    return {corpora, counts, counts_options, corpus_options};
  }

  /// Every file that the command reads, and an empty path for each flag left out.
  [[nodiscard]] std::vector<std::filesystem::path> inputs() const;
};

/// Empty if help or the version was asked for, and printed. Throws OptionError.
std::optional<Arguments> parse_arguments(int argc, const char* const* argv);

}  // namespace divgroup::cli
