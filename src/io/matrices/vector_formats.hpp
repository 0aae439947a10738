#pragma once

#include <optional>
#include <span>
#include <string>

#include "divgroup/execution.hpp"
#include "divgroup/files.hpp"
#include "io/matrices/vector_collector.hpp"
#include "io/stream/input_file.hpp"
#include "io/stream/stored_number.hpp"

// A reader for each format of vectors file. Each takes the file from its start, and adds its rows
// to `gathered`. Those that return words give none if the file does not name its rows.
namespace divgroup {

/// A table of any layout. If there is word2vec's `header`, that is the first line.
WordList read_text_vectors(InputFile& file, const std::optional<Shape>& header,
                           const VectorsFileOptions& options, GatheredRows& gathered,
                           const Execution& execution);

WordList read_json_vectors(InputFile& file, const VectorsFileOptions& options,
                           GatheredRows& gathered, const Execution& execution);

/// `header` is the first line.
WordList read_binary_vectors(InputFile& file, const Shape& header, GatheredRows& gathered,
                             const Execution& execution);

void read_npy(InputFile& file, GatheredRows& gathered, const Execution& execution);
void read_npz(InputFile& file, const std::string& name, GatheredRows& gathered,
              const Execution& execution);
void read_safetensors(InputFile& file, const std::string& name, GatheredRows& gathered,
                      const Execution& execution);
void read_fvecs(InputFile& file, GatheredRows& gathered, const Execution& execution);

/// Whether the first bytes are whole rows of an .fvecs file.
bool starts_as_fvecs(std::string_view head);

/// The values that come next in the file, which must be of a type that can be read.
void read_dense(InputFile& file, const Shape& shape, StoredNumber type, bool by_column,
                GatheredRows& gathered, const Execution& execution);

/// For a container with no matrix, or several, or none called `wanted`. `names` are its matrices'.
[[noreturn]] void fail_to_choose(const InputFile& file, std::span<const std::string> names,
                                 const std::string& wanted);

/// One word a line, or a table with a row for each word, such as GloVe's vocabulary or the
/// TensorFlow projector's metadata. There should be `rows` of them.
WordList read_row_names(InputFile& file, std::size_t rows, const Execution& execution);

}  // namespace divgroup
