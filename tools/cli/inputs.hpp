#pragma once

#include <optional>
#include <string_view>

#include "arguments.hpp"

// From the files on the command line to the library's inputs.
namespace divgroup::cli {

/// The --counts files and the corpora's counts, added up. Empty if there are neither.
std::optional<Vocabulary> add_counts_files(std::optional<Vocabulary> of_corpora,
                                           const Arguments& args);

/// Each word counts 1.
Vocabulary count_once(const WordList& words);

/// The --vectors of these words. It is an error if none of them has one.
Vectors join_vectors(const WordList& words, WordVectors table, const Arguments& args);

std::size_t count_present(const Vectors& vectors);

/// The index of a word that `flag` names. It is an error if the list lacks it.
std::uint32_t index_of(const WordList& words, std::string_view word, std::string_view flag);

}  // namespace divgroup::cli
