#include "kernels/sampling/device_matrix.hpp"

#include <algorithm>

#include "data/centring.hpp"
#include "data/normalise.hpp"
#include "kernels/runtime/warp.cuh"
#include "kernels/sampling/elements.cuh"

namespace divgroup::gpu {
namespace {

/// The element as seen from the first row, or from zero.
__device__ double offset(const MatrixView& matrix, bool from_first_row, std::size_t row,
                         std::size_t column) {
  const double value = element(matrix, row, column);
  return from_first_row ? value - element(matrix, 0, column) : value;
}

using Bits = RowBits<double, std::uint64_t>;

/// A thread owns a row.
__global__ void __launch_bounds__(kThreads) bits_kernel(MatrixView matrix, Bits* rows) {
  const std::size_t row = thread_index();
  if (row >= matrix.rows) return;
  Bits bits;
  for (std::size_t i = 0; i < matrix.columns; ++i) bits.add(element(matrix, row, i));
  rows[row] = bits;
}

/// A thread owns a row, because the order of the sum is fixed.
__global__ void __launch_bounds__(kThreads)
    lengths_kernel(MatrixView matrix, bool from_first_row, std::size_t stride, RowLength* lengths) {
  const std::size_t row = thread_index();
  if (row >= matrix.rows) return;
  lengths[row] =
      length_of(stride, [&](std::size_t i) { return offset(matrix, from_first_row, row, i); });
}

/// A thread owns two bytes of the copy, which starts at row `first`. An element has `parts` of
/// them.
__global__ void __launch_bounds__(kThreads)
    pack_rows_kernel(MatrixView matrix, std::size_t first, unsigned parts, std::size_t size,
                     std::uint16_t* to) {
  const std::size_t index = thread_index();
  if (index >= size) return;
  const auto row = static_cast<std::ptrdiff_t>(first + index / parts / matrix.columns);
  const auto column = static_cast<std::ptrdiff_t>(index / parts % matrix.columns);
  const auto* element = static_cast<const std::uint16_t*>(matrix.data) +
                        (row * matrix.row_stride + column * matrix.column_stride) * parts;
  to[index] = element[index % parts];
}

std::vector<double> row_lengths(Gpu& gpu, const MatrixView& matrix, bool from_first_row) {
  const DeviceArray<RowLength> measured(gpu, matrix.rows);
  measure_rows(gpu, matrix, from_first_row, measured.data());
  std::vector<double> lengths;
  lengths.reserve(measured.size());
  for (const RowLength& row : gpu.fetch(measured.data(), measured.size())) {
    lengths.push_back(row.length());
  }
  return lengths;
}

}  // namespace

void measure_rows(const Gpu& gpu, const MatrixView& matrix, bool from_first_row,
                  RowLength* lengths) {
  launch(gpu, "measuring the rows", lengths_kernel, blocks_for(matrix.rows, kThreads), matrix,
         from_first_row, round_up(matrix.columns, 4), lengths);
}

void download_matrix(Gpu& gpu, const DeviceMatrix& matrix, std::byte* to, const Tick& tick) {
  constexpr std::size_t kPieceBytes = std::size_t{32} << 20;
  const MatrixView& view = matrix.view;
  const auto parts = static_cast<unsigned>(size_of(view.type) / 2);
  const std::size_t row_parts = view.columns * parts;
  const auto piece =
      fit_to_memory(gpu, std::min(kPieceBytes, 2 * view.rows * row_parts), [&](std::size_t budget) {
        return DeviceArray<std::uint16_t>(gpu, std::max(budget / 2, row_parts));
      });
  wait_for_writer(gpu, matrix);
  const std::size_t piece_rows = piece.size() / row_parts;
  for (std::size_t first = 0; first < view.rows; first += piece_rows) {
    tick(first, view.rows);
    const std::size_t size = std::min(piece_rows, view.rows - first) * row_parts;
    launch(gpu, "packing the rows", pack_rows_kernel, blocks_for(size, kThreads), view, first,
           parts, size, piece.data());
    gpu.download(reinterpret_cast<const std::byte*>(piece.data()),
                 std::span(to + 2 * first * row_parts, 2 * size));
  }
}

void wait_for_writer(const Gpu& gpu, const DeviceMatrix& matrix) {
  const Event written;
  written.record(static_cast<cudaStream_t>(matrix.stream));
  written.hold_up(gpu.stream());
}

int gpu_holding(const DeviceMatrix& matrix) {
  count_gpus();
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, matrix.view.data), "locating the matrix");
  if (attributes.type != cudaMemoryTypeDevice && attributes.type != cudaMemoryTypeManaged) {
    throw InputError("the DeviceMatrix is not in a GPU's memory; make Vectors of a host matrix");
  }
  return attributes.device;
}

MeasuredRows measure_matrix(Gpu& gpu, const DeviceMatrix& matrix) {
  const MatrixView& view = matrix.view;
  wait_for_writer(gpu, matrix);
  MeasuredRows measured = {row_lengths(gpu, view, false), {}};
  Vectors::Detail& detail = measured.detail;
  detail.lengths = row_lengths(gpu, view, true);
  const auto is_near = [&](double apart) { return is_near_first(apart, measured.lengths.front()); };
  if (!std::ranges::all_of(detail.lengths, is_near)) detail.lengths.clear();

  const DeviceArray<Bits> bits(gpu, view.rows);
  launch(gpu, "reading the rows' bits", bits_kernel, blocks_for(view.rows, kThreads), view,
         bits.data());
  for (const Bits& row : gpu.fetch(bits.data(), bits.size())) {
    detail.signatures.push_back(row.signature());
    detail.whole = detail.whole && row.whole();
    detail.float32 = detail.float32 && row.float32();
  }
  return measured;
}

}  // namespace divgroup::gpu
