#include "support/text.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

namespace divgroup {
namespace {

constexpr std::size_t kExcerptBytes = 60;

/// The length of the printable UTF-8 character that starts the text, or 0 if there is none.
std::size_t printable_length(std::string_view text) {
  const auto [code, length] = first_character(text);
  return code >= 0 && utf8proc_category(code) != UTF8PROC_CATEGORY_CC ? length : 0;
}

}  // namespace

Character first_character(std::string_view text) {
  Character character;
  const utf8proc_ssize_t length = utf8proc_iterate(
      reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &character.code);
  if (length > 0) character.length = static_cast<std::size_t>(length);
  return character;
}

std::string valid_utf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    valid += code >= 0 ? text.substr(0, length) : "\ufffd";
    text.remove_prefix(length);
  }
  return valid;
}

bool is_unicode_space(std::int32_t code) {
  if (code < 0) return false;
  const utf8proc_property_t& property = *utf8proc_get_property(code);
  return property.category == UTF8PROC_CATEGORY_ZS ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_WS ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_B ||
         property.bidi_class == UTF8PROC_BIDI_CLASS_S;
}

std::string excerpt(std::string_view text) {
  std::string shown;
  while (!text.empty() && shown.size() < kExcerptBytes) {
    const std::size_t length = printable_length(text);
    if (length > 0) {
      shown += text.substr(0, length);
    } else if (text.front() == '\t') {
      shown += "\\t";
    } else {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return fmt::format("\"{}{}\"", shown, text.empty() ? "" : "...");
}

}  // namespace divgroup
