#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "divgroup/evaluate.hpp"
#include "divgroup/names.hpp"
#include "divgroup/output_file.hpp"
#include "divgroup/vectors.hpp"
#include "gil.hpp"

namespace divgroup::python {

namespace nb = nanobind;

using Paths = std::vector<std::filesystem::path>;

/// An iterator of `str` or `bytes`.
using Lines = nb::typed<nb::iterator, nb::any>;

template <class Number>
using InArray = nb::ndarray<const Number, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Read-only in Python.
template <class Number>
using OutArray = nb::ndarray<nb::numpy, const Number, nb::ndim<1>>;

template <class Number>
std::span<const Number> span_of(const InArray<Number>& array) {
  return {array.data(), array.size()};
}

template <class Number>
std::vector<Number> copy_of(const InArray<Number>& array) {
  return {array.data(), array.data() + array.size()};
}

/// An array that owns the vector, so that nothing is copied.
template <class Number>
OutArray<Number> to_array(std::vector<Number> values) {
  auto* owned = new std::vector<Number>(std::move(values));
  const nb::capsule owner(
      owned, [](void* vector) noexcept { delete static_cast<std::vector<Number>*>(vector); });
  return {owned->data(), {owned->size()}, owner};
}

/// For a property, which keeps its object alive.
template <class Number>
OutArray<Number> view_of(std::span<const Number> values) {
  return {values.data(), {values.size()}};
}

/// NumPy has no bfloat16, so `type` says what the matrix's elements are.
template <class Matrix>
MatrixView matrix_view(const Matrix& matrix, std::string_view type) {
  return {matrix.data(),    parse_choice<NumberType>(type),
          matrix.shape(0),  matrix.shape(1),
          matrix.stride(0), matrix.stride(1)};
}

using Matrix = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;

/// For each: its matrix, the type of its numbers, its name, and the number of its first row.
using Shards = std::vector<std::tuple<Matrix, std::string, nb::bytes, std::size_t>>;

inline std::vector<MatrixShard> shards_from(const Shards& given) {
  std::vector<MatrixShard> shards;
  for (const auto& [matrix, type, name, first_row] : given)
    shards.push_back({matrix_view(matrix, type), {name.c_str(), name.size()}, first_row});
  return shards;
}

/// The bytes of a `bytes`, or of a `str` in UTF-8 with surrogateescape. The view lasts as long as
/// both arguments. Throws TypeError for any other object.
std::string_view bytes_of(nb::handle text, nb::object& keeper);

/// The reverse of bytes_of(), for any bytes.
nb::str to_str(std::string_view bytes);

/// Text for people: bytes that are not UTF-8 show as escapes.
nb::str to_message(std::string_view bytes);

/// A report's figures, nested as its JSON is.
using Figures = nb::typed<nb::dict, nb::str, nb::any>;
Figures to_dict(const Report& report);

/// Gives the lines, a megabyte at a time, to a call that has released the GIL.
LineSource line_source(nb::handle lines);

/// Binds a field that Python gets and sets by the name of its value.
template <class Options, class Choice>
void def_choice(nb::class_<Options>& options, const char* keyword, Choice Options::* field) {
  options.def_prop_rw(
      keyword, [field](const Options& self) { return choice_name(self.*field); },
      [field, keyword](Options& self, std::string_view name) {
        self.*field = parse_choice<Choice>(name, std::string(keyword) + '=');
      });
}

/// Has `write(file)` write a file that appears whole or not at all.
template <class Write>
void write_whole(const std::filesystem::path& path, const Execution& execution,
                 const Write& write) {
  OutputFile file(path, execution);
  write(file);
  file.commit();
}

}  // namespace divgroup::python
