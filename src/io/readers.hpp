#pragma once

#include "divgroup/files.hpp"
#include "io/input_file.hpp"

// The readers of divgroup/files.hpp on files that are already open, which may lie in memory.
namespace divgroup {

Vocabulary parse_counts(InputFile& file, TableFormat format, const Execution& execution);

Grouping parse_grouping(InputFile& file, TableFormat format, const Execution& execution);

/// `words` names the rows of a .npy file, or is null.
WordVectors parse_vectors(InputFile& file, InputFile* words, VectorsFormat format,
                          const Execution& execution);

}  // namespace divgroup
