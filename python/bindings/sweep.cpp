#include "divgroup/sweep.hpp"

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {
namespace {

using namespace nb::literals;

Figures run_sweep(const InArray<std::uint64_t>& counts, const std::vector<std::size_t>& groups,
                  std::optional<double> keep_entropy,
                  const std::optional<std::filesystem::path>& html, const Execution& execution) {
  return to_dict(without_gil([&] {
    Sweep found = sweep(span_of(counts), {groups, keep_entropy}, execution);
    if (html)
      write_whole(*html, execution, [&](OutputFile& page) { page.write(html_report(found, "")); });
    return std::move(found.report);
  }));
}

}  // namespace

void bind_sweep(nb::module_& module) {
  module.def("sweep", &run_sweep, "counts"_a, "groups"_a, "keep_entropy"_a.none(), "html"_a.none(),
             "execution"_a);
}

}  // namespace divgroup::python
