#include "metrics/text_reader.hpp"

#include "divgroup/files.hpp"
#include "support/progress.hpp"

namespace divgroup {

TextReader::TextReader(const std::vector<std::filesystem::path>& paths, const LineSource* lines)
    : files_(paths), lines_(lines != nullptr && *lines ? lines : nullptr) {
  for (const std::filesystem::path& path : paths) names_.push_back(input_name(path));
  if (lines_ != nullptr) names_.emplace_back("lines");
}

void TextReader::read(std::string_view stage, const Execution& execution, const OnChunk& on_chunk) {
  std::string text;
  Tokens tokens;
  while (files_.next(text, execution)) {
    report_progress(execution, stage, files_.bytes_read(), files_.bytes());
    files_.pass_warnings(execution);
    tokens.split(text);
    on_chunk(tokens, files_.file_index());
  }
  for (std::uint64_t bytes = 0; lines_ != nullptr && (*lines_)(text); bytes += text.size()) {
    report_progress(execution, stage, bytes, 0);
    if (!text.ends_with('\n')) text += '\n';
    for (std::string_view rest = text; !rest.empty();) {
      tokens.split(take_chunk(rest));
      on_chunk(tokens, sources() - 1);
    }
  }
}

}  // namespace divgroup
