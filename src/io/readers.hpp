#pragma once

#include "divgroup/files.hpp"
#include "io/stream/input_file.hpp"

// The readers of divgroup/files.hpp on files that are already open, which may lie in memory.
namespace divgroup {

Vocabulary parse_counts(InputFile& file, const CountsFileOptions& options,
                        const Execution& execution);

Grouping parse_grouping(InputFile& file, const GroupingFileOptions& options,
                        const Execution& execution);

/// `words` names the rows of a bare matrix, or is null.
WordVectors parse_vectors(InputFile& file, InputFile* words, const VectorsFileOptions& options,
                          const Execution& execution);

Scores parse_scores(InputFile& file, const ScoresFileOptions& options, const Execution& execution);

}  // namespace divgroup
