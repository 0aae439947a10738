#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/commands.hpp"
#include "page_file.hpp"

namespace divgroup::python {
namespace {

using namespace nb::literals;
using CoverParts = std::tuple<OutArray<std::uint32_t>, OutArray<std::uint32_t>, double>;

CoverParts parts_of(Cover cover) {
  return {to_array(std::move(cover.nearest)), to_array(std::move(cover.sizes)),
          cover.mean_distance};
}

/// The picks, the summary and the cover. The files and `on_gpu` are as for order().
std::tuple<OutArray<std::uint32_t>, nb::str, std::optional<CoverParts>> run_medoids(
    commands::Inputs inputs, const MedoidsOptions& options, const OptionalPath& html,
    const std::filesystem::path& vectors, const std::filesystem::path& scores,
    const Execution& execution,
    const std::optional<std::pair<nb::ndarray<nb::ro, nb::ndim<2>>, std::string>>& on_gpu) {
  DeviceMatrix matrix;
  if (on_gpu) {
    matrix = {matrix_view(on_gpu->first, on_gpu->second), execution.gpu.stream};
    inputs.loaded.on_gpu = &matrix;
  }
  auto [words, found, report, coverage] = without_gil([&] {
    PageFile page(html, {vectors, scores}, execution);
    commands::Picked picked = commands::medoids(inputs, {options, html.has_value()}, execution);
    if (picked.coverage) page.write(*picked.coverage, vectors);
    return picked;
  });
  std::optional<CoverParts> cover;
  if (found.cover) cover = parts_of(std::move(*found.cover));
  return {to_array(std::move(found.picks)), to_message(report.text()), std::move(cover)};
}

CoverParts run_cover_of(const Vectors& vectors, const InArray<std::uint32_t>& picks,
                        const MedoidsOptions& options, const Execution& execution) {
  return parts_of(
      without_gil([&] { return cover_of(vectors, span_of(picks), options.metric, execution); }));
}

CoverParts run_cover_on_cluster(const ClusterMatrix& matrix, const InArray<std::uint32_t>& picks,
                                const MedoidsOptions& options, const Execution& execution) {
  return parts_of(without_gil(
      [&] { return cover_on_cluster(matrix, span_of(picks), options.metric, execution); }));
}

}  // namespace

void bind_medoids(nb::module_& module) {
  nb::class_<MedoidsOptions> options(module, "MedoidsOptions");
  options.def(nb::init<>())
      .def_rw("k", &MedoidsOptions::k)
      .def_rw("effort", &MedoidsOptions::effort)
      .def_rw("seed", &MedoidsOptions::seed)
      .def_rw("assign", &MedoidsOptions::assign)
      .def("check", &MedoidsOptions::check);
  def_choice(options, "metric", &MedoidsOptions::metric);
  module.def("medoids", &run_medoids, "inputs"_a, "options"_a, "html"_a.none(), "vectors"_a,
             "scores"_a, "execution"_a, "on_gpu"_a = nb::none());
  module.def("cover_of", &run_cover_of);
  module.def("cover_of", &run_cover_on_cluster);
}

}  // namespace divgroup::python
