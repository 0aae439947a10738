#include "io/corpus/open_text.hpp"

#include <memory>
#include <optional>
#include <utility>

#include "data/marks.hpp"
#include "divgroup/files.hpp"
#include "io/corpus/corpus_reader.hpp"
#include "io/corpus/json_text.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

LineSource lines_as_corpus(LineSource lines, const CorpusOptions& options, Company company) {
  check_corpus_options(options);
  return [lines = std::move(lines), options, company, settled = false,
          extractor = std::optional<FieldExtractor>()](std::string& text) mutable {
    if (!lines(text)) return false;
    if (!std::exchange(settled, true) && settle_on_field("the lines", text, options, company)) {
      extractor.emplace("the lines", options.field);
    }
    if (extractor) {
      extractor->take(std::exchange(text, {}), '\n', FieldExtractor::appending_to(text));
    }
    drop_marks(text);
    return true;
  };
}

}  // namespace

LineSource corpus_lines(LineSource lines, const CorpusOptions& options) {
  return lines_as_corpus(std::move(lines), options, Company::kAlone);
}

TextStream open_text(const std::vector<std::filesystem::path>& paths, const LineSource& lines,
                     const CorpusOptions& options, Company company) {
  TextStream stream;
  for (const std::filesystem::path& path : paths) stream.names.push_back(input_name(path));
  if (lines) stream.names.emplace_back("lines");
  stream.read = [files = std::make_shared<CorpusReader>(paths, options, company),
                 next_lines = lines ? lines_as_corpus(std::cref(lines), options, company) : nullptr,
                 source_of_lines = paths.size()](std::string_view stage, const Execution& execution,
                                                 const TextStream::OnChunk& on_chunk) {
    std::string text;
    Tokens tokens;
    while (files->next(text, execution)) {
      report_progress(execution, stage, files->bytes_read(), files->bytes());
      tokens.split(text);
      on_chunk(tokens, files->file_index());
    }
    for (std::uint64_t bytes = 0; next_lines && next_lines(text); bytes += text.size()) {
      report_progress(execution, stage, bytes, 0);
      if (!text.ends_with('\n')) text += '\n';
      for (std::string_view rest = text; !rest.empty();) {
        tokens.split(take_chunk(rest));
        on_chunk(tokens, source_of_lines);
      }
    }
  };
  return stream;
}

}  // namespace divgroup
