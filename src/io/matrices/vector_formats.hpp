#pragma once

#include <optional>

#include "divgroup/execution.hpp"
#include "divgroup/vectors.hpp"
#include "io/matrices/vector_collector.hpp"
#include "io/stream/input_file.hpp"

// A reader for each format of vectors file. Each takes the file from its start.
namespace divgroup {

/// word2vec text if there is a `header`, which is then the first line; otherwise GloVe. With
/// `guess`, it may also be a table as R and pandas write them, or a bare matrix.
WordVectors read_text_vectors(InputFile& file, const std::optional<Shape>& header, bool guess,
                              InputFile* words, const Execution& execution);

/// `header` is the first line.
WordVectors read_binary_vectors(InputFile& file, const Shape& header, const Execution& execution);

/// Without `words`, the rows are numbered.
WordVectors read_npy_vectors(InputFile& file, InputFile* words, const Execution& execution);

/// For a file that names its rows, and is given a file of words all the same.
[[noreturn]] void fail_as_named(const InputFile& file);

}  // namespace divgroup
