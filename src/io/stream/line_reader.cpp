#include "io/stream/line_reader.hpp"

#include <algorithm>

#include "io/stream/messages.hpp"
#include "io/stream/signatures.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace divgroup {

LineReader::LineReader(InputFile& file, std::string_view stage, const Execution& execution)
    : file_(file), stage_(stage), execution_(execution) {
  const std::string_view head = trim_front(file.peek(kLineBytes));
  if (const auto refusal = why_only_a_pointer(head)) fail_at(file, kWholeFile, "{}", *refusal);
  if (contains(trim(head.substr(0, head.find('\n'))), '\r')) line_end_ = '\r';
}

std::span<const Line> LineReader::next_block() {
  lines_.clear();
  while (lines_.empty()) {
    report_progress(execution_, stage_, file_.stored_bytes_read(), file_.stored_bytes());
    std::string_view block = file_.peek(kLineBytes + 1);
    if (block.empty()) break;
    if (block.size() > kLineBytes) {
      block = block.substr(0, block.rfind(line_end_) + 1);
      if (block.empty()) {
        fail_at(file_, lines_read_ + 1,
                "the line is longer than the limit of {} bytes; check that the file has its line "
                "breaks",
                kLineBytes);
      }
    }
    file_.skip(block.size());
    if (lines_read_ == 0) lines_.reserve(std::ranges::count(block, line_end_) + 1);
    while (!block.empty()) {
      const std::string_view text = block.substr(0, block.find(line_end_));
      block.remove_prefix(std::min(text.size() + 1, block.size()));
      ++lines_read_;
      if (!trim_front(text).empty()) lines_.push_back({text, lines_read_});
    }
  }
  return lines_;
}

void check_word(const InputFile& file, std::uint64_t line, std::string_view word) {
  if (word.size() > limits::kWordBytes) {
    fail_at(file, line, "a word of {} bytes passes the limit of {}; drop it", word.size(),
            limits::kWordBytes);
  }
  if (holds_tab_or_line_break(word)) {
    fail_at(file, line, "the word {} holds a tab or a line break; remove any extra columns",
            excerpt(word));
  }
}

}  // namespace divgroup
