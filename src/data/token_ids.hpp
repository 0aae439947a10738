#pragma once

#include <cstdint>
#include <vector>

#include "divgroup/words.hpp"

namespace divgroup {

/// The token id that each word spells. Throws InputError unless all are as numerals() writes them.
std::vector<std::uint32_t> token_ids_spelt_by(const WordList& words);

}  // namespace divgroup
