#include "divgroup/evaluate.hpp"

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {
namespace {

using namespace nb::literals;

struct Texts {
  Paths paths;
  std::optional<Lines> lines;

  [[nodiscard]] LineSource source() const { return lines ? line_source(*lines) : LineSource(); }
};

Figures run_evaluate(const Grouping& grouping, const Vocabulary* counts,
                     const std::vector<const Vocabulary*>& sources, const Texts& corpus,
                     const Texts& held_out, const CorpusOptions& corpus_options,
                     const Vectors* vectors, bool scan,
                     const std::optional<std::filesystem::path>& html,
                     const std::filesystem::path& source, const Execution& execution) {
  EvaluateOptions options = {.counts = counts,
                             .corpora = corpus.paths,
                             .lines = corpus.source(),
                             .vectors = vectors,
                             .scan = scan,
                             .held_out = held_out.paths,
                             .held_out_lines = held_out.source(),
                             .corpus_options = corpus_options};
  for (const Vocabulary* one : sources) {
    options.sources.push_back({"counts[" + std::to_string(options.sources.size()) + "]", one});
  }
  return to_dict(without_gil([&] {
    std::optional<OutputFile> page;
    if (html) {
      check_output_name(*html, Content::kHtml);
      page.emplace(*html, execution);
      page->check_spares(source);
      for (const std::filesystem::path& path : corpus.paths) page->check_spares(path);
      for (const std::filesystem::path& path : held_out.paths) page->check_spares(path);
    }
    Evaluation evaluation = evaluate(grouping, options, execution);
    if (page) {
      page->write(html_report(evaluation, source.filename().string()));
      page->commit();
    }
    return std::move(evaluation.report);
  }));
}

}  // namespace

void bind_evaluate(nb::module_& module) {
  nb::class_<Texts>(module, "Texts")
      .def(nb::init<Paths, std::optional<Lines>>(), "paths"_a, "lines"_a.none());
  module.def("evaluate", &run_evaluate, "grouping"_a, "counts"_a.none(), "sources"_a, "corpus"_a,
             "held_out"_a, "corpus_options"_a, "vectors"_a.none(), "scan"_a, "html"_a.none(),
             "source"_a, "execution"_a);
}

}  // namespace divgroup::python
