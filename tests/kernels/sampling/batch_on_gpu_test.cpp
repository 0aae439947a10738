#include "sampling/batch/batch.hpp"

#include "kernels/sampling/batch/designs.hpp"
#include "kernels/sampling/batch/uploaded_batch.hpp"
#include "sampling/batch/cross_check.hpp"
#include "tests/cuda_on_cpu/runtime.hpp"
#include "tests/kernels/pretend_gpu.hpp"
#include "tests/support/batches.hpp"
#include "tests/support/device_matrices.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

using BatchPicks = std::vector<std::int64_t>;

BatchView batch_of_doubles(const std::vector<double>& values, std::size_t rows,
                           std::size_t columns) {
  return {values.data(),
          NumberType::kFloat64,
          values.size() / (rows * columns),
          rows,
          columns,
          static_cast<std::ptrdiff_t>(rows * columns),
          static_cast<std::ptrdiff_t>(columns)};
}

std::vector<double> uniform_doubles(std::size_t count) {
  Random random(count);
  std::vector<double> values(count);
  for (double& value : values) value = random.uniform() - 0.5;
  return values;
}

/// The reference's picks, with kNoPick for each item that it refuses. Any scores are float64.
BatchPicks picks_or_refusals(const BatchTask& whole) {
  BatchPicks picks(whole.batch.items * whole.limit, kNoPick);
  for (std::size_t item = 0; item < whole.batch.items; ++item) {
    BatchTask task = whole;
    const auto at = static_cast<std::ptrdiff_t>(item);
    task.batch.items = 1;
    task.batch.data = whole.item(item).data;
    task.first = whole.first_of(item);
    task.firsts = nullptr;
    if (task.mask.data != nullptr) task.mask.data += at * task.mask.item_stride;
    if (task.scores.data != nullptr)
      task.scores.data = static_cast<const double*>(task.scores.data) + at * task.scores.row_stride;
    const std::span found = std::span(picks).subspan(item * task.limit, task.limit);
    try {
      order_batch_on(*make_reference_backend(), task, found, {.device = Device::kReference});
    } catch (const InputError&) {
      std::ranges::fill(found, kNoPick);
    }
  }
  return picks;
}

/// Each work space is exactly as large as the design asks, so AddressSanitizer guards its end.
void expect_of_both_designs(gpu::Gpu& owner, const BatchTask& task, const BatchPicks& expected) {
  const gpu::GpuTraits traits = gpu::traits_of_gpu(0);
  for (const bool gram : {false, true}) {
    if (expected.empty() || (gram && task.batch.rows == 0)) return;
    const gpu::DeviceArray<std::int64_t> picks(owner, expected.size());
    const gpu::DeviceArray<std::byte> work(
        owner, gram ? gpu::gram_work_bytes(task) : gpu::direct_work_bytes(task, traits));
    gram ? gpu::queue_gram(task, picks.data(), work.data(), owner.stream())
         : gpu::queue_direct(task, traits, picks.data(), work.data(), owner.stream());
    EXPECT_EQ(owner.fetch(picks.data(), picks.size()), expected) << (gram ? "Gram" : "direct");
  }
}

/// Returns the picks that both designs must give.
BatchPicks expect_batch_of_reference(const BatchView& batch, const BatchOptions& options) {
  const BatchTask task = checked_batch(batch, options).value_or(BatchTask{});
  BatchPicks expected = picks_or_refusals(task);
  gpu::Gpu owner(GpuOptions{});
  expect_of_both_designs(owner, gpu::UploadedBatch(owner, task, 0, batch.items).task(), expected);
  return expected;
}

TEST_F(PretendGpu, AwkwardBatchesGetTheReferencesPicks) {
  Random random(1);
  gpu::Gpu owner(GpuOptions{});
  for (int round = 0; round < 60; ++round) {
    const std::size_t rows = round == 0 ? 0 : 1 + random.below(round % 10 == 1 ? 36 : 12);
    const RandomBatch batch(random, 2, rows, 1 + random.below(round % 10 == 2 ? 70 : 9));
    SCOPED_TRACE(batch.description());
    const BatchTask task = checked_batch(batch.view, batch.options).value_or(BatchTask{});
    expect_of_both_designs(owner, gpu::UploadedBatch(owner, task, 0, 2).task(), batch.expected());
  }
}

