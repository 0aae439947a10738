#include "kernels/live_rows.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace divgroup::gpu {
namespace {

/// Copies the rows that take part, side by side. A piece without gaps needs no copy on the host.
void upload_rows(const Gpu& gpu, const UnitRows& rows, std::int32_t* to) {
  constexpr std::size_t kValuesPerPiece = std::size_t{1} << 22;
  const std::size_t rows_per_piece = divide_up(kValuesPerPiece, rows.stride);
  std::vector<std::int32_t> packed;
  for (std::size_t first = 0; first < rows.size(); first += rows_per_piece) {
    const std::size_t count = std::min(rows_per_piece, rows.size() - first);
    std::span<const std::int32_t> piece(rows[first], count * rows.stride);
    if (rows.rows[first + count - 1] - rows.rows[first] >= count) {
      packed.resize(piece.size());
      for (std::size_t i = 0; i < count; ++i) {
        std::copy_n(rows[first + i], rows.stride, &packed[i * rows.stride]);
      }
      piece = packed;
    }
    gpu.upload(piece, to + first * rows.stride);
  }
}

}  // namespace

LiveRows::LiveRows(Gpu& gpu, const UnitRows& rows)
    : gpu_(gpu),
      rows_(gpu, rows.size() * rows.stride),
      centre_(gpu, rows.stride),
      positions_(gpu, rows.size()),
      nearest_(gpu, rows.size()),
      bounds_(gpu, rows.size()),
      // The padding of a product's last tile reads past the last slot.
      codes_(gpu, (rows.size() + kProductStep - 1) * round_up(rows.stride, kProductStep)),
      sorter_(gpu, rows.size()),
      slots_{.size = rows.size(),
             .positions = positions_.data(),
             .nearest = nearest_.data(),
             .bounds = bounds_.data(),
             .codes = codes_.data(),
             .code_stride = round_up(rows.stride, kProductStep),
             .rows = rows_.data(),
             .row_stride = rows.stride} {
  upload_rows(gpu, rows, rows_.data());
  const std::vector<double> centre = sample_centre(rows);
  gpu.upload<double>(centre, centre_.data());
  coding_ = choose_coding(rows, centre, INT8_MAX);
  coding_.centre = centre_.data();

  sorter_.reset(slots_);
  check(cudaMemsetAsync(codes_.data(), 0, codes_.size(), gpu.stream()), "clearing the codes");
  encode_slots(gpu, slots_, coding_);
}

void LiveRows::drop_picked(std::size_t unpicked) {
  if (slots_.size - unpicked <= slots_.size / 16) return;
  sorter_.compact(slots_, unpicked);
  slots_.size = unpicked;
  encode_slots(gpu_, slots_, coding_);  // moving the codes instead would need a second copy of them
}

}  // namespace divgroup::gpu
