#include "encode/line_writer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "divgroup/error.hpp"
#include "encode/marian.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// OpenNMT's tokenizer puts the look-alike U+2502 where a word holds the separator.
void append_opennmt_word(std::string_view word, fmt::memory_buffer& out) {
  for (std::size_t at = 0; (at = word.find(kOpenNmtSeparator)) != word.npos;) {
    out.append(word.substr(0, at));
    out.append(std::string_view("\u2502"));
    word.remove_prefix(at + kOpenNmtSeparator.size());
  }
  out.append(word);
}

std::string_view separator_of_ids(EncodeFormat format) {
  if (format == EncodeFormat::kGroups) return ",";
  if (format == EncodeFormat::kConcat || format == EncodeFormat::kSockeye) return " ";
  return format == EncodeFormat::kMarian ? "|" : kOpenNmtSeparator;
}

}  // namespace

LineWriter::LineWriter(EncodeFormat format, std::string_view prefix, std::size_t per_word)
    : format_(format), later_(per_word - 1) {
  const std::vector<std::string> prefixes = format == EncodeFormat::kMarian
                                                ? marian::factor_names(prefix, per_word)
                                                : std::vector(per_word, std::string(prefix));
  if (std::ranges::any_of(prefix, is_blank) || prefix.find(kOpenNmtSeparator) != prefix.npos ||
      (format == EncodeFormat::kGroups && per_word > 1 && contains(prefix, ','))) {
    throw InputError(fmt::format("{} {} would split an id in two; use one such as g",
                                 option::kPrefix.name(), excerpt(prefix)));
  }
  first_.prefix = prefixes.front();
  for (std::size_t at = 0; at < later_.size(); ++at) later_[at].prefix = prefixes[at + 1];
}

inline void LineWriter::Place::append_id(fmt::memory_buffer& out, std::uint32_t id) const {
  constexpr std::size_t kMostDigits = 10;
  if (!prefix.empty()) out.append(prefix);
  out.resize(out.size() + kMostDigits);
  out.resize(std::to_chars(out.end() - kMostDigits, out.end(), id).ptr - out.data());
}

void LineWriter::add_first(std::string_view word, std::uint32_t id) {
  if (line_has_words_) text_.push_back(' ');
  switch (format_) {
    case EncodeFormat::kGroups:
    case EncodeFormat::kSockeye:
      return first_.append_id(text_, id);
    case EncodeFormat::kConcat:
      text_.append(word);
      first_.ids.push_back(' ');
      return first_.append_id(first_.ids, id);
    case EncodeFormat::kMarian:
      marian::append_lemma(word, text_);
      if (!marian::takes_factor(word)) return;
      text_.push_back('|');
      return first_.append_id(text_, id);
    case EncodeFormat::kOpenNmt:
      append_opennmt_word(word, text_);
      text_.append(kOpenNmtSeparator);
      return first_.append_id(text_, id);
  }
}

void LineWriter::add_later(std::string_view word, std::span<const std::uint32_t> ids) {
  if (format_ == EncodeFormat::kMarian && !marian::takes_factor(word)) return;
  const bool own_files = format_ == EncodeFormat::kSockeye;
  for (std::size_t at = 0; at < ids.size(); ++at) {
    fmt::memory_buffer& out =
        own_files || format_ == EncodeFormat::kConcat ? later_[at].ids : text_;
    if (line_has_words_ || !own_files) out.append(separator_of_ids(format_));
    later_[at].append_id(out, ids[at]);
  }
}

void LineWriter::end_line() {
  const auto end_run = [&](Place& place) {
    text_.append(place.ids);
    place.ids.clear();
  };
  end_run(first_);
  for (Place& place : later_) {
    format_ == EncodeFormat::kSockeye ? place.ids.push_back('\n') : end_run(place);
  }
  text_.push_back('\n');
  line_has_words_ = false;
}

void LineWriter::flush(std::span<OutputFile* const> files) {
  for (std::size_t at = 0; at < files.size(); ++at) {
    fmt::memory_buffer& ready = at == 0 ? text_ : later_[at - 1].ids;
    files[at]->write({ready.data(), ready.size()});
    ready.clear();
  }
}

}  // namespace divgroup
