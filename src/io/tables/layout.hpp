#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/files.hpp"
#include "io/stream/line_reader.hpp"
#include "io/tables/column_names.hpp"
#include "support/options.hpp"

// How a table is laid out. Each step settles one thing from the first lines, in the order given
// here, and throws an InputError that names an option where they allow two readings.
namespace divgroup {

using Row = std::vector<std::string_view>;

inline constexpr std::size_t kNoColumn = std::numeric_limits<std::size_t>::max();

/// Which kind of table a file is to be, and what the caller says of its form.
struct TableRequest {
  Role role = Role::kCount;  ///< Of the values.
  TableFormat format = TableFormat::kAuto;
  std::string_view columns = {};
  bool shared_columns = false;

  VectorsFormat vectors_format = VectorsFormat::kAuto;
  std::size_t stated_dimensions = 0;  ///< By word2vec's first line, which is then skipped.
  bool has_words_file = false;

  [[nodiscard]] bool is_grouping() const { return role == Role::kGroup; }
  [[nodiscard]] bool is_scores() const { return role == Role::kScore; }

  /// Scores are laid out as vectors of one dimension are.
  [[nodiscard]] bool is_vectors() const { return role == Role::kVector || is_scores(); }

  /// Whether each row starts with its word, as it stands, and no line is a header.
  [[nodiscard]] bool is_literal() const {
    return vectors_format == VectorsFormat::kGlove || vectors_format == VectorsFormat::kWord2vec;
  }
  [[nodiscard]] std::string_view value() const {
    if (is_scores()) return "score";
    return is_vectors() ? "vector" : is_grouping() ? "group" : "count";
  }
  [[nodiscard]] const Option& columns_option() const {
    if (is_scores()) return option::kScoresColumns;
    if (is_vectors()) return option::kVectorsColumns;
    return is_grouping() ? option::kGroupingColumns : option::kCountsColumns;
  }
};

struct Layout {
  char separator = '\t';  ///< A space stands for any white space.
  std::size_t width = 2;
  bool pair = false;         ///< A word and one value, where the word keeps any other separators.
  bool value_first = false;  ///< Of a pair.
  bool spills = false;       ///< In a row of a vector, the first cell takes any that are over.

  std::size_t heading_lines = 0;  ///< Titles and the header.
  bool has_header = false;        ///< The last of those.

  std::size_t word = kNoColumn;
  std::vector<std::size_t> values = {};
  bool values_are_named = false;  ///< The header or the caller says what the values are.

  bool labels = false;         ///< The values are names, not numbers.
  bool thousands = false;      ///< Plainly whole values show that 1,234 is one too.
  bool decimal_comma = false;  ///< Of vectors.
  bool lists = false;          ///< One cell holds a whole vector.

  /// Gives `width` cells, with any quotes still on, or false if the line has another number.
  bool split(std::string_view line, Row& cells) const;

  /// The option that names this form, and so takes the words as they stand.
  [[nodiscard]] std::string as_option(const TableRequest& request) const;
};

/// Sets the separator, the width and whether rows are pairs.
Layout find_separator(const InputFile& file, std::span<const Line> sample,
                      const TableRequest& request);

/// Sets the heading, and returns the header's cells, if there is one.
Row find_heading(const InputFile& file, std::span<const Line> sample, const TableRequest& request,
                 Layout& layout);

/// Sets the columns to read, and what their values are like. `rows` are all that are at hand, of
/// which the first `sampled` are looked at in full.
void find_columns(const InputFile& file, const Row& header, std::span<const Line> rows,
                  std::size_t sampled, const TableRequest& request, Layout& layout);

}  // namespace divgroup
