#include "divgroup/select.hpp"

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {
namespace {

using Kernel = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Ids = std::vector<std::uint32_t>;
using Strings = std::vector<std::string>;

std::string string_of(nb::handle text) {
  nb::object keeper;
  return std::string(bytes_of(text, keeper));
}

Strings strings_of(nb::handle texts) {
  Strings strings;
  for (const nb::handle text : texts) strings.push_back(string_of(text));
  return strings;
}

/// The fields of a Selection.
using Picked =
    std::tuple<Ids, double, std::optional<double>, std::optional<double>, bool, std::size_t>;

template <class Source, class Candidates>
Picked run(const Selector& selector, const Source& source, const Candidates& candidates,
           SelectOptions options, std::size_t k, const Execution& execution) {
  options.k = k;
  const Selection result =
      without_gil([&] { return selector.select(source, candidates, options, execution); });
  return {result.selected,     result.score,     result.smallest_eigenvalue,
          result.relaxed_cost, result.converged, result.tokens_without_vectors};
}

void bind_options(nb::module_& module) {
  nb::class_<DipsOptions>(module, "DipsOptions")
      .def_rw("lambda_", &DipsOptions::lambda)
      .def_rw("l1", &DipsOptions::l1)
      .def_rw("l2", &DipsOptions::l2)
      .def_rw("d1", &DipsOptions::d1)
      .def_rw("d2", &DipsOptions::d2)
      .def_rw("alpha", &DipsOptions::alpha)
      .def_rw("beta", &DipsOptions::beta)
      .def_rw("facility_location", &DipsOptions::facility_location);
  nb::class_<SelectOptions> options(module, "SelectOptions");
  options.def(nb::init<>())
      .def_rw("k", &SelectOptions::k)
      .def_rw("sigma", &SelectOptions::sigma)
      .def_rw("dips", &SelectOptions::dips)
      .def_rw("sample", &SelectOptions::sample)
      .def_rw("seed", &SelectOptions::seed)
      .def("check", &check_select_options);
  def_choice(options, "method", &SelectOptions::method);
  def_choice(options, "similarity", &SelectOptions::similarity);
}

}  // namespace

void bind_select(nb::module_& module) {
  bind_options(module);
  nb::class_<Selector>(module, "Selector")
      .def(nb::init<>())
      .def(nb::init<Vectors>(), ReleasesGil())
      .def_static(
          "named",
          [](const WordList& words, const Vectors& vectors) {
            return Selector(WordVectors{words, vectors});
          },
          ReleasesGil())
      .def_prop_ro("words",
                   [](const Selector& self) -> const WordList& { return self.table().words; })
      .def_prop_ro("vectors",
                   [](const Selector& self) -> const Vectors& { return self.table().vectors; })
      .def("select_texts",
           [](const Selector& self, nb::handle source, nb::handle candidates,
              const SelectOptions& options, std::size_t k, const Execution& execution) {
             return run(self, string_of(source), strings_of(candidates), options, k, execution);
           })
      .def("select_words",
           [](const Selector& self, nb::handle source, nb::handle candidates,
              const SelectOptions& options, std::size_t k, const Execution& execution) {
             std::vector<Strings> lists;
             for (const nb::handle words : candidates) lists.push_back(strings_of(words));
             return run(self, strings_of(source), lists, options, k, execution);
           })
      .def("select_ids", &run<Ids, std::vector<Ids>>);

  module.def(
      "greedy_map",
      [](const Kernel& kernel, std::size_t k, double epsilon, bool check,
         const Execution& execution) {
        return greedy_map({kernel.data(), kernel.size()}, kernel.shape(0), k, execution,
                          {epsilon, check});
      },
      ReleasesGil());
}

}  // namespace divgroup::python
