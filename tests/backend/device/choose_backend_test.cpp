#include "backend/device/choose_backend.hpp"

#include <gmock/gmock.h>

#include "backend/cross_check.hpp"
#include "backend/device/cuda_loader.hpp"
#include "backend/reference/reference_backend.hpp"
#include "divgroup/error.hpp"
#include "grouping/diverse/improve.hpp"
#include "grouping/entropy/many_columns/column_search.hpp"
#include "grouping/entropy/one_column/search.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/files.hpp"
#include "tests/support/generators.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// A "GPU" that orders as the reference does, and then lets a test meddle with the result.
class PretendBackend final : public Backend {
 public:
  using Meddle = std::function<void(std::vector<std::uint32_t>&)>;
  explicit PretendBackend(Meddle meddle) : meddle_(std::move(meddle)) {}

  std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) override {
    return make_reference_backend()->scan(input, tick);
  }
  Order order(const Points& points, const OrderTask& task, RunRounds rounds,
              const Tick& tick) override {
    Order order = make_reference_backend()->order(points, task, rounds, tick);
    meddle_(order.picks);
    return order;
  }
  void shortlist(const ShortlistTask& task, std::span<Listing> listings,
                 ThreadTeam& team) override {
    make_reference_backend()->shortlist(task, listings, team);
  }
  void find_neighbours(const Points& points, Precision precision, const NeighbourJob& job,
                       ThreadTeam& team, const Tick& tick) override {
    make_reference_backend()->find_neighbours(points, precision, job, team, tick);
  }
  std::vector<Gap> gaps_to(const Points& points, std::span<const std::uint32_t> others,
                           const Tick& tick) override {
    return make_reference_backend()->gaps_to(points, others, tick);
  }
  void least_tile_costs(const TileCostTask& task, std::span<ListWord> lists) override {
    make_reference_backend()->least_tile_costs(task, lists);
  }

 private:
  Meddle meddle_;
};

class AutoDevice : public testing::Test {
 protected:
  /// Makes nine picks as `auto` would with such a GPU, and expects the right order.
  void order_with(const PretendBackend::Meddle& meddle) {
    Random random(1);
    const RowSet set(random, 10, 3, VectorShape::kSpread);
    const std::uint32_t start[] = {0};
    const OrderTask task = {.start = start, .limit = 9};
    const auto chosen = trusted_gpu_or_cpu(
        execution, check_orders, [&] { return std::make_unique<PretendBackend>(meddle); });
    EXPECT_EQ(order_points(*chosen, set.points(), task, ignore_tick),
              order_points(*make_reference_backend(), set.points(), task, ignore_tick));
  }

  std::vector<std::string> warnings;
  Execution execution{.on_warning = [this](std::string_view text) { warnings.emplace_back(text); }};
};

TEST_F(AutoDevice, TrustsAGpuThatAgreesWithTheCpu) {
  std::size_t last_job = 0;
  order_with([&](const std::vector<std::uint32_t>& order) { last_job = order.size(); });
  EXPECT_EQ(last_job, 9);
  EXPECT_THAT(warnings, ElementsAre());
}

TEST_F(AutoDevice, FallsBackWithAWarningWhenTheGpuDisagrees) {
  order_with([](std::vector<std::uint32_t>& order) { std::swap(order.back(), order.end()[-2]); });
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("disagreed")));
}

TEST_F(AutoDevice, FallsBackWithAWarningWhenTheGpuFailsOnTheRealJob) {
  order_with([](const std::vector<std::uint32_t>& order) {
    if (order.size() == 9) throw DeviceError("out of memory");
  });
  EXPECT_THAT(warnings, ElementsAre("using the CPU: out of memory"));
}

TEST_F(AutoDevice, FallsBackWithAWarningWhenTheGpuDoesNotStart) {
  const auto no_gpu = []() -> std::unique_ptr<Backend> { throw DeviceError("no code for it"); };
  EXPECT_NE(trusted_gpu_or_cpu(execution, check_orders, no_gpu), nullptr);
  EXPECT_THAT(warnings, ElementsAre("using the CPU: no code for it"));
}

TEST_F(AutoDevice, UsesTheCpuSilentlyWithoutADriverWhichCudaNames) {
  if (has_nvidia_driver()) GTEST_SKIP() << "this machine has a driver";
  EXPECT_NE(choose_backend(execution, {.products = 1e18}, check_orders), nullptr);
  EXPECT_THAT(warnings, ElementsAre());
  EXPECT_THAT([] { choose_backend({.device = Device::kCuda}); },
              ThrowsMessage<DeviceError>(HasSubstr("no NVIDIA driver")));
}

TEST(CudaLoader, SaysWhyAPluginCannotBeUsed) {
  TemporaryFolder folder;
  EXPECT_THAT([&] { load_cuda_plugin(folder / "absent.so"); },
              ThrowsMessage<DeviceError>(HasSubstr("built without CUDA")));
  EXPECT_THAT([&] { load_cuda_plugin(folder.write("damaged.so", "text")); },
              ThrowsMessage<DeviceError>(HasSubstr("cannot load the CUDA plug-in")));
}

TEST_P(EveryBackend, PassesTheCheckThatAutoMakes) {
  for (CrossCheck* check : {check_scans, check_orders, check_shortlists, check_tile_costs}) {
    for (const CheckResult& result : check(*backend(), *make_reference_backend(), kTinyCheck, {})) {
      EXPECT_TRUE(result.same) << result.problem;
    }
  }
}

}  // namespace
}  // namespace divgroup::test
