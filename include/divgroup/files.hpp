#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/output_file.hpp"
#include "divgroup/vectors.hpp"
#include "divgroup/vocabulary.hpp"
#include "divgroup/words.hpp"

// Reading and writing the files that docs/formats.md describes. Every reader takes plain or
// compressed input, and "-" for standard input. It throws FileError if the file cannot be read and
// InputError, naming the file and the line, if its content cannot be used.
namespace divgroup {

struct CountsFileOptions {};

/// Keeps the file's order. The counts of a repeated word add up.
DIVGROUP_API Vocabulary read_counts(const std::filesystem::path& path,
                                    const CountsFileOptions& options = {},
                                    const Execution& execution = {});

struct VectorsFileOptions {
  /// One word a line, naming the rows of a .npy file.
  std::filesystem::path words = {};
};

/// Keeps the file's order. Of a repeated word the first vector wins, with a warning.
DIVGROUP_API WordVectors read_vectors(const std::filesystem::path& path,
                                      const VectorsFileOptions& options = {},
                                      const Execution& execution = {});

struct GroupingFileOptions {};

DIVGROUP_API Grouping read_grouping(const std::filesystem::path& path,
                                    const GroupingFileOptions& options = {},
                                    const Execution& execution = {});

/// Writes `word<TAB>count` lines.
DIVGROUP_API void write_counts(const Vocabulary& vocabulary, OutputFile& file);

/// Writes `word<TAB>group` lines.
DIVGROUP_API void write_grouping(const Grouping& grouping, OutputFile& file);

/// Writes the words at the indices in `order`, one a line.
DIVGROUP_API void write_order(const WordList& words, std::span<const std::uint32_t> order,
                              OutputFile& file);

}  // namespace divgroup
