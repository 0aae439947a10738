#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/words.hpp"

namespace divgroup {

/// The Metaphone code of a UTF-8 word, in the variant that jellyfish 1.2.1 computes. Accents
/// are ignored. A word without Latin letters has an empty code.
DIVGROUP_API std::string metaphone(std::string_view word);

/// The paper's group sizes: how many words have each code, in order of first appearance. A word
/// with an empty code is its own code. Throws InputError if that is so for most words.
DIVGROUP_API std::vector<std::uint32_t> metaphone_sizes(const WordList& words,
                                                        const Execution& execution = {});

}  // namespace divgroup
