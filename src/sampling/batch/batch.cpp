#include "sampling/batch/batch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "backend/device/choose_backend.hpp"
#include "data/check_scores.hpp"
#include "divgroup/limits.hpp"
#include "sampling/batch/in_place.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

void check_one_for_each_row(const BatchView& batch, std::string_view name, std::size_t items,
                            std::size_t rows) {
  if (items == batch.items && rows == batch.rows) return;
  throw InputError(fmt::format("{} has the shape {} x {}, but the batch has {} items of {} rows",
                               name, items, rows, batch.items, batch.rows));
}

std::size_t picks_in(const BatchView& batch, const BatchOptions& options) {
  if (options.limit > limits::kWords || batch.items > limits::kWords) {
    throw InputError(fmt::format("{} items of {} picks pass the limit of {} for each", batch.items,
                                 options.limit, limits::kWords));
  }
  return batch.items * options.limit;
}

/// What one thread needs for an item.
struct ItemWorker {
  ItemWorker(const BatchTask& task, const cpu::Kernels& kernels, unsigned threads)
      : in_place(task, kernels, threads) {}

  BatchItem item;
  InPlaceOrder in_place;
};

}  // namespace

std::optional<BatchTask> checked_batch(const BatchView& batch, const BatchOptions& options) {
  check_matrix_shape(batch.rows, batch.columns);
  picks_in(batch, options);
  check_diversity(options.diversity, options.scores.has_value());
  BatchTask task = {.batch = batch,
                    .mask = options.mask.value_or(MaskView{}),
                    .scores = options.scores.value_or(MatrixView{}),
                    .diversity = options.diversity.value_or(kDefaultDiversity),
                    .euclidean = options.metric == Metric::kEuclidean,
                    .limit = options.limit};
  if (options.mask) check_one_for_each_row(batch, "mask", task.mask.items, task.mask.rows);
  if (options.scores)
    check_one_for_each_row(batch, option::kScores.name(), task.scores.rows, task.scores.columns);
  if (const auto* first = std::get_if<std::int64_t>(&options.first)) {
    task.first_pick = FirstPick::kGiven;
    task.first = *first;
  } else if (const auto* firsts = std::get_if<Values<std::int64_t>>(&options.first)) {
    if (firsts->size() != batch.items) {
      throw InputError(fmt::format("{} has {} positions, but the batch has {} items",
                                   option::kFirst.name(), firsts->size(), batch.items));
    }
    task.first_pick = FirstPick::kGiven;
    task.firsts = firsts->data();
  } else if (std::holds_alternative<Isolated>(options.first)) {
    task.first_pick = FirstPick::kIsolated;
  }
  return batch.items > 0 ? std::optional(task) : std::nullopt;
}

void check_picks_size(const BatchView& batch, const BatchOptions& options, std::size_t size) {
  if (size == picks_in(batch, options)) return;
  throw InputError(fmt::format("there is room for {} picks, but the batch makes {} for {} items",
                               size, options.limit, batch.items));
}

void order_batch_on_cpu(const BatchTask& task, std::span<std::int64_t> picks,
                        const cpu::Kernels& kernels, const Execution& execution) {
  // About what a thread multiplies in the time that it takes to start one.
  constexpr double kProductsInTask = 1 << 20;
  const BatchView& batch = task.batch;
  const bool plain = execution.device == Device::kReference;
  const double products =
      static_cast<double>(batch.rows * std::max<std::size_t>(batch.columns, 16)) *
      static_cast<double>(std::min(task.limit, batch.rows) + 1);
  const auto piece = static_cast<std::size_t>(kProductsInTask / (products + 1)) + 1;
  ThreadTeam team(plain ? 1 : execution.threads);
  const auto threads_in_item =
      static_cast<unsigned>(std::max<std::size_t>(1, team.size() / divide_up(batch.items, piece)));

  std::atomic<std::size_t> done = 0;
  const auto report = [&] { report_progress(execution, "ordering", done, batch.items); };
  std::vector<std::unique_ptr<ItemWorker>> workers(team.size());
  const auto order_items = [&](std::size_t index, unsigned thread) {
    const Tick tick = [&](std::uint64_t /*done*/, std::uint64_t /*total*/) {
      thread == 0 ? report() : ThreadTeam::leave_if_failed();
    };
    if (!workers[thread])
      workers[thread] = std::make_unique<ItemWorker>(task, kernels, threads_in_item);
    auto& [item, in_place] = *workers[thread];
    for (std::size_t at = index * piece; at < std::min(batch.items, (index + 1) * piece); ++at) {
      item.load(task, at);
      InPlaceOrder::Picks found;
      if (item.rows.empty()) {
        found.emplace();
      } else if (!plain) {
        found = in_place.run(item, tick);
      }
      if (!found) {
        found = order_copy(task, item,
                           {.device = plain ? Device::kReference : Device::kCpu,
                            .threads = threads_in_item,
                            .on_progress = [&](const Progress&) { return tick(0, 0), true; }});
      }
      const std::span<std::int64_t> written = picks.subspan(at * task.limit, task.limit);
      const auto row_at = [&rows = item.rows](std::uint32_t position) { return rows[position]; };
      std::fill(std::ranges::transform(*found, written.begin(), row_at).out, written.end(),
                kNoPick);
    }
    done += std::min(piece, batch.items - index * piece);
  };
  team.run(divide_up(batch.items, piece), order_items, report);
}

void order_batch_on(Backend& backend, const BatchTask& task, std::span<std::int64_t> picks,
                    const Execution& execution) {
  // The CPU words the refusal, if that is why an item has no picks.
  bool done = task.limit > 0 && backend.order_batch(task, picks);
  for (std::size_t index = 0; done && index < task.batch.items; ++index) {
    if (picks[index * task.limit] != kNoPick) continue;
    BatchItem item;
    item.load(task, index);
    done = item.rows.empty();
  }
  if (!done) order_batch_on_cpu(task, picks, cpu::chosen_kernels(), execution);
}

void farthest_first_batch(const BatchView& batch, const BatchOptions& options,
                          std::span<std::int64_t> picks, const Execution& execution) {
  const std::optional<BatchTask> task = checked_batch(batch, options);
  check_picks_size(batch, options, picks.size());
  if (task) order_batch_on(*choose_backend(execution), *task, picks, execution);
}

std::vector<std::int64_t> farthest_first_batch(const BatchView& batch, const BatchOptions& options,
                                               const Execution& execution) {
  std::vector<std::int64_t> picks(picks_in(batch, options));
  farthest_first_batch(batch, options, picks, execution);
  return picks;
}

}  // namespace divgroup
