#include "divgroup/records.hpp"

#include <utility>

#include "io/corpus/json_text.hpp"
#include "io/corpus/other_text.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/signatures.hpp"
#include "support/text.hpp"

namespace divgroup {

struct __attribute__((visibility("hidden"))) RecordReader::State {
  State(const std::filesystem::path& path, RecordOptions options, const Execution& execution)
      : file(path, execution),
        extractor(file.name(), std::move(options.field), std::move(options.source_field)) {}

  InputFile file;
  FieldExtractor extractor;
  char line_end = '\n';
};

RecordReader::RecordReader(const std::filesystem::path& path, RecordOptions options,
                           const Execution& execution)
    : state_(std::make_unique<State>(path, std::move(options), execution)) {
  InputFile& file = state_->file;
  begin_text(file);
  const std::string_view head = file.peek(kCorpusHeadBytes);
  if (const auto refusal = why_only_a_pointer(head)) fail_at(file, kWholeFile, "{}", *refusal);
  if (head_ends_lines_in_cr(head)) state_->line_end = '\r';
}

RecordReader::~RecordReader() = default;

std::vector<Record> RecordReader::next() {
  constexpr std::size_t kBytesAtOnce = 1 << 20;
  std::vector<Record> records;
  const auto keep = [&](Record& record) { records.push_back(std::move(record)); };
  for (bool more = true; more && records.empty();) {
    more = state_->extractor.take(state_->file, kBytesAtOnce, state_->line_end, keep);
  }
  return records;
}

std::uint64_t RecordReader::bytes_read() const { return state_->file.stored_bytes_read(); }

}  // namespace divgroup
