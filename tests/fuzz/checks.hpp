#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "divgroup/error.hpp"
#include "io/readers.hpp"

// What every fuzz target holds a reader to: it gives a result or an InputError, and what it gives
// can be written and read back unchanged. A breach aborts.
namespace divgroup::fuzz {

inline const Execution kOneThread = {.threads = 1};

void check_round_trip(const Vocabulary& vocabulary);
void check_round_trip(const Grouping& grouping);
void check_round_trip(const WordVectors& table);
void check_round_trip(const Scores& scores);

/// Runs `parse(file)` on the bytes.
template <class Parse>
void check_parser(std::string_view bytes, const Parse& parse) {
  std::optional<std::invoke_result_t<Parse, InputFile&>> result;
  try {
    InputFile file("input", bytes);
    result = parse(file);
  } catch (const InputError&) {
    return;
  }
  check_round_trip(*result);
}

/// Reads the bytes as a table of the form that is detected, and with a form and columns that their
/// size picks.
template <class Parse>
void check_table_parser(std::string_view bytes, const Parse& parse) {
  constexpr auto kNamed = static_cast<std::size_t>(TableFormat::kCountFirst);
  for (const auto format :
       {TableFormat::kAuto, static_cast<TableFormat>(1 + bytes.size() % kNamed)}) {
    check_parser(bytes,
                 [&](InputFile& file) { return parse(file, {.format = format}, kOneThread); });
  }
  constexpr const char* kColumns[] = {"1,2-3", "2,1", "3,1", "2,3", "word,count"};
  check_parser(bytes, [&](InputFile& file) {
    return parse(file,
                 {.columns = kColumns[bytes.size() % 5], .shared_columns = bytes.size() % 2 == 0},
                 kOneThread);
  });
}

void check_vectors_parser(std::string_view bytes, const VectorsFileOptions& options);

/// The distinct words that the bytes hold as a corpus.
WordList corpus_words(std::string_view bytes);

/// Each target defines this.
void run(std::string_view bytes);

}  // namespace divgroup::fuzz
