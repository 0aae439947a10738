#include "encode/toolkit_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

#include "encode/line_writer.hpp"
#include "io/stream/text.hpp"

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

}  // namespace

std::optional<std::size_t> find_unicode_space(const Tokens& tokens) {
  constexpr std::size_t kStretch = 64;
  const std::string_view text = tokens.text();  // it ends in white space
  for (std::size_t begin = 0; begin + 1 < text.size(); begin += kStretch) {
    const std::size_t end = std::min(begin + kStretch, text.size() - 1);
    std::uint8_t suspects = 0;
    for (std::size_t at = begin; at < end; ++at)
      suspects |= may_start_space(text[at], text[at + 1]) ? 1 : 0;
    for (std::size_t at = begin; suspects != 0 && at < end; ++at) {
      if (!may_start_space(text[at], text[at + 1]) ||
          !is_unicode_space(first_character(text.substr(at)).code))
        continue;
      std::size_t token = 0;
      while (tokens[token].data() + tokens[token].size() <= &text[at]) ++token;
      return token;
    }
  }
  return std::nullopt;
}

std::string unicode_space_warning(std::string_view word, EncodeFormat format) {
  std::string_view rest = word;
  while (!is_unicode_space(first_character(rest).code)) rest.remove_prefix(1);
  return fmt::format(
      "the word {} holds the Unicode space U+{:04X}, at which {} splits, so that its words and ids "
      "would not match; before you group and encode, make such spaces plain with `{}`",
      excerpt(word), first_character(rest).code,
      format == EncodeFormat::kOpenNmt ? "OpenNMT" : "Sockeye, like other Python programs,",
      R"(perl -CSD -pe 's/[^\S\n]|[\x1c-\x1f]/ /g')");
}

std::string blank_line_warning(std::string_view prefix, std::size_t id, std::size_t per_word) {
  const std::vector features(per_word, fmt::format("{}{}", prefix, id));
  return fmt::format(
      "the line is blank, which OpenNMT rejects unless its configuration has "
      "`src_feats_defaults: {:?}`",
      fmt::format("{}", fmt::join(features, kOpenNmtSeparator)));
}

}  // namespace divgroup
