#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "io/matrices/vector_collector.hpp"
#include "io/matrices/vector_row.hpp"

namespace divgroup {

/// How a text file of vectors is to be read.
struct VectorLayout : VectorRowShape {
  std::size_t dimensions = 0;
  bool has_names = false;   ///< The first line names the columns.
  bool may_quote = false;   ///< Quotes around a word are not part of it.
  bool all_quoted = false;  ///< And every word must have them.
};

/// Works the layout out from the first block of lines after any `header`, of which there must be
/// some. Without `guess`, words are taken as they stand. `has_words` says that a file names the
/// rows.
VectorLayout detect_vector_layout(const InputFile& file, std::span<const Line> lines,
                                  const std::optional<Shape>& header, bool guess, bool has_words);

}  // namespace divgroup
