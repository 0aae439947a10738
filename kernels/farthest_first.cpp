#include "kernels/farthest_first.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "kernels/blas.hpp"
#include "kernels/live_rows.hpp"
#include "kernels/round.hpp"

// The host's part of farthest-first. It queues each round, and reads back one number from it.
namespace divgroup::gpu {
namespace {

/// Early rounds are dense with conflicts and accept few picks, so batches start small.
constexpr std::size_t kLeastBatch = 32;

/// The memory that a round works in.
struct Workspace {
  Workspace(Gpu& gpu, std::size_t batch, std::size_t tile_rows, std::size_t code_stride)
      : max_batch(batch),
        similarities(gpu, batch * batch),
        conflicts(gpu, divide_up(batch, 32) * batch),
        pick_count(gpu, 1),
        pick_slots(gpu, batch),
        pick_scales(gpu, round_up(batch, kProductStep)),
        pick_offsets(gpu, pick_scales.size()),
        pick_codes(gpu, pick_scales.size() * code_stride),
        products(gpu, pick_scales.size() * round_up(tile_rows, kProductStep)) {}

  std::size_t max_batch;
  DeviceArray<std::int64_t> similarities;
  DeviceArray<std::uint32_t> conflicts;
  DeviceArray<std::uint32_t> pick_count;
  DeviceArray<std::uint32_t> pick_slots;
  DeviceArray<float> pick_scales;
  DeviceArray<float> pick_offsets;
  DeviceArray<std::int8_t> pick_codes;
  DeviceArray<std::int32_t> products;
};

/// Half of the budget goes to a tile of products, and at most a quarter each to the candidates'
/// similarities and the picks' codes.
Workspace make_workspace(Gpu& gpu, const Slots& slots, const Tuning& tuning) {
  return fit_to_memory(gpu, 2 * product_tile_bytes(gpu), [&](std::size_t budget) {
    const auto side = static_cast<std::size_t>(std::sqrt(budget / 4 / sizeof(std::int64_t)));
    const std::size_t batch =
        std::clamp<std::size_t>(std::min({side, budget / 4 / slots.code_stride, slots.size,
                                          tuning.batch == 0 ? kMaxBatch : tuning.batch}),
                                1, kMaxBatch);
    const std::size_t tile_rows = budget / 2 / sizeof(std::int32_t) / round_up(batch, kProductStep);
    return Workspace(gpu, batch, std::clamp<std::size_t>(tile_rows, 1, slots.size),
                     slots.code_stride);
  });
}

class Ordering {
 public:
  Ordering(Gpu& gpu, const UnitRows& rows, std::size_t limit, const Tuning& tuning)
      : gpu_(gpu),
        max_tile_rows_(tuning.tile == 0 ? rows.size() : tuning.tile),
        unpicked_(rows.size()),
        blas_(gpu),
        live_(gpu, rows),
        order_(gpu, limit),
        work_(make_workspace(gpu, live_.slots(), tuning)) {}

  std::vector<std::uint32_t> run(std::uint32_t first, const Tick& tick) {
    gpu_.upload<std::uint32_t>({&first, 1}, work_.pick_slots.data());
    Picks picks = take(1);
    while (done_ < order_.size()) {
      tick(done_, order_.size());
      apply(picks);
      live_.drop_picked(unpicked_);
      picks = take(choose(std::max(2 * std::size_t{picks.size}, kLeastBatch)));
    }
    std::vector<std::uint32_t> order(done_);
    gpu_.download(order_.data(), std::span(order));
    return order;
  }

 private:
  /// Fills `pick_slots` from the farthest rows, and returns the number of picks.
  std::size_t choose(std::size_t wanted_batch) {
    Batch batch = live_.sort();
    batch.size = static_cast<unsigned>(std::min({wanted_batch, work_.max_batch, unpicked_}));
    batch.similarities = work_.similarities.data();
    batch.conflicts = work_.conflicts.data();
    choose_picks(gpu_, live_.slots(), batch, work_.pick_slots.data(), work_.pick_count.data());
    std::uint32_t count = 0;
    gpu_.download(work_.pick_count.data(), std::span(&count, 1));  // the round's one wait
    return count;
  }

  /// Appends the first `count` of `pick_slots` to the order, as far as the limit allows.
  Picks take(std::size_t count) {
    count = std::min(count, order_.size() - done_);
    const Picks picks{.size = static_cast<unsigned>(count),
                      .padded_size = static_cast<unsigned>(round_up(count, kProductStep)),
                      .slots = work_.pick_slots.data(),
                      .positions = order_.data() + done_,
                      .scales = work_.pick_scales.data(),
                      .offsets = work_.pick_offsets.data(),
                      .codes = work_.pick_codes.data()};
    take_picks(gpu_, live_.slots(), picks);
    done_ += count;
    unpicked_ -= count;
    return picks;
  }

  /// Brings every row's `nearest` up to date with the picks, a tile of rows at a time.
  void apply(const Picks& picks) {
    const Slots& slots = live_.slots();
    const std::size_t room = work_.products.size() / picks.padded_size;
    const std::size_t tile_rows = std::min(room - room % kProductStep, max_tile_rows_);
    for (std::size_t first = 0; first < slots.size; first += tile_rows) {
      const std::size_t count = std::min(tile_rows, slots.size - first);
      blas_.multiply(picks.codes, picks.padded_size, slots.codes + first * slots.code_stride,
                     round_up(count, kProductStep), slots.code_stride, work_.products.data());
      raise_nearest(gpu_, slots, first, count, picks, work_.products.data(),
                    live_.centre_squared());
    }
  }

  Gpu& gpu_;
  std::size_t max_tile_rows_;
  std::size_t unpicked_;
  std::size_t done_ = 0;
  Blas blas_;
  LiveRows live_;
  DeviceArray<std::uint32_t> order_;
  Workspace work_;  ///< Last, because it is sized to the memory that the others leave.
};

}  // namespace

std::vector<std::uint32_t> farthest_first(Gpu& gpu, const UnitRows& rows, std::uint32_t first,
                                          std::size_t limit, const Tuning& tuning,
                                          const Tick& tick) {
  return Ordering(gpu, rows, limit, tuning).run(first, tick);
}

}  // namespace divgroup::gpu
