#include <bit>
#include <cmath>

#include "backend/cpu/cpu_backend.hpp"
#include "backend/device/choose_backend.hpp"
#include "bench/tile_traffic.hpp"
#include "divgroup/corpus.hpp"
#include "divgroup/tabulate.hpp"
#include "grouping/entropy/many_columns/column_search.hpp"
#include "tests/grouping/entropy/many_columns/tables.hpp"
#include "tests/kernels/pretend_gpu.hpp"

namespace divgroup::test {
namespace {

/// The table that `context` takes, for ids that follow one another by Zipf's law.
CountTable neighbours_of_ids(std::size_t words) {
  Random random(1);
  TokenIdCounter counter(/*neighbours=*/true);
  std::vector<std::uint32_t> line(6);
  for (std::size_t lines = words / 2; lines > 0; --lines) {
    for (std::uint32_t& id : line)
      id = random.below(random.below(3) == 0 ? 3 : 1 + random.below(words));
    counter.add(line);
  }
  std::vector<Vocabulary> sources;
  sources.push_back(counter.vocabulary());
  return *tabulate(std::move(sources), {.neighbours = true}).table;
}

class TileCostsOnGpu : public PretendGpu {
 protected:
  using Lister = decltype(Screening::list);

  static std::vector<std::uint32_t> search(const CountTable& table, const ColumnOptions& options,
                                           const Lister& list, std::size_t batch) {
    const auto screened = [&](const ColumnLoads& loads) {
      return make_tile_chooser(loads, cpu::chosen_kernels(), {list, {batch, /*overlaps=*/true}});
    };
    return search_columns(table, options, screened, ignore_tick).group_of;
  }

  struct Budget {
    std::size_t batches;
    std::size_t uploaded_bytes;
    std::size_t downloaded_bytes;
  };

