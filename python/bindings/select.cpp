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

template <class Source, class Candidates>
nb::tuple run(const Selector& selector, const Source& source, const Candidates& candidates,
              SelectOptions options, std::size_t k) {
  options.k = k;
  const Selection result =
      without_gil([&] { return selector.select(source, candidates, options); });
  return nb::make_tuple(result.selected, result.score, result.smallest_eigenvalue,
                        result.relaxed_cost, result.converged, result.tokens_without_vectors);
}

void bind_options(nb::module_& module) {
  nb::enum_<SelectMethod>(module, "SelectMethod")
      .value("dips", SelectMethod::kDips)
      .value("dpp", SelectMethod::kDpp)
      .value("ssr", SelectMethod::kSsr);
  nb::enum_<TokenSimilarity>(module, "TokenSimilarity")
      .value("gaussian", TokenSimilarity::kGaussian)
      .value("cosine", TokenSimilarity::kCosine)
      .value("raw_gaussian", TokenSimilarity::kRawGaussian);
  nb::class_<DipsOptions>(module, "DipsOptions")
      .def(nb::init<double, double, double, double, double, double, double, bool>());
  nb::class_<SelectOptions>(module, "SelectOptions")
      .def(nb::init<SelectMethod, std::size_t, TokenSimilarity, double, DipsOptions, bool,
                    std::uint64_t>())
      .def("check", &check_select_options);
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
      .def("select_texts",
           [](const Selector& self, nb::handle source, nb::handle candidates,
              const SelectOptions& options, std::size_t k) {
             return run(self, string_of(source), strings_of(candidates), options, k);
           })
      .def("select_words",
           [](const Selector& self, nb::handle source, nb::handle candidates,
              const SelectOptions& options, std::size_t k) {
             std::vector<Strings> lists;
             for (const nb::handle words : candidates) lists.push_back(strings_of(words));
             return run(self, strings_of(source), lists, options, k);
           })
      .def("select_ids", &run<Ids, std::vector<Ids>>);

  module.def(
      "greedy_map",
      [](const Kernel& kernel, std::size_t k) {
        return greedy_map({kernel.data(), kernel.size()}, kernel.shape(0), k);
      },
      ReleasesGil());
}

}  // namespace divgroup::python
