#include "encode/line_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "divgroup/error.hpp"
#include "encode/marian.hpp"
#include "io/text.hpp"
#include "support/options.hpp"

namespace divgroup {
namespace {

constexpr std::string_view kOpenNmtSeparator = "\uffe8";

/// OpenNMT's tokenizer puts the look-alike U+2502 where a word holds the separator.
void append_opennmt_word(std::string_view word, fmt::memory_buffer& out) {
  for (std::size_t at = 0; (at = word.find(kOpenNmtSeparator)) != word.npos;) {
    out.append(word.substr(0, at));
    out.append(std::string_view("\u2502"));
    word.remove_prefix(at + kOpenNmtSeparator.size());
  }
  out.append(word);
}

}  // namespace

LineWriter::LineWriter(EncodeFormat format, std::string_view prefix)
    : format_(format),
      prefix_(format == EncodeFormat::kMarian ? marian::factor_name(prefix) : prefix) {
  if (std::ranges::any_of(prefix, is_blank) || prefix.find(kOpenNmtSeparator) != prefix.npos) {
    throw InputError(fmt::format("{} {} would split an id in two; use one such as g",
                                 option::kPrefix.name(), excerpt(prefix)));
  }
}

inline void LineWriter::append_id(fmt::memory_buffer& out, std::uint32_t id) const {
  constexpr std::size_t kMostDigits = 10;
  if (!prefix_.empty()) out.append(prefix_);
  out.resize(out.size() + kMostDigits);
  out.resize(std::to_chars(out.end() - kMostDigits, out.end(), id).ptr - out.data());
}

void LineWriter::add(std::string_view word, std::uint32_t id) {
  if (std::exchange(line_has_words_, true)) text_.push_back(' ');
  switch (format_) {
    case EncodeFormat::kGroups:
      return append_id(text_, id);
    case EncodeFormat::kConcat:
      text_.append(word);
      ids_of_line_.push_back(' ');
      return append_id(ids_of_line_, id);
    case EncodeFormat::kMarian:
      marian::append_lemma(word, text_);
      if (!marian::takes_factor(word)) return;
      text_.push_back('|');
      return append_id(text_, id);
    case EncodeFormat::kOpenNmt:
      append_opennmt_word(word, text_);
      text_.append(kOpenNmtSeparator);
      return append_id(text_, id);
  }
}

void LineWriter::end_line() {
  text_.append(ids_of_line_);
  text_.push_back('\n');
  ids_of_line_.clear();
  line_has_words_ = false;
}

void LineWriter::flush(OutputFile& file) {
  file.write({text_.data(), text_.size()});
  text_.clear();
}

}  // namespace divgroup
