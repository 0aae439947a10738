#include "tests/support/batches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "data/normalise.hpp"
#include "divgroup/error.hpp"
#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

/// The 16-bit types cut the value's last bits off, and float16 its range too.
void store_as(NumberType type, float value, std::byte* to) {
  const double wide = value;
  const auto bits = std::bit_cast<std::uint32_t>(value);
  const auto small = std::bit_cast<std::uint32_t>(std::min(std::abs(value), 65504.F) * 0x1p-112F);
  const auto narrow = static_cast<std::uint16_t>(
      type == NumberType::kBfloat16 ? bits >> 16 : (bits >> 16 & 0x8000) | small >> 13);
  const std::size_t size = size_of(type);
  std::memcpy(to, size == 8 ? &wide : size == 4 ? static_cast<const void*>(&value) : &narrow, size);
}

}  // namespace

RandomBatch::RandomBatch(Random& random, std::size_t items, std::size_t rows, std::size_t columns)
    : mask(items * rows, 1), scores(items * rows), firsts(items) {
  const auto one_in = [&](std::uint64_t odds) { return random.below(odds) == 0; };
  const auto type = static_cast<NumberType>(one_in(2) ? 2 : random.below(4));
  const auto n = static_cast<std::ptrdiff_t>(rows);
  const auto d = static_cast<std::ptrdiff_t>(columns);
  const std::pair<std::ptrdiff_t, std::ptrdiff_t> layouts[] = {{d, 1},  {d, 1}, {d + 1, 1},
                                                               {-d, 1}, {1, n}, {2 * d, -2}};
  const auto [down, across] = layouts[random.below(std::size(layouts))];
  const std::ptrdiff_t room = 4 * (n + 1) * (d + 1);
  const auto width = static_cast<std::ptrdiff_t>(size_of(type));
  bytes.assign((items + 1) * room * width, std::byte{0xff});
  std::byte* origin = &bytes[room / 2 * width];
  view = {origin, type, items, rows, columns, room, down, across};

  const bool masked = one_in(2);
  const std::size_t levels = one_in(2) ? 3 : 1000;
  for (std::size_t item = 0; item < items; ++item) {
    const VectorShape shape = kOrderShapes[random.below(std::size(kOrderShapes))];
    const std::vector<float> values =
        rows > 0 ? random_matrix(random, rows, columns, shape) : std::vector<float>();
    const bool is_empty = masked && one_in(8);
    for (std::ptrdiff_t row = 0; row < n; ++row) {
      const bool kept = !masked || (!is_empty && !one_in(4));
      mask[item * rows + row] = kept ? 1 : 0;
      scores[item * rows + row] =
          kept ? static_cast<float>(random.below(levels)) / static_cast<float>(levels) : NAN;
      if (kept && one_in(row + 1)) firsts[item] = row;
      for (std::ptrdiff_t i = 0; kept && i < d; ++i) {
        const std::ptrdiff_t at =
            static_cast<std::ptrdiff_t>(item) * room + row * down + i * across;
        store_as(type, values[row * d + i], origin + at * width);
      }
    }
  }

  options.limit = one_in(4) ? rows + 2 : 1 + random.below(rows / 2 + 1);
  options.metric = kMetrics[random.below(2)];
  if (masked) options.mask = MaskView{mask.data(), items, rows, n};
  if (one_in(3)) {
    options.scores = MatrixView{scores.data(), NumberType::kFloat32, items, rows, n};
    if (one_in(2)) options.diversity = 0.25 * static_cast<double>(random.below(5));
  }
  const BatchFirst starts[] = {{}, {}, Isolated(), Values<std::int64_t>(firsts), std::int64_t{0}};
  options.first = starts[random.below(std::size(starts))];
}

std::pair<BatchView, BatchOptions> RandomBatch::only(std::size_t item) const {
  BatchView one = view;
  one.items = 1;
  one.data =
      static_cast<const std::byte*>(view.data) + item * view.item_stride * size_of(view.type);
  BatchOptions how = options;
  if (how.mask) how.mask = MaskView{mask.data() + item * view.rows, 1, view.rows};
  if (how.scores) {
    how.scores = MatrixView{scores.data() + item * view.rows, NumberType::kFloat32, 1, view.rows};
  }
  if (std::holds_alternative<Values<std::int64_t>>(how.first)) how.first = firsts[item];
  return {one, how};
}

std::vector<std::int64_t> RandomBatch::expected() const {
  std::vector<std::int64_t> picks(view.items * options.limit);
  for (std::size_t item = 0; item < view.items; ++item) {
    const auto [one, how] = only(item);
    const std::span own = std::span(picks).subspan(item * options.limit, options.limit);
    try {
      farthest_first_batch(one, how, own, {.device = Device::kReference});
    } catch (const InputError&) {
      std::ranges::fill(own, kNoPick);
    }
  }
  return picks;
}

std::string RandomBatch::description() const {
  return fmt::format(
      "{} x {} x {}, type {}, strides {} and {}, metric {}, mask {}, scores {}, "
      "first {}, limit {}",
      view.items, view.rows, view.columns, static_cast<int>(view.type), view.row_stride,
      view.column_stride, static_cast<int>(options.metric), options.mask.has_value(),
      options.scores.has_value(), options.first.index(), options.limit);
}

}  // namespace divgroup::test
