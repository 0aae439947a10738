#pragma once

#include <cstddef>
#include <string_view>

#include "divgroup/corpus.hpp"
#include "support/text.hpp"

namespace divgroup {

/// The kind of a corpus is told from this many bytes at its start.
inline constexpr std::size_t kCorpusHeadBytes = 1 << 16;

/// Whether the lines of a corpus with this start end in CR, as old Macs save text.
inline bool head_ends_lines_in_cr(std::string_view head) {
  return !contains(head, '\n') && contains(trim(head), '\r');
}

/// Whether a corpus is all that its call reads, so that a field can only be meant for it.
enum class Company { kAlone, kAmongOthers };

/// Throws OptionError if the options contradict each other.
void check_corpus_options(const CorpusOptions& options);

/// Settles whether a corpus is JSON lines to take the field from, or else text. Throws InputError
/// if it is plainly another kind of text, and says how to get a corpus from it.
bool settle_on_field(std::string_view name, std::string_view head, const CorpusOptions& options,
                     Company company);

}  // namespace divgroup
