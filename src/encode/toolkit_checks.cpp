#include "encode/toolkit_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "encode/line_writer.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// Whether a space that is not ASCII white space may start with these two bytes.
constexpr bool may_start_space(std::uint8_t first, std::uint8_t second) {
  // Without branches, so that a loop over a block is vectorised.
  const auto is = [](std::uint8_t byte, std::uint8_t least, std::uint8_t most) -> std::uint8_t {
    return static_cast<std::uint8_t>(byte - least) <= static_cast<std::uint8_t>(most - least);
  };
  return (is(first, 0x1c, 0x1f) | is(first, 0xc2, 0xc2) |
          (is(first, 0xe1, 0xe1) & is(second, 0x9a, 0x9a)) |
          (is(first, 0xe2, 0xe3) & is(second, 0x80, 0x81))) != 0;
}

std::string_view word_around(std::string_view text, std::size_t at) {
  const std::size_t begin = text.find_last_of(" \t\n", at) + 1;  // npos + 1 is 0
  return text.substr(begin, text.find_first_of(" \t\n", at) - begin);
}

/// The text ends in white space.
std::optional<std::size_t> find_unicode_space(std::string_view text) {
  constexpr std::size_t kStretch = 64;
  for (std::size_t begin = 0; begin + 1 < text.size(); begin += kStretch) {
    const std::size_t end = std::min(begin + kStretch, text.size() - 1);
    std::uint8_t suspects = 0;
    for (std::size_t at = begin; at < end; ++at)
      suspects |= may_start_space(text[at], text[at + 1]) ? 1 : 0;
    for (std::size_t at = begin; suspects != 0 && at < end; ++at) {
      if (may_start_space(text[at], text[at + 1]) &&
          is_unicode_space(first_character(text.substr(at)).code)) {
        return at;
      }
    }
  }
  return std::nullopt;
}

std::optional<std::size_t> find_lone_return(std::string_view text) {
  for (std::size_t at = text.find('\r'); at < text.size() - 1; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') return at;
  }
  return std::nullopt;
}

}  // namespace

std::optional<StraySpace> find_stray_space(std::string_view text, EncodeFormat format) {
  if (format != EncodeFormat::kOpenNmt && format != EncodeFormat::kSockeye) return std::nullopt;
  const bool reads_corpus = format == EncodeFormat::kSockeye;
  std::optional<std::size_t> at = find_unicode_space(text);
  if (!at && reads_corpus) at = find_lone_return(text);
  if (!at) return std::nullopt;
  return StraySpace{
      *at,
      fmt::format("{} splits at the U+{:04X} in {}, so that its words and ids would not match; "
                  "before you group and encode, make such spaces plain with `{}`",
                  reads_corpus ? "Sockeye" : "OpenNMT", first_character(text.substr(*at)).code,
                  excerpt(word_around(text, *at)), R"(perl -CSD -pe 's/[^\S\n]|[\x1c-\x1f]/ /g')")};
}

std::string blank_line_note(std::string_view prefix, std::size_t id, std::size_t per_word) {
  const std::vector features(per_word, fmt::format("{}{}", prefix, id));
  return fmt::format("OpenNMT needs `src_feats_defaults: \"{}\"` for them",
                     fmt::join(features, kOpenNmtSeparator));
}

}  // namespace divgroup
