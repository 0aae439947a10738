#pragma once

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "data/normalise.hpp"
#include "divgroup/commands.hpp"
#include "sampling/farthest_first/device_order.hpp"
#include "support/random.hpp"

// Matrices of every type and layout, to be ordered on an emulated GPU or a real one.
namespace divgroup::test {

/// A matrix that lies somewhere within its bytes.
struct StoredMatrix {
  std::vector<std::byte> bytes;
  MatrixView shape;  ///< Without its data.
  std::size_t origin;

  [[nodiscard]] MatrixView at(const void* copy) const {
    MatrixView view = shape;
    view.data = static_cast<const std::byte*>(copy) + origin;
    return view;
  }
};

/// Its rows and columns run backwards if their strides are negative. One row is zero.
inline StoredMatrix stored_matrix(NumberType type, std::ptrdiff_t rows, std::ptrdiff_t columns,
                                  std::ptrdiff_t row_stride, std::ptrdiff_t column_stride) {
  const auto width = static_cast<std::ptrdiff_t>(size_of(type));
  const std::ptrdiff_t down = (rows - 1) * row_stride;
  const std::ptrdiff_t across = (columns - 1) * column_stride;
  const std::ptrdiff_t origin =
      1 + std::max<std::ptrdiff_t>(0, -down) + std::max<std::ptrdiff_t>(0, -across);
  StoredMatrix matrix = {
      std::vector((std::abs(down) + std::abs(across) + 2) * width, std::byte{0xff}),
      {nullptr, type, static_cast<std::size_t>(rows), static_cast<std::size_t>(columns), row_stride,
       column_stride},
      static_cast<std::size_t>(origin * width)};
  Random random(1);
  for (std::ptrdiff_t i = 0; i < rows * columns; ++i) {
    const std::ptrdiff_t row = i / columns;
    const double value = row == 2 ? 0 : random.uniform() - 0.3;
    const double wide = std::ldexp(value, row == 4 ? -1000 : 0);
    const auto single = static_cast<float>(value);
    const auto half = static_cast<std::uint16_t>(row == 2 ? 0 : random.below(0x10000) & 0xbfff);
    const void* bits = width == 8   ? static_cast<const void*>(&wide)
                       : width == 4 ? static_cast<const void*>(&single)
                                    : &half;
    std::memcpy(&matrix.bytes[(origin + row * row_stride + i % columns * column_stride) * width],
                bits, width);
  }
  return matrix;
}

/// Each type in one layout: by rows, by columns, backwards with gaps, and with repeated columns.
inline std::vector<StoredMatrix> awkward_matrices(std::ptrdiff_t rows, std::ptrdiff_t columns) {
  return {stored_matrix(NumberType::kFloat32, rows, columns, columns, 1),
          stored_matrix(NumberType::kFloat64, rows, columns, 1, rows),
          stored_matrix(NumberType::kFloat16, rows, columns, -2 * columns - 1, -2),
          stored_matrix(NumberType::kBfloat16, rows, columns, columns + 3, 1),
          stored_matrix(NumberType::kFloat32, rows, columns, 1, 0)};
}

/// Whether `group` gives the same for the matrix on a GPU, under `device`, as for its host copy on
/// the CPU. `loaded` has the counts, and may have their words.
inline bool is_grouped_alike(const DeviceMatrix& on_gpu, const MatrixView& on_host,
                             const commands::GroupRequest& request, commands::Loaded loaded = {},
                             Device device = Device::kCuda) {
  commands::Inputs inputs;
  inputs.loaded = std::move(loaded);
  inputs.loaded.on_gpu = &on_gpu;
  const commands::Grouped found = commands::group(inputs, request, {.device = device});
  const Vectors copy(on_host);
  inputs.loaded.on_gpu = nullptr;
  inputs.loaded.vectors = &copy;
  const commands::Grouped expected = commands::group(inputs, request, {.device = Device::kCpu});
  return found.result.group_of == expected.result.group_of &&
         found.result.mean_intra_distance == expected.result.mean_intra_distance &&
         found.report.text() == expected.report.text();
}

/// NaN is among the distances, so `==` would not do.
inline bool same_bytes(const Coreset& a, const Coreset& b) {
  return a.picks == b.picks && a.nearest == b.nearest &&
         std::ranges::equal(std::as_bytes(std::span(a.distances)),
                            std::as_bytes(std::span(b.distances)));
}

}  // namespace divgroup::test
