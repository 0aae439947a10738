#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "divgroup/files.hpp"
#include "io/stream/input_file.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/text.hpp"

// The forms of a grouping file other than a table of words and values.
namespace divgroup {

/// Some words, with `per_word` different ids for each. The ids may have gaps.
struct GroupRows {
  WordList words;
  std::vector<std::uint64_t> ids;
  std::size_t per_word = 1;
};

/// Ids in a file are below this.
inline constexpr std::uint64_t kGroupIdLimit = std::uint64_t{1} << 63;

[[noreturn]] inline void fail_as_huge_group(const InputFile& file, std::uint64_t line,
                                            std::string_view id) {
  fail_at(file, line, "the group {} is too large; number the groups from 0", excerpt(id));
}

/// Whether a text's first lines are words and whole numbers between tabs, some with several.
bool is_format2(InputFile& file);

GroupRows read_format2(InputFile& file, const Execution& execution);

GroupRows read_npy_grouping(InputFile& file, const Execution& execution);

void write_npy_grouping(const Grouping& grouping, OutputFile& file);

/// An id that the row has twice. `scratch` is reused from row to row.
inline std::optional<std::uint64_t> repeated_id(std::span<const std::uint64_t> row,
                                                std::vector<std::uint64_t>& scratch) {
  scratch.assign(row.begin(), row.end());
  std::ranges::sort(scratch);
  const auto twice = std::ranges::adjacent_find(scratch);
  return twice == scratch.end() ? std::nullopt : std::optional(*twice);
}

}  // namespace divgroup
