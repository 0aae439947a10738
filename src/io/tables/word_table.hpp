#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "divgroup/execution.hpp"
#include "io/tables/table_reader.hpp"

// Tables that give each word 64-bit values: counts, groups, or the bits of a score.
namespace divgroup {

struct TableCell {
  std::string_view word;
  std::string_view value;  ///< Without quotes.
  std::uint64_t line = 0;
};

/// Distinct words in the file's order, each with a value for each of the layout's columns.
struct WordTable {
  WordList words;
  std::vector<std::uint64_t> values;
};

using ValueOf = std::function<std::uint64_t(const TableCell&)>;

/// Folds a value of a word's later row into the one that it has.
using Combine = std::function<void(std::uint64_t& kept, std::uint64_t value, const TableCell&)>;

/// A line that is no row is an InputError. A row whose word is blank is skipped.
WordTable read_word_table(TableReader& reader, const ValueOf& value_of, const Combine& combine,
                          const Execution& execution);

/// The cell's value, which must be a whole number.
std::uint64_t whole_value(const TableReader& reader, const TableCell& cell);

/// For a file that had to hold rows.
[[noreturn]] void fail_as_empty(const InputFile& file, const TableRequest& request);

}  // namespace divgroup