TEST_F(PretendGpu, ABatchOfAnyTypeAndLayoutIsReadWhereItLies) {
  gpu::Gpu owner(GpuOptions{});
  for (const StoredMatrix& stored : awkward_matrices(12, 7)) {
    const auto copy = ready_copy<std::byte>(owner, stored.bytes);
    const MatrixView view = stored.at(stored.bytes.data());
    for (const bool euclidean : {false, true}) {
      BatchTask task = {.batch = {view.data, view.type, 2, 6, 7, 6 * view.row_stride,
                                  view.row_stride, view.column_stride},
                        .mask = {},
                        .scores = {},
                        .euclidean = euclidean,
                        .limit = 7};
      const BatchPicks expected = picks_or_refusals(task);
      task.batch.data = stored.at(copy.data()).data;
      expect_of_both_designs(owner, task, expected);
    }
  }
}

TEST_F(PretendGpu, ABatchMayHaveSeveralTilesAndWideRows) {
  const std::vector<double> tall = uniform_doubles(std::size_t{70} * 5);
  expect_batch_of_reference(batch_of_doubles(tall, 70, 5),
                            {.limit = 6, .metric = Metric::kEuclidean, .first = Isolated{}});
  machine.capability = 75;
  const std::vector<double> wide = uniform_doubles(std::size_t{18} * 530);
  expect_batch_of_reference(batch_of_doubles(wide, 18, 530), {.limit = 5});
}

TEST_F(PretendGpu, TheLastBitOfABatchsCoordinatesCounts) {
  // Whole numbers, a few units apart and far from the origin, since the last row is opposite.
  Random random(1);
  std::vector<double> values(std::size_t{17} * 3);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = (i < 48 ? 1 : -1) * static_cast<double>(0x1f7f7f7c + random.below(8));
  const BatchPicks picks = expect_batch_of_reference(batch_of_doubles(values, 17, 3),
                                                     {.limit = 17, .metric = Metric::kEuclidean});
  EXPECT_EQ(picks[1], 16);
  // The ends of the range.
  expect_batch_of_reference(batch_of_doubles({1, 0, 0, 1, -1, 0, 0, -1}, 4, 2), {.limit = 4});
}

TEST_F(PretendGpu, WhatSharedMemoryCannotHoldOfABatchGoesToTheWorkSpace) {
  machine.processors = 2;  // so a block takes several items
  const std::vector<double> values = uniform_doubles(std::size_t{3} * 9 * 33);
  for (const int spare : {0, 100, 600, 1400}) {
    machine.shared_bytes = 1024 + spare;
    expect_batch_of_reference(batch_of_doubles(values, 9, 33),
                              {.limit = 3, .metric = Metric::kEuclidean});
  }
}

TEST_F(PretendGpu, ABatchAsksForMoreSharedMemoryThanTheUsual) {
  const std::vector<double> values = uniform_doubles(std::size_t{3} * 4200);
  const BatchView batch = batch_of_doubles(values, 3, 4200);
  const BatchTask task = checked_batch(batch, {.limit = 2}).value_or(BatchTask{});
  BatchPicks picks(2);
  EXPECT_TRUE(backend()->order_batch(task, picks));
  EXPECT_EQ(picks, picks_or_refusals(task));
  EXPECT_EQ(usage.allowed_shared_bytes.size(), 1U);
}

TEST_F(PretendGpu, AnItemThatTheHostRefusesHasNoPicks) {
  const std::vector<double> values = {1, 0, 0, 1, 1, 0, NAN, 1,        1, 0, 0,       1,
                                      0, 0, 0, 1, 1, 0, 0,   1,        1, 0, 1.7e308, 1.7e308,
                                      1, 0, 0, 1, 1, 0, 0,   INFINITY, 1, 0, 0,       1};
  std::vector<std::uint8_t> mask(18, 1);
  mask[8] = mask[15] = 0;
  std::vector<double> scores(18, 1);
  scores[13] = scores[15] = NAN;
  const BatchPicks firsts = {1, 0, 2, 0, 0, 0, 0, 0, -1};
  BatchOptions options = {.limit = 1,
                          .mask = MaskView{mask.data(), 9, 2, 2},
                          .first = Values<std::int64_t>(firsts),
                          .scores = MatrixView{scores.data(), NumberType::kFloat64, 9, 2, 2}};
  const BatchView batch = batch_of_doubles(values, 2, 2);
  EXPECT_EQ(expect_batch_of_reference(batch, options),
            (BatchPicks{1, -1, -1, -1, -1, 0, -1, 0, -1}));
  options.metric = Metric::kEuclidean;
  EXPECT_EQ(expect_batch_of_reference(batch, options),
            (BatchPicks{1, -1, -1, 0, -1, -1, -1, 0, -1}));
}

