#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "divgroup/execution.hpp"
#include "divgroup/vectors.hpp"
#include "io/input_file.hpp"
#include "io/vector_collector.hpp"

// A reader for each format of vectors file. Each takes the file from its start.
namespace divgroup {

/// word2vec text if there is a `header`, which is then the first line; otherwise GloVe.
WordVectors read_text_vectors(InputFile& file, const std::optional<Shape>& header,
                              const Execution& execution);

/// `header` is the first line.
WordVectors read_binary_vectors(InputFile& file, const Shape& header, const Execution& execution);

/// Without `words`, the rows are numbered.
WordVectors read_npy_vectors(InputFile& file, InputFile* words, const Execution& execution);

/// How many fields at the end of a line are numbers. The first field is a word, whatever it holds.
std::size_t count_trailing_numbers(std::string_view line);

}  // namespace divgroup
