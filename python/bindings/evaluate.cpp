#include "divgroup/evaluate.hpp"

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {
namespace {

using namespace nb::literals;

nb::dict to_dict(const Report& report) {
  nb::dict root;
  for (const auto& [key, value] : report.figures) {
    nb::dict level = root;
    std::string_view rest = key;
    for (std::size_t dot = 0; (dot = rest.find('.')) != rest.npos; rest.remove_prefix(dot + 1)) {
      const nb::str name = to_str(rest.substr(0, dot));
      if (!level.contains(name)) level[name] = nb::dict();
      level = nb::borrow<nb::dict>(level[name]);
    }
    nb::object item = nb::none();
    if (const auto* whole = std::get_if<std::uint64_t>(&value)) item = nb::int_(*whole);
    if (const auto* real = std::get_if<double>(&value)) item = nb::float_(*real);
    if (const auto* text = std::get_if<std::string>(&value)) item = to_str(*text);
    level[to_str(rest)] = item;
  }
  return root;
}

nb::typed<nb::dict, nb::str, nb::any> run_evaluate(const Grouping& grouping,
                                                   const Vocabulary* counts, const Paths& corpora,
                                                   const std::optional<Lines>& lines,
                                                   const Vectors* vectors, bool scan,
                                                   const std::optional<std::filesystem::path>& html,
                                                   const std::filesystem::path& source,
                                                   const Execution& execution) {
  const EvaluateOptions options = {counts, corpora, lines ? line_source(*lines) : LineSource(),
                                   vectors, scan};
  return to_dict(without_gil([&] {
    std::optional<OutputFile> page;
    if (html) {
      page.emplace(*html);
      page->check_spares(source);
      for (const std::filesystem::path& corpus : corpora) page->check_spares(corpus);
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
  module.def("evaluate", &run_evaluate, "grouping"_a, "counts"_a.none(), "corpora"_a,
             "lines"_a.none(), "vectors"_a.none(), "scan"_a, "html"_a.none(), "source"_a,
             "execution"_a);
}

}  // namespace divgroup::python
