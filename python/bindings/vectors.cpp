#include "divgroup/vectors.hpp"

#include <bit>

#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/files.hpp"

namespace divgroup::python {
namespace {

using Matrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;

Vectors vectors_from(const Matrix& matrix, std::string_view type, const Execution& execution) {
  return Vectors(matrix_view(matrix, type), execution);
}

nb::ndarray<nb::numpy, const std::int32_t, nb::ndim<2>> directions_of(const Vectors& vectors) {
  return {vectors.direction(0).data(),
          {vectors.size(), vectors.dimensions()},
          {},
          {static_cast<std::int64_t>(vectors.stride()), 1}};
}

Vectors restore_with_detail(std::size_t dimensions, const InArray<std::int32_t>& directions,
                            const InArray<double>& lengths, const InArray<double>& origin,
                            const InArray<std::int32_t>& centred_directions,
                            const InArray<double>& centred_lengths,
                            const InArray<std::uint64_t>& signatures, bool whole, bool float32) {
  return Vectors::restore(dimensions, span_of(directions), span_of(lengths),
                          {copy_of(origin), copy_of(centred_directions), copy_of(centred_lengths),
                           copy_of(signatures), whole, float32});
}

template <class T>
nb::bytes bytes_in(const std::vector<T>& values) {
  return nb::bytes(values.data(), values.size() * sizeof(T));
}

/// The last arguments of restore_with_detail(), with the arrays as little-endian bytes.
nb::tuple packed_detail(const Vectors& vectors) {
  static_assert(std::endian::native == std::endian::little);
  const Vectors::Detail& detail = vectors.detail();
  return nb::make_tuple(bytes_in(detail.origin), bytes_in(detail.directions),
                        bytes_in(detail.lengths), bytes_in(detail.signatures), detail.whole,
                        detail.float32);
}

/// What the calls that pick rows take beside the vectors.
void bind_scores_and_amounts(nb::module_& module) {
  nb::class_<Scores>(module, "Scores")
      .def(
          "__init__",
          [](Scores* self, const InArray<double>& values, const WordList* words) {
            new (self) Scores{copy_of(values), words != nullptr ? *words : WordList()};
          },
          nb::arg("values"), nb::arg("words") = nb::none())
      .def_prop_ro("values", [](const Scores& self) { return view_of<double>(self.values); })
      .def_ro("words", &Scores::words);
  module.def(
      "read_scores",
      [](const std::filesystem::path& path, const std::string& columns,
         const Execution& execution) { return read_scores(path, {columns}, execution); },
      ReleasesGil());
  nb::class_<Amount>(module, "Amount")
      .def_static("count", [](std::size_t count) { return Amount(count); })
      .def_static("share", [](double fraction) { return Amount(Share{fraction}); });
}

}  // namespace

void bind_vectors(nb::module_& module) {
  bind_scores_and_amounts(module);
  module.def("number_types", [] {
    std::vector<std::string_view> names;
    for (const auto& type : named_choices<NumberType>()) names.push_back(type.name);
    return names;
  });
  nb::class_<Vectors>(module, "Vectors")
      .def_static("of", &vectors_from, ReleasesGil())
      .def_static(
          "restore",
          [](std::size_t dimensions, const InArray<std::int32_t>& directions,
             const InArray<double>& lengths) {
            return Vectors::restore(dimensions, span_of(directions), span_of(lengths));
          },
          ReleasesGil())
      .def_static("restore", &restore_with_detail, ReleasesGil())
      .def("pack_detail", &packed_detail)
      .def_prop_ro("dimensions", &Vectors::dimensions)
      .def_prop_ro("directions", &directions_of)
      .def_prop_ro("lengths", [](const Vectors& self) { return view_of(self.lengths()); })
      .def("__len__", &Vectors::size);

  nb::class_<VectorsFileOptions> options(module, "VectorsFileOptions");
  options.def(nb::init<>())
      .def_rw("words", &VectorsFileOptions::words)
      .def_rw("columns", &VectorsFileOptions::columns)
      .def_rw("matrix", &VectorsFileOptions::matrix);
  def_choice(options, "format", &VectorsFileOptions::format);
  module.def(
      "read_vectors",
      [](const std::filesystem::path& path, const VectorsFileOptions& how,
         const Execution& execution) {
        WordVectors table = read_vectors(path, how, execution);
        return std::pair(std::move(table.words), std::move(table.vectors));
      },
      ReleasesGil());
}

}  // namespace divgroup::python
