#include "divgroup/vectors.hpp"

#include <bit>
#include <functional>

#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/files.hpp"
#include "divgroup/memory.hpp"

namespace divgroup::python {
namespace {

Vectors vectors_from(const Matrix& matrix, std::string_view type, const Execution& execution) {
  return Vectors(matrix_view(matrix, type), execution);
}

const char* start_of_row(const MatrixView& matrix, std::size_t row, std::size_t value_bytes) {
  return static_cast<const char*>(matrix.data) +
         static_cast<std::ptrdiff_t>(row * value_bytes) * matrix.row_stride;
}

/// Vectors in place. Python keeps the arrays for as long as it keeps these, so the library holds no
/// reference. What outlives a call on them must take held().
Vectors vectors_in_place(const Shards& given, const Execution& execution) {
  const std::vector<MatrixShard> shards = shards_from(given);
  return without_gil([&] { return Vectors::in_place(shards, {}, execution); });
}

/// The same of runs of rows, each of which is three numbers: a shard, a row of it, and how many.
/// Unlike select(), it never reads the other rows.
Vectors runs_in_place(const Shards& given, const InArray<std::size_t>& runs,
                      const Execution& execution) {
  const std::vector<MatrixShard> shards = shards_from(given);
  const GilReleased released;
  std::vector<MatrixShard> parts(runs.size() / 3);
  for (std::size_t at = 0; at < parts.size(); ++at) {
    MatrixView& part = parts[at].view = shards.at(runs(3 * at)).view;
    part.data = start_of_row(part, runs(3 * at + 1), std::get<0>(given[runs(3 * at)]).itemsize());
    part.rows = runs(3 * at + 2);
  }
  return Vectors::in_place(parts, {}, execution);
}

/// A hash of a matrix whose rows' values lie side by side. The rows' signatures would not do, as
/// they leave out the signs and the order of the values.
std::size_t hash_of_rows(const Matrix& matrix, std::string_view type) {
  constexpr std::size_t kOddMultiplier = 0x9e3779b97f4a7c15;
  const MatrixView view = matrix_view(matrix, type);
  std::size_t hash = 0;
  for (std::size_t row = 0; row < view.rows; ++row) {
    const std::string_view bytes(start_of_row(view, row, matrix.itemsize()),
                                 view.columns * matrix.itemsize());
    hash = (std::rotl(hash, 29) ^ std::hash<std::string_view>()(bytes)) * kOddMultiplier;
  }
  return hash;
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

/// For the readers that are written in Python.
void bind_reading(nb::module_& module) {
  module.def("hash_of_rows", &hash_of_rows, ReleasesGil());
  module.def("check_memory", &check_memory);
  module.def(
      "report_reading",
      [](std::uint64_t done, std::uint64_t total, const Execution& execution) {
        if (execution.on_progress) execution.on_progress({"reading vectors", done, total});
      },
      ReleasesGil());
}

}  // namespace

void bind_vectors(nb::module_& module) {
  bind_scores_and_amounts(module);
  bind_reading(module);
  module.def("number_types", [] {
    std::vector<std::string_view> names;
    for (const auto& type : named_choices<NumberType>()) names.push_back(type.name);
    return names;
  });
  nb::class_<Vectors>(module, "Vectors")
      .def_static("of", &vectors_from, ReleasesGil())
      .def_static("in_place", &vectors_in_place, nb::keep_alive<0, 1>())
      .def_static("in_place", &runs_in_place, nb::keep_alive<0, 1>())
      .def_prop_ro("is_in_place", &Vectors::is_in_place)
      .def("held", &Vectors::held, ReleasesGil())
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
      .def_rw("matrix", &VectorsFileOptions::matrix)
      .def_rw("in_place", &VectorsFileOptions::in_place);
  def_choice(options, "format", &VectorsFileOptions::format);
  module.def(
      "read_vectors",
      [](const Paths& paths, const VectorsFileOptions& how, const Execution& execution) {
        WordVectors table = read_vectors(paths, how, execution);
        return std::pair(std::move(table.words), std::move(table.vectors));
      },
      ReleasesGil());
}

}  // namespace divgroup::python
