#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/distance.hpp"
#include "divgroup/files.hpp"

namespace divgroup::python {
namespace {

using CoresetArrays =
    std::tuple<OutArray<std::uint32_t>, OutArray<double>, OutArray<std::uint32_t>>;

CoresetArrays to_tuple(Coreset result) {
  return {to_array(std::move(result.picks)), to_array(std::move(result.distances)),
          to_array(std::move(result.nearest))};
}

CoresetArrays run_coreset(const Vectors& vectors, const OrderOptions& options,
                          const Execution& execution) {
  return to_tuple(without_gil([&] { return coreset(vectors, options, execution); }));
}

/// The matrix comes from a DLPack capsule that was exported for the execution's stream or, without
/// one, for the legacy default stream.
CoresetArrays run_coreset_on_gpu(const nb::ndarray<nb::ro, nb::ndim<2>>& matrix,
                                 std::string_view type, const OrderOptions& options,
                                 const Execution& execution) {
  const DeviceMatrix there = {matrix_view(matrix, type), execution.gpu.stream};
  return to_tuple(without_gil([&] { return coreset_on_gpu(there, options, execution); }));
}

}  // namespace

void bind_order(nb::module_& module) {
  nb::class_<OrderOptions> options(module, "OrderOptions");
  options.def(nb::init<>())
      .def_rw("first", &OrderOptions::first)
      .def_rw("limit", &OrderOptions::limit)
      .def_rw("seed", &OrderOptions::seed)
      .def_rw("radius", &OrderOptions::radius)
      .def_rw("assign", &OrderOptions::assign)
      .def("set_start", [](OrderOptions& self, const InArray<std::uint32_t>& rows) {
        self.start = copy_of(rows);
      });
  def_choice(options, "metric", &OrderOptions::metric);
  module.def("coreset", &run_coreset);
  module.def("coreset_on_gpu", &run_coreset_on_gpu);
  module.def("read_order", [](const std::filesystem::path& path, const WordList& words,
                              const Execution& execution) {
    return to_array(without_gil([&] { return read_order(path, words, execution); }));
  });
}

}  // namespace divgroup::python
