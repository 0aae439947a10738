#include "metrics/text_reader.hpp"

#include "divgroup/files.hpp"
#include "io/corpus/corpus_lines.hpp"
#include "support/progress.hpp"

namespace divgroup {

TextReader::TextReader(const std::vector<std::filesystem::path>& paths, const LineSource* lines,
                       const CorpusOptions& options, Company company)
    : files_(paths, options, company) {
  for (const std::filesystem::path& path : paths) names_.push_back(input_name(path));
  if (lines == nullptr || !*lines) return;
  lines_ = corpus_lines(std::cref(*lines), options, company);
  names_.emplace_back("lines");
}

void TextReader::read(std::string_view stage, const Execution& execution, const OnChunk& on_chunk) {
  std::string text;
  Tokens tokens;
  while (files_.next(text, execution)) {
    report_progress(execution, stage, files_.bytes_read(), files_.bytes());
    tokens.split(text);
    on_chunk(tokens, files_.file_index());
  }
  for (std::uint64_t bytes = 0; lines_ && lines_(text); bytes += text.size()) {
    report_progress(execution, stage, bytes, 0);
    if (!text.ends_with('\n')) text += '\n';
    for (std::string_view rest = text; !rest.empty();) {
      tokens.split(take_chunk(rest));
      on_chunk(tokens, sources() - 1);
    }
  }
}

}  // namespace divgroup
