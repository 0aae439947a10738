#include "encode/line_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "divgroup/error.hpp"
#include "encode/marian.hpp"
#include "io/text.hpp"

namespace divgroup {
namespace {

constexpr std::string_view kOpenNmtSeparator = "\uffe8";

/// OpenNMT's tokenizer puts the look-alike U+2502 where a word holds the separator.
void append_opennmt_word(std::string_view word, std::string& out) {
  for (std::size_t at = 0; (at = word.find(kOpenNmtSeparator)) != word.npos;) {
    out.append(word.substr(0, at)).append("\u2502");
    word.remove_prefix(at + kOpenNmtSeparator.size());
  }
  out += word;
}

}  // namespace

LineWriter::LineWriter(EncodeFormat format, std::string_view prefix)
    : format_(format),
      prefix_(format == EncodeFormat::kMarian ? marian::factor_name(prefix) : prefix) {
  if (std::ranges::any_of(prefix, is_blank) || prefix.find(kOpenNmtSeparator) != prefix.npos) {
    throw InputError(
        fmt::format("the prefix {} would split an id in two; use one such as g", excerpt(prefix)));
  }
}

void LineWriter::append_id(std::string& out, std::uint32_t id) const {
  if (!prefix_.empty()) out += prefix_;
  const fmt::format_int digits(id);
  out.append(digits.data(), digits.size());
}

void LineWriter::add(std::string_view word, std::uint32_t id) {
  if (std::exchange(line_has_words_, true)) text_ += ' ';
  switch (format_) {
    case EncodeFormat::kGroups:
      return append_id(text_, id);
    case EncodeFormat::kConcat:
      text_ += word;
      return append_id(ids_of_line_ += ' ', id);
    case EncodeFormat::kMarian:
      marian::append_lemma(word, text_);
      if (marian::takes_factor(word)) append_id(text_ += '|', id);
      return;
    case EncodeFormat::kOpenNmt:
      append_opennmt_word(word, text_);
      return append_id(text_ += kOpenNmtSeparator, id);
  }
}

void LineWriter::end_line() {
  if (!ids_of_line_.empty()) text_ += ids_of_line_;
  text_ += '\n';
  ids_of_line_.clear();
  line_has_words_ = false;
}

}  // namespace divgroup
