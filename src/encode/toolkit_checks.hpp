#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "divgroup/encode.hpp"

namespace divgroup {

/// A place where a toolkit would part words or lines, and we do not.
struct StraySpace {
  std::size_t offset;
  std::string refusal;
};

/// The first in a chunk of the corpus. Sockeye and OpenNMT split as Python does.
std::optional<StraySpace> find_stray_space(std::string_view text, EncodeFormat format);

/// `id` is the one to give a line that has no words, in each of `per_word` features.
std::string blank_line_note(std::string_view prefix, std::size_t id, std::size_t per_word);

}  // namespace divgroup
