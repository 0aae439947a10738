#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "divgroup/vocabulary.hpp"

// What a counts file may hold in place of counts. The writer asks too, so that it is read back.
namespace divgroup {

/// Fewer counts than this may be consecutive by chance.
inline constexpr std::size_t kFewestIds = 10;

/// Whether a first or last row is a table's total. `others` is the sum of the other rows.
bool is_total_row(std::string_view word, std::uint64_t count, std::uint64_t others);

/// Whether the counts are more likely a tokenizer's ids, or ranks.
bool are_ids(const WordList& words, std::span<const std::uint64_t> counts);

/// Whether the rows, written plainly, would be taken for one of those or for a header.
bool could_mislead(const Vocabulary& vocabulary);

}  // namespace divgroup
