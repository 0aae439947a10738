#include "sampling/batch/batch.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "sampling/batch/in_place.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/batches.hpp"
#include "tests/support/generators.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;

BatchView batch_of(const std::vector<float>& values, std::size_t items, std::size_t columns) {
  const std::size_t rows = values.size() / items / columns;
  return {values.data(),
          NumberType::kFloat32,
          items,
          rows,
          columns,
          static_cast<std::ptrdiff_t>(rows * columns),
          static_cast<std::ptrdiff_t>(columns)};
}

std::vector<std::int64_t> picks_with(const cpu::Kernels& kernels, const BatchView& batch,
                                     const BatchOptions& options, unsigned threads) {
  std::vector<std::int64_t> picks(batch.items * options.limit, 77);
  order_batch_on_cpu(checked_batch(batch, options).value(), picks, kernels, {.threads = threads});
  return picks;
}

/// An item that the reference refuses must be refused alone too.
void expect_reference_picks(const RandomBatch& batch, unsigned threads) {
  SCOPED_TRACE(batch.description());
  const std::vector<std::int64_t> expected = batch.expected();
  const std::size_t limit = batch.options.limit;
  for (const cpu::Kernels* kernels : cpu::supported_kernels()) {
    std::vector<std::int64_t> picks(expected.size(), kNoPick);
    try {
      picks = picks_with(*kernels, batch.view, batch.options, threads);
    } catch (const InputError&) {
      for (std::size_t item = 0; item < batch.view.items; ++item) {
        const auto [one, how] = batch.only(item);
        try {
          std::ranges::copy(picks_with(*kernels, one, how, threads), &picks[item * limit]);
        } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): its picks stay kNoPick
        }
      }
    }
    ASSERT_EQ(picks, expected) << kernels->name;
  }
}

TEST(Batch, EveryPathGivesTheReferencesPicks) {
  Random random(1);
  constexpr std::size_t kWidths[] = {1, 2, 3, 3, 5, 16, 32, 33, 47, 100};
  for (std::size_t trial = 0; trial < 300; ++trial) {
    expect_reference_picks(RandomBatch(random, 3, random.below(45), kWidths[trial % 10]), 1);
  }
}