TEST_F(PretendGpu, AnItemIsCentredOrFoundBlurredAsOnTheHost) {
  // Rows close together; the same with one far row; and copies of two rows beside a far one.
  std::vector<double> values = uniform_doubles(std::size_t{3} * 8);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = 6e9 + (i < 16 ? values[i] : static_cast<double>(i % 2) / 8);
  values[8 + 5] = values[16 + 5] = 0;
  const BatchView batch = batch_of_doubles(values, 8, 1);
  BatchOptions options = {.limit = 4, .metric = Metric::kEuclidean};
  const auto firsts = [&] {
    const BatchPicks picks = expect_batch_of_reference(batch, options);
    return BatchPicks{picks[0], picks[options.limit], picks[2 * options.limit]};
  };
  EXPECT_EQ(firsts(), (BatchPicks{0, kNoPick, 0}));
  const std::vector<double> scores(8, 1);
  options.scores = MatrixView{scores.data(), NumberType::kFloat64, 3, 8, 0};
  EXPECT_EQ(firsts(), (BatchPicks{0, 0, 0}));  // only the picks had to be told apart
  options.limit = 5;
  EXPECT_EQ(firsts(), (BatchPicks{0, kNoPick, 0}));
}

TEST_F(PretendGpu, ABatchIsQueuedOnABusyStreamWithNoWaitAllocationOrCopy) {
  machine.shared_bytes = 2048;
  const std::vector<double> values = uniform_doubles(std::size_t{16} * 1100);
  const BatchView batch = batch_of_doubles(values, 16, 1100);
  gpu::Gpu owner(GpuOptions{});
  for (const auto& [first, launches, stream] :
       {std::tuple(BatchFirst{}, 1U, cuda_on_cpu::legacy_stream()),
        std::tuple(BatchFirst{Isolated{}}, 3U, owner.stream())}) {
    const BatchTask host = checked_batch(batch, {.limit = 3, .first = first}).value_or(BatchTask{});
    const gpu::DeviceArray<double> copy(owner, values.size());
    BatchTask task = host;
    task.batch.data = copy.data();
    const CudaPlugin& plugin = *divgroup_cuda_plugin();
    const gpu::DeviceArray<std::byte> work(owner, plugin.batch_work_bytes(task));
    const gpu::DeviceArray<std::int64_t> picks(owner, 3);
    cudaMemcpyAsync(copy.data(), values.data(), 8 * values.size(), cudaMemcpyHostToDevice, stream);

    const auto forbidden = [] {
      return std::tuple(usage.waits, usage.allocations, usage.frees, usage.handles,
                        usage.uploaded_bytes, usage.downloaded_bytes);
    };
    const auto before = forbidden();
    usage.launches = 0;
    {
      const gpu::CurrentDevice elsewhere(1);
      plugin.queue_batch(task, picks.data(),
                         {stream == owner.stream() ? stream : nullptr, work.data(), work.size()});
    }
    EXPECT_EQ(forbidden(), before);
    EXPECT_EQ(usage.launches, launches);
    EXPECT_EQ(cuda_on_cpu::queued_on(stream),
              1 + launches);  // nothing ran, and nothing else is there
    cudaStreamSynchronize(stream);
    EXPECT_EQ(owner.fetch(picks.data(), 3), picks_or_refusals(host));
  }
}

