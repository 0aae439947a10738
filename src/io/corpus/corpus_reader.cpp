#include "io/corpus/corpus_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <string_view>
#include <system_error>
#include <utility>

#include "data/marks.hpp"
#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"
#include "io/stream/messages.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

static_assert(CorpusReader::kChunkBytes <= limits::kWordBytes);

/// In sums of one byte, which vectorise four times as wide as std::count's.
std::uint64_t count_line_feeds(std::string_view text) {
  std::uint64_t total = 0;
  for (std::size_t at = 0; at < text.size(); at += 240) {
    std::uint8_t sum = 0;
    for (const char byte : text.substr(at, 240)) sum += byte == '\n' ? 1 : 0;
    total += sum;
  }
  return total;
}

}  // namespace

CorpusReader::CorpusReader(std::vector<std::filesystem::path> paths, CorpusOptions options,
                           Company company, std::size_t chunk_bytes)
    : paths_(std::move(paths)),
      options_(std::move(options)),
      company_(paths_.size() > 1 ? Company::kAmongOthers : company),
      chunk_bytes_(chunk_bytes) {
  check_corpus_options(options_);
  bool sizes_known = true;
  for (const std::filesystem::path& path : paths_) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (path != "-" && error == std::errc::no_such_file_or_directory) {
      throw FileError(fmt::format("{}: cannot read it: {}", path.string(), error.message()), error);
    }
    sizes_known = sizes_known && path != "-" && !error;
    bytes_ = sizes_known ? bytes_ + size : 0;
  }
}

std::uint64_t CorpusReader::bytes_read() const {
  return bytes_of_earlier_files_ + (file_ ? file_->stored_bytes_read() : 0);
}

bool CorpusReader::open_next_file(const Execution& execution) {
  if (next_path_ == paths_.size()) return false;
  begin_text(file_.emplace(paths_[next_path_++], execution));
  line_ = 1;
  const std::string_view head = file_->peek(kCorpusHeadBytes);
  lines_end_in_cr_ = head_ends_lines_in_cr(head);
  if (settle_on_field(file_->name(), head, options_, company_)) {
    field_.emplace(*file_, options_.field, lines_end_in_cr_ ? '\r' : '\n');
  }
  return true;
}

bool CorpusReader::next(std::string& chunk, const Execution& execution) {
  while (file_ || open_next_file(execution)) {
    if (!fill(chunk)) continue;
    inside_line_ = chunk.back() != '\n';
    line_ += count_line_feeds(chunk);
    return true;
  }
  return false;
}

bool CorpusReader::fill(std::string& chunk) {
  const std::size_t held = word_so_far_.size();
  chunk.resize(held + chunk_bytes_);
  std::ranges::copy(word_so_far_, chunk.begin());
  char* const room = chunk.data() + held;
  const std::size_t got =
      field_ ? field_->read(room, chunk_bytes_) : file_->read(room, chunk_bytes_);
  chunk.resize(held + got);
  if (lines_end_in_cr_) std::ranges::replace(chunk, '\r', '\n');

  const auto first_space = std::ranges::find_if(chunk, is_blank);
  if (static_cast<std::size_t>(first_space - chunk.begin()) > limits::kWordBytes) {
    fail_at(*file_, line_,
            "a word is longer than the limit of {} bytes; a corpus is text with white space "
            "between its words",
            limits::kWordBytes);
  }
  if (got < chunk_bytes_) {
    bytes_of_earlier_files_ = bytes_read();
    field_.reset();
    file_.reset();
    word_so_far_.clear();
    drop_marks(chunk);
    if (chunk.empty() ? inside_line_ : chunk.back() != '\n') chunk += '\n';
  } else {
    const auto last_word = std::ranges::find_if(std::views::reverse(chunk), is_blank).base();
    word_so_far_.assign(last_word, chunk.end());
    chunk.erase(last_word, chunk.end());
    drop_marks(chunk);
  }
  return !chunk.empty();
}

}  // namespace divgroup
