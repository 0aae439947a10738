#pragma once

#include <fmt/format.h>

#include <string_view>

// Marian's factored text and vocabulary.
namespace divgroup::marian {

/// The name of the factor for a prefix. Throws InputError if Marian could not read it.
std::string_view factor_name(std::string_view prefix);

/// Marian's own `</s>` and `<unk>` have no factor, and it stops if they are given one.
inline bool takes_factor(std::string_view word) { return word != "</s>" && word != "<unk>"; }

/// Appends the word, with the escapes that Marian's examples use for #:_\| in it.
void append_lemma(std::string_view word, fmt::memory_buffer& out);

}  // namespace divgroup::marian