  /// Also holds the benchmark's way of counting to the emulator's.
  static void expect_within(const Budget& budget, const CountTable& table,
                            const ColumnOptions& options) {
    const auto gpu = backend();
    std::size_t overlapped = 0;
    const Lister on_gpu = [&](TileCostTask task, std::span<ListWord> lists) {
      if (task.meanwhile) {
        task.meanwhile = [&, place = task.meanwhile, before = usage] {
          EXPECT_GT(usage.launches, before.launches);
          EXPECT_EQ(usage.downloaded_bytes, before.downloaded_bytes);
          ++overlapped;
          place();
        };
      }
      gpu->least_tile_costs(task, lists);
    };
    const auto cpu = make_cpu_backend(1, cpu::chosen_kernels());
    bench::TileTraffic counted;
    const Lister on_cpu = [&](const TileCostTask& task, std::span<ListWord> lists) {
      counted.run(task, lists, screening_by(*cpu).list);
    };
    EXPECT_EQ(search(table, options, on_gpu, 8), search(table, options, on_cpu, 8));

    EXPECT_LE(usage.launches + usage.library_steps, 5 * budget.batches);
    EXPECT_LE(usage.waits, budget.batches);
    EXPECT_LE(usage.allocations, 2U);
    EXPECT_LE(usage.uploaded_bytes, budget.uploaded_bytes);
    EXPECT_LE(usage.downloaded_bytes, budget.downloaded_bytes);
    EXPECT_EQ(usage.pinned_bytes, usage.uploaded_bytes);
    EXPECT_GE(2 * overlapped, usage.waits);

    EXPECT_EQ(counted.launches, usage.launches);
    EXPECT_EQ(counted.waits, usage.waits);
    EXPECT_EQ(counted.allocations, usage.allocations);
    EXPECT_EQ(counted.uploaded_bytes, usage.uploaded_bytes);
    EXPECT_EQ(counted.downloaded_bytes, usage.downloaded_bytes);
  }
};

TEST_F(TileCostsOnGpu, ContextKeepsToItsBudget) {
  expect_within({16, 1'400'000, 4'500}, neighbours_of_ids(2400), {.groups = 1100, .effort = 0});
}

TEST_F(TileCostsOnGpu, SourcesKeepToTheirBudget) {
  Random random(2);
  expect_within({24, 190'000, 9'000}, random_table(random, 600, 4, CountShape::kZipf, 100),
                {.groups = 500, .per_word = 2, .effort = 0});
}

/// Every group has a load of its own, which no other word of device memory holds.
class FaultyGpu : public TileCostsOnGpu {
 protected:
  static constexpr std::uint32_t kCheapest = 77;
  static constexpr std::uint64_t kLeastLoad = 1'000'003;
  static constexpr Term kRow[] = {{0, 70'001}};
  static constexpr double kWeight[] = {1};

  FaultyGpu() {
    for (std::uint32_t group = 0; group < loads.groups(); ++group) {
      const Term term = {0, kLeastLoad + 100 * (group ^ kCheapest)};
      loads.add({&term, 1}, group);
    }
  }

  /// Returns how many of the kernels left a fault that was reported. No other may change the list.
  int count_reports(std::uint64_t right, std::uint64_t wrong, std::uint32_t blocks) {
    const auto list_on = [&](Backend& tested) {
      const CountRow row = kRow;
      const std::uint32_t starts[] = {0, blocks};
      const TileCostTask task = {loads.view(), {&row, 1}, starts};
      std::vector<ListWord> list(task.list_words());
      tested.least_tile_costs(task, list);
      const auto bytes = std::as_bytes(std::span(list));
      return std::vector(bytes.begin(), bytes.end());
    };
    int reports = 0;
    for (std::size_t launch = 0; launch < 4; ++launch) {
      reset();
      machine = {.spoiling_launch = launch, .spoilt = {right, wrong}};
      try {
        EXPECT_EQ(list_on(*backend()), list_on(*make_reference_backend())) << launch;
      } catch (const DeviceError& error) {
        EXPECT_THAT(error.what(), testing::HasSubstr("got the cost of a group wrong"));
        ++reports;
      }
    }
    return reports;
  }

  ColumnLoads loads{kWeight, 400};
};

TEST_F(FaultyGpu, ACostThatIsTooHighIsSeen) {
  const double least = loads.cost_to_add(kRow, kCheapest);
  // The tile keeps its place, or goes last, which is off the shorter list.
  for (const double wrong : {std::nextafter(least, 2 * least), 2 * least, double{NAN}}) {
    for (const std::uint32_t blocks : {1, 2}) {
      EXPECT_EQ(count_reports(std::bit_cast<std::uint64_t>(least),
                              std::bit_cast<std::uint64_t>(wrong), blocks),
                4)
          << wrong << " in " << blocks;
    }
  }
}

// Its cost is in no list, and it is no longer among the best eight.
TEST_F(FaultyGpu, ATileThatDropsOutOfAListIsSeen) {
  const double second = loads.cost_to_add(kRow, kCheapest ^ kTileGroups);
  EXPECT_EQ(count_reports(std::bit_cast<std::uint64_t>(second),
                          std::bit_cast<std::uint64_t>(2 * second), 1),
            3);
}

// Both kernels that price would agree on these.
TEST_F(FaultyGpu, ALoadOrACountThatIsTooHighIsSeen) {
  EXPECT_EQ(count_reports(kLeastLoad, 2 * kLeastLoad, 1), 3);
  EXPECT_EQ(count_reports(kRow[0].count, kRow[0].count + 1, 1), 3);
}

TEST_F(TileCostsOnGpu, AutoFinishesOnTheCpuAfterAFailureInAnyBatch) {
  Random random(3);
  const CountTable table = random_table(random, 100, 3, CountShape::kHuge, 100);
  const ColumnOptions options = {.groups = 70, .effort = 0};
  const auto expected = search_columns(table, options, make_plain_chooser, ignore_tick).group_of;
  for (std::size_t trial = 0; trial < 6; ++trial) {
    reset();
    int warnings = 0;
    const Execution execution = {.threads = 2, .on_warning = [&](std::string_view) { ++warnings; }};
    const auto chosen = trusted_gpu_or_cpu(execution, check_tile_costs, [] { return backend(); });
    std::size_t batch = 0;
    const Lister failing = [&](const TileCostTask& task, std::span<ListWord> lists) {
      // A kernel faults while the host places a batch, or a call fails before that.
      if (batch++ == trial / 2) {
        if (trial % 2 == 0) machine.faulting_launch = usage.launches;
        if (trial % 2 == 1) machine.failing_call = usage.calls;
      }
      chosen->least_tile_costs(task, lists);
    };
    EXPECT_EQ(search(table, options, failing, 2), expected) << trial;
    EXPECT_EQ(warnings, 1) << trial;
    cudaGetLastError();
  }
}

}  // namespace
}  // namespace divgroup::test
