#include "divgroup/vectors.hpp"

#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/evaluate.hpp"
#include "divgroup/files.hpp"

namespace divgroup::python {
namespace {

using Matrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;

Vectors vectors_from(const Matrix& matrix, NumberType type, const Execution& execution) {
  return Vectors(matrix_view(matrix, type), execution);
}

std::size_t count_missing(const Vectors& vectors) {
  std::size_t missing = 0;
  for (std::size_t row = 0; row < vectors.size(); ++row) missing += vectors.is_missing(row) ? 1 : 0;
  return missing;
}

}  // namespace

void bind_vectors(nb::module_& module) {
  nb::enum_<NumberType>(module, "NumberType")
      .value("float16", NumberType::kFloat16)
      .value("bfloat16", NumberType::kBfloat16)
      .value("float32", NumberType::kFloat32)
      .value("float64", NumberType::kFloat64);
  nb::enum_<VectorsFormat>(module, "VectorsFormat")
      .value("auto", VectorsFormat::kAuto)
      .value("word2vec", VectorsFormat::kWord2vec)
      .value("glove", VectorsFormat::kGlove)
      .value("binary", VectorsFormat::kBinary)
      .value("npy", VectorsFormat::kNpy);

  nb::class_<Vectors>(module, "Vectors")
      .def_static("of", &vectors_from, ReleasesGil())
      .def(
          "select",
          [](const Vectors& self, const InArray<std::uint32_t>& rows) {
            return self.select(span_of(rows));
          },
          ReleasesGil())
      .def_prop_ro("dimensions", &Vectors::dimensions)
      .def_prop_ro("missing", &count_missing)
      .def("__len__", &Vectors::size);

  module.def("read_vectors", [](const std::filesystem::path& path,
                                const std::filesystem::path& words, VectorsFormat format,
                                const Execution& execution) {
    WordVectors table = without_gil([&] { return read_vectors(path, {words, format}, execution); });
    return nb::make_tuple(std::move(table.words), std::move(table.vectors));
  });
  module.def("check_join", &check_join, ReleasesGil());
  module.def(
      "mean_intra_distance",
      [](const Vectors& vectors, const Grouping& grouping) {
        return mean_intra_distance(vectors, grouping.group_of(), grouping.groups());
      },
      ReleasesGil());
}

}  // namespace divgroup::python