TEST(Batch, ThreadsShareTheItemsOrOneItem) {
  Random random(2);
  for (int trial = 0; trial < 2; ++trial) {
    expect_reference_picks(RandomBatch(random, 40, 30, 200), 3);
    expect_reference_picks(RandomBatch(random, 1, 24, 12'001), 3);
  }
}

TEST(Batch, OrdinaryItemsAreNotCopied) {
  Random random(3);
  for (const auto& [columns, metric] :
       {std::pair(3, Metric::kEuclidean), {40, Metric::kEuclidean}, {40, Metric::kCosine}}) {
    const std::vector<float> values = random_matrix(random, 50, columns, VectorShape::kSpread);
    const BatchTask task =
        checked_batch(batch_of(values, 1, columns), {.limit = 20, .metric = metric}).value();
    BatchItem item;
    item.load(task, 0);
    EXPECT_EQ(InPlaceOrder(task, cpu::chosen_kernels(), 1).run(item, ignore_tick),
              order_copy(task, item, {.device = Device::kReference}));
  }
}

TEST(Batch, RowsBeyondTheRangeOfSquaresKeepTheirPicks) {
  Random random(4);
  for (const int exponent : {-140, -80, -27, 49, 70, 126}) {
    std::vector<float> values = random_matrix(random, 40, 32, VectorShape::kLattice);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (i < values.size() / 2 || i / 32 % 3 == 0) values[i] = std::ldexp(values[i], exponent);
    }
    for (const Metric metric : kMetrics) {
      const BatchOptions options = {.limit = 6, .metric = metric};
      EXPECT_EQ(
          farthest_first_batch(batch_of(values, 2, 32), options),
          farthest_first_batch(batch_of(values, 2, 32), options, {.device = Device::kReference}));
    }
  }
}

TEST(Batch, PicksArePositionsInTheItem) {
  const std::vector<float> line = {0, NAN, 1, 4, 10, 5, 5, 5, 5, 5};
  const std::uint8_t mask[] = {1, 0, 1, 1, 1, 0, 0, 0, 0, 0};
  BatchOptions options = {
      .limit = 5, .metric = Metric::kEuclidean, .mask = MaskView{mask, 2, 5, 5}};
  EXPECT_THAT(farthest_first_batch(batch_of(line, 2, 1), options),
              ElementsAre(0, 4, 3, 2, -1, -1, -1, -1, -1, -1));
  options.first = Isolated();
  options.limit = 2;
  EXPECT_THAT(farthest_first_batch(batch_of(line, 2, 1), options), ElementsAre(4, 0, -1, -1));
  // Under cosine the zero row has no vector, so it is not the first but the last.
  options = {.limit = 4, .mask = options.mask};
  EXPECT_THAT(farthest_first_batch(batch_of(line, 2, 1), options),
              ElementsAre(2, 3, 4, 0, -1, -1, -1, -1));
  EXPECT_THAT(farthest_first_batch({.columns = 3}, {.limit = 4}), ElementsAre());
}

TEST(Batch, RefusalsNameTheItemAndItsOwnRow) {
  Random random(5);
  std::vector<float> values = random_matrix(random, 12, 32, VectorShape::kSpread);
  const BatchView batch = batch_of(values, 2, 32);
  const std::uint8_t first_is_masked[] = {0, 1, 1, 1, 1, 1};
  const MaskView mask = {first_is_masked, 2, 6, 0};
  const std::vector<double> scores = {NAN, 1, 2, INFINITY, 4, 5};
  const MatrixView scored = {scores.data(), NumberType::kFloat64, 2, 6, 0};
  const auto run = [&](const BatchOptions& options) {
    return farthest_first_batch(batch, options);
  };
  EXPECT_REFUSED(run({.limit = 2, .mask = mask, .first = 0}), "first is row 0, which is masked");
  EXPECT_REFUSED(run({.limit = 2, .first = Values<std::int64_t>({0, 6})}),
                 "in item 1 of the batch (counting from 0), first is row 6");
  EXPECT_REFUSED(run({.limit = 2, .first = -1}), "first is row -1");
  EXPECT_REFUSED(run({.limit = 2, .first = Values<std::int64_t>({0, 1, 2})}), "has 3 positions");
  EXPECT_REFUSED(run({.limit = 2, .mask = mask, .scores = scored}), "the score of row 3 is inf");
  EXPECT_REFUSED(run({.limit = 2, .mask = MaskView{first_is_masked, 1, 6}}),
                 "mask has the shape 1 x 6");
  EXPECT_REFUSED(run({.limit = 2, .diversity = 0.5}), "scores");
  EXPECT_REFUSED(run({.limit = SIZE_MAX}), "pass the limit");
  std::int64_t room[3];
  EXPECT_REFUSED(farthest_first_batch(batch, {.limit = 2}, room), "room for 3 picks");

  std::fill_n(&values[std::size_t{10} * 32], 32, 0);
  EXPECT_REFUSED(run({.limit = 2, .mask = mask, .first = 4}),
                 "cannot be row 4: its vector is zero");
  values[std::size_t{10} * 32] = 1e12;
  EXPECT_REFUSED(run({.limit = 5, .metric = Metric::kEuclidean, .mask = mask}),
                 "row 4 lies so far");
  for (const Metric metric : kMetrics) {
    values.back() = metric == Metric::kCosine ? NAN : INFINITY;
    EXPECT_REFUSED(run({.limit = 1, .metric = metric, .mask = mask}),
                   "row 5 holds NaN or infinity");
  }
}

TEST(Batch, CanBeCancelled) {
  const std::vector<float> values(std::size_t{4} * 5 * 32, 1);
  EXPECT_THROW(farthest_first_batch(batch_of(values, 4, 32), {.limit = 2},
                                    {.on_progress = [](const Progress&) { return false; }}),
               Cancelled);
}

}  // namespace
}  // namespace divgroup::test
