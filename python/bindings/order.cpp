#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/distance.hpp"
#include "divgroup/files.hpp"

namespace divgroup::python {
namespace {

nb::tuple to_tuple(Coreset result) {
  return nb::make_tuple(to_array(std::move(result.picks)), to_array(std::move(result.distances)),
                        to_array(std::move(result.nearest)));
}

nb::tuple run_coreset(const Vectors& vectors, const OrderOptions& options,
                      const Execution& execution) {
  return to_tuple(without_gil([&] { return coreset(vectors, options, execution); }));
}

/// The matrix comes from a DLPack capsule that was exported for the legacy default stream.
nb::tuple run_coreset_on_gpu(const nb::ndarray<nb::ro, nb::ndim<2>>& matrix, NumberType type,
                             const OrderOptions& options, const Execution& execution) {
  return to_tuple(
      without_gil([&] { return coreset_on_gpu({matrix_view(matrix, type)}, options, execution); }));
}

}  // namespace

void bind_order(nb::module_& module) {
  nb::enum_<Metric>(module, "Metric")
      .value("cosine", Metric::kCosine)
      .value("euclidean", Metric::kEuclidean);
  nb::class_<OrderOptions>(module, "OrderOptions")
      .def(nb::init<>())
      .def_rw("first", &OrderOptions::first)
      .def_rw("limit", &OrderOptions::limit)
      .def_rw("seed", &OrderOptions::seed)
      .def_rw("metric", &OrderOptions::metric)
      .def_rw("radius", &OrderOptions::radius)
      .def_rw("assign", &OrderOptions::assign)
      .def("set_start", [](OrderOptions& self, const InArray<std::uint32_t>& rows) {
        self.start = copy_of(rows);
      });
  module.def("coreset", &run_coreset);
  module.def("coreset_on_gpu", &run_coreset_on_gpu);
  module.def("read_order", [](const std::filesystem::path& path, const WordList& words,
                              const Execution& execution) {
    return to_array(without_gil([&] { return read_order(path, words, execution); }));
  });
}

}  // namespace divgroup::python
