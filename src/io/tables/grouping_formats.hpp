#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "divgroup/files.hpp"
#include "divgroup/limits.hpp"
#include "io/stream/input_file.hpp"
#include "io/stream/messages.hpp"
#include "support/text.hpp"

// What a grouping's table and its .npy array share.
namespace divgroup {

/// Some words, with `per_word` different ids for each. The ids may have gaps.
struct GroupRows {
  WordList words;
  std::vector<std::uint64_t> ids;
  std::size_t per_word = 1;
};

/// -1, which clusterings give to noise.
inline constexpr std::uint64_t kNoise = ~std::uint64_t{0};

[[noreturn]] inline void fail_as_huge_group(const InputFile& file, std::uint64_t line,
                                            std::string_view id) {
  fail_at(file, line, "the group {} is too large; number the groups from 0", excerpt(id));
}

GroupRows read_npy_grouping(InputFile& file, const Execution& execution);

void write_npy_grouping(const Grouping& grouping, OutputFile& file, bool keepdims);

}  // namespace divgroup
