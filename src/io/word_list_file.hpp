#pragma once

#include <cstdint>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/words.hpp"
#include "io/input_file.hpp"

namespace divgroup {

struct WordLines {
  WordList words;
  std::vector<std::uint64_t> lines;  ///< The number of each word's line.
};

/// Reads one word a line.
WordLines read_word_list(InputFile& file, const Execution& execution);

}  // namespace divgroup
