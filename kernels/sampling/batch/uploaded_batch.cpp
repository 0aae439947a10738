#include "kernels/sampling/batch/uploaded_batch.hpp"

#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/sampling/batch/queue_batch.hpp"

namespace divgroup::gpu {
namespace {

/// Of elements that are `width` bytes each, whatever the view's type.
std::vector<std::byte> packed_items(const BatchView& view, std::size_t width,
                                    std::size_t first_item, std::size_t items) {
  std::vector<std::byte> bytes(items * view.rows * view.columns * width);
  const std::size_t run = view.column_stride == 1 ? view.columns : 1;
  const auto offset = [&](std::size_t index, std::ptrdiff_t stride) {
    return static_cast<std::ptrdiff_t>(index * width) * stride;
  };
  std::byte* to = bytes.data();
  for (std::size_t item = first_item; item < first_item + items; ++item) {
    for (std::size_t row = 0; row < view.rows; ++row) {
      for (std::size_t column = 0; column < view.columns; column += run, to += run * width) {
        const std::ptrdiff_t at = offset(item, view.item_stride) + offset(row, view.row_stride) +
                                  offset(column, view.column_stride);
        std::memcpy(to, static_cast<const std::byte*>(view.data) + at, run * width);
      }
    }
  }
  return bytes;
}

}  // namespace

UploadedBatch::UploadedBatch(Gpu& gpu, const BatchTask& host, std::size_t first_item,
                             std::size_t items)
    : task_(host), values_(gpu), mask_(gpu), scores_(gpu), firsts_(gpu) {
  const NumberType type = host.batch.type;
  const std::size_t rows = host.batch.rows;
  const std::size_t columns = host.batch.columns;
  const auto down = static_cast<std::ptrdiff_t>(rows);
  const auto across = static_cast<std::ptrdiff_t>(columns);
  values_.assign(packed_items(host.batch, size_of(type), first_item, items));
  task_.batch = {values_.data(), type, items, rows, columns, down * across, across};

  const auto one_for_each_row = [&](const void* data, std::size_t width, std::ptrdiff_t item_stride,
                                    std::ptrdiff_t row_stride) {
    return packed_items({data, type, items, rows, 1, item_stride, row_stride}, width, first_item,
                        items);
  };
  if (const MaskView& mask = host.mask; mask.data != nullptr) {
    mask_.assign(one_for_each_row(mask.data, 1, mask.item_stride, mask.row_stride));
    task_.mask = {reinterpret_cast<const std::uint8_t*>(mask_.data()), items, rows, down};
  }
  if (const MatrixView& scores = host.scores; scores.data != nullptr) {
    scores_.assign(one_for_each_row(scores.data, size_of(scores.type), scores.row_stride,
                                    scores.column_stride));
    task_.scores = {scores_.data(), scores.type, items, rows, down};
  }
  if (host.firsts != nullptr) {
    firsts_.assign({host.firsts + first_item, items});
    task_.firsts = firsts_.data();
  }
}

void order_host_batch(Gpu& gpu, const BatchTask& task, std::span<std::int64_t> picks) {
  constexpr std::size_t kBytesAtOnce = std::size_t{512} << 20;
  if (picks.empty()) return;
  const BatchView& batch = task.batch;
  const std::size_t item_bytes =
      batch.rows * batch.columns * size_of(batch.type) + task.limit * sizeof(std::int64_t);
  fit_to_memory(gpu, std::min(kBytesAtOnce, batch.items * item_bytes), [&](std::size_t budget) {
    const std::size_t at_once = std::max<std::size_t>(1, budget / item_bytes);
    for (std::size_t first = 0; first < batch.items; first += at_once) {
      const std::size_t items = std::min(at_once, batch.items - first);
      const UploadedBatch part(gpu, task, first, items);
      const DeviceArray<std::int64_t> found(gpu, items * task.limit);
      const DeviceArray<std::byte> work(gpu, work_bytes_of_batch(part.task()));
      queue_batch(part.task(), found.data(), {gpu.stream(), work.data(), work.size()});
      gpu.download(found.data(), picks.subspan(first * task.limit, found.size()));
    }
  });
}

}  // namespace divgroup::gpu
