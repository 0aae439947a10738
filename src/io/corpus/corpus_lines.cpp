#include "io/corpus/corpus_lines.hpp"

#include <optional>
#include <utility>

#include "io/corpus/json_text.hpp"
#include "io/corpus/marks.hpp"

namespace divgroup {

LineSource corpus_lines(LineSource lines, const CorpusOptions& options, Company company) {
  check_corpus_options(options);
  return [lines = std::move(lines), options, company, settled = false,
          extractor = std::optional<FieldExtractor>()](std::string& text) mutable {
    if (!lines(text)) return false;
    if (!std::exchange(settled, true) && settle_on_field("the lines", text, options, company)) {
      extractor.emplace("the lines", options.field);
    }
    if (extractor) extractor->append(std::exchange(text, {}), '\n', text);
    drop_marks(text);
    return true;
  };
}

LineSource corpus_lines(LineSource lines, const CorpusOptions& options) {
  return corpus_lines(std::move(lines), options, Company::kAlone);
}

}  // namespace divgroup
