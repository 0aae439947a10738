#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "divgroup/encode.hpp"
#include "io/corpus/tokens.hpp"

namespace divgroup {

/// The first of the tokens that Python would split, as Sockeye and OpenNMT do.
std::optional<std::size_t> find_unicode_space(const Tokens& tokens);

/// Whether a toolkit that reads the format splits words at Unicode spaces.
constexpr bool is_split_by_python(EncodeFormat format) {
  return format == EncodeFormat::kGroups || format == EncodeFormat::kOpenNmt;
}

std::string unicode_space_warning(std::string_view word, EncodeFormat format);

/// `id` is the one to give a line that has no words, in each of `per_word` features.
std::string blank_line_warning(std::string_view prefix, std::size_t id, std::size_t per_word);

}  // namespace divgroup
