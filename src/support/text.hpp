#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Small steps on strings of bytes, which the readers share. None depends on the locale.
namespace divgroup {

inline constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

constexpr bool is_blank(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }
constexpr bool is_control(char byte) {
  return static_cast<unsigned char>(byte) < ' ' && !is_blank(byte);
}
constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

constexpr bool contains(std::string_view text, char byte) {
  return text.find(byte) != std::string_view::npos;
}

constexpr std::string_view trim_front(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  return text;
}

constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return trim_front(text);
}

/// Cuts the first run of bytes that are not white space off trimmed text, which stays trimmed.
constexpr std::string_view take_first_field(std::string_view& text) {
  const std::string_view field(text.begin(), std::ranges::find_if(text, is_blank));
  text = trim_front(text.substr(field.size()));
  return field;
}

/// The same from the other end.
constexpr std::string_view take_last_field(std::string_view& text) {
  std::size_t begin = text.size();
  while (begin > 0 && !is_blank(text[begin - 1])) --begin;
  const std::string_view field = text.substr(begin);
  text = trim(text.substr(0, begin));
  return field;
}

/// Whether the text holds a byte that would end its cell in a file of tab-separated lines.
constexpr bool holds_tab_or_line_break(std::string_view text) {
  return std::ranges::any_of(
      text, [](char byte) { return byte == '\t' || byte == '\n' || byte == '\r'; });
}

struct Character {
  std::int32_t code = -1;  ///< -1 for a byte that starts no UTF-8 character.
  std::size_t length = 1;
};

/// The first of a text that is not empty.
Character first_character(std::string_view text);

/// The text with U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view text);

/// Whether Python's str.split() splits at the character.
bool is_unicode_space(std::int32_t code);

/// A user's text for a message: in quotes, cut short, and with control bytes and bad UTF-8 escaped.
std::string excerpt(std::string_view text);

}  // namespace divgroup
