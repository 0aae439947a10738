#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>
#include <vector>

// Marian's factored text and vocabulary.
namespace divgroup::marian {

/// The names of a word's factors: the prefix, or for several that and a, b, c... Marian tells them
/// by their starts, so all have as many letters. Throws InputError if it could not read one.
std::vector<std::string> factor_names(std::string_view prefix, std::size_t per_word);

/// Marian's own `</s>` and `<unk>` have no factor, and it stops if they are given one.
inline bool takes_factor(std::string_view word) { return word != "</s>" && word != "<unk>"; }

/// Appends the word, with the escapes that Marian's examples use for #:_\| in it.
void append_lemma(std::string_view word, fmt::memory_buffer& out);

}  // namespace divgroup::marian