TEST_F(PretendGpu, ABatchsMemoryMustBeAlignedLargeEnoughAndOnItsGpu) {
  machine.shared_bytes = 1024;
  gpu::Gpu owner(GpuOptions{});
  const gpu::DeviceArray<std::int64_t> here(owner, 64);
  const gpu::CurrentDevice current(1);
  gpu::Gpu other(GpuOptions{.index = 1});
  const gpu::DeviceArray<std::int64_t> there(other, 64);
  const BatchView batch = {here.data(), NumberType::kFloat32, 1, 2, 2, 4, 2};
  const BatchPicks on_host = {0};
  const auto queue = [&](const BatchOptions& options, std::int64_t* picks, const GpuWork& work) {
    divgroup_cuda_plugin()->queue_batch(checked_batch(batch, options).value_or(BatchTask{}), picks,
                                        work);
  };
  const GpuWork work = {nullptr, here.data(), 512};
  const auto* mask = reinterpret_cast<const std::uint8_t*>(there.data());
  EXPECT_REFUSED(queue({.limit = 1}, there.data(), work), "the result is on GPU 1");
  EXPECT_REFUSED(queue({.limit = 1, .mask = MaskView{mask, 1, 2}}, here.data(), work),
                 "the mask is on GPU 1");
  EXPECT_REFUSED(
      queue({.limit = 1, .scores = MatrixView{mask, batch.type, 1, 2}}, here.data(), work),
      "scores is on GPU 1");
  EXPECT_REFUSED(queue({.limit = 1, .first = Values<std::int64_t>(on_host)}, here.data(), work),
                 "first picks must be in a GPU's memory");
  EXPECT_REFUSED(queue({.limit = 1}, here.data(), {nullptr, there.data(), 512}),
                 "the work space is on GPU 1");
  EXPECT_REFUSED(queue({.limit = 1}, here.data(), {nullptr, here.data(), 16}), "has 16 bytes");
  EXPECT_REFUSED(farthest_first_batch_on_gpu(batch, {.limit = 1}, {here.data(), 1},
                                             {nullptr, here.data() + 1, 500}),
                 "the work space is not aligned to 16 bytes");
  EXPECT_EQ(usage.launches, 0U);
}

TEST_F(PretendGpu, AHostBatchIsSentInPartsThatFitTheMemory) {
  const std::vector<double> values = uniform_doubles(std::size_t{5} * 6 * 4);
  const BatchPicks firsts = {0, 1, 2, 3, 4};
  const BatchOptions options = {.limit = 3, .first = Values<std::int64_t>(firsts)};
  const BatchTask task =
      checked_batch(batch_of_doubles(values, 6, 4), options).value_or(BatchTask{});
  BatchPicks picks(15);
  EXPECT_TRUE(backend({.memory_limit = 1000})->order_batch(task, picks));
  EXPECT_EQ(picks, picks_or_refusals(task));
  EXPECT_EQ(usage.launches, 3U);
}

TEST_F(PretendGpu, TheCheckOfBatchesRunsOnTheGpu) {
  const std::vector<CheckResult> results = check_batches(*backend(), *make_reference_backend(),
                                                         {0, 0, 101, 3}, {.device = Device::kCuda});
  EXPECT_EQ(std::ranges::count(results, true, &CheckResult::same), 2);
  EXPECT_EQ(usage.launches, 2U);
}

TEST_F(PretendGpu, FewWideItemsTakeTheGramMatrix) {
  gpu::GpuTraits traits = gpu::traits_of_gpu(0);
  const auto takes_gram = [&](std::size_t items, std::size_t rows, std::size_t columns,
                              std::size_t limit) {
    BatchTask task;
    task.batch = {.items = items, .rows = rows, .columns = columns};
    task.limit = limit;
    return gpu::prefers_gram(task, traits);
  };
  EXPECT_TRUE(takes_gram(1, 576, 4096, 64));
  EXPECT_TRUE(takes_gram(32, 576, 4096, 64));
  EXPECT_FALSE(takes_gram(1024, 100, 384, 10));
  EXPECT_FALSE(takes_gram(32, 1024, 3, 512));
  EXPECT_FALSE(takes_gram(1, 576, gpu::kMostGramColumns + 1, 64));
  EXPECT_FALSE(takes_gram(1, gpu::kMostGramRows + 1, 4096, 640));
  machine.capability = 70;
  traits = gpu::traits_of_gpu(0);
  EXPECT_FALSE(takes_gram(1, 576, 4096, 64));
}

}  // namespace
}  // namespace divgroup::test
