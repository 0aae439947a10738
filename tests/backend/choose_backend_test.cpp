#include "backend/choose_backend.hpp"

#include <gmock/gmock.h>

#include "backend/cross_check.hpp"
#include "backend/cuda_loader.hpp"
#include "backend/reference/reference_backend.hpp"
#include "divgroup/error.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/files.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

/// A "GPU" that gets the last two picks the wrong way round.
class FaultyBackend final : public Backend {
 public:
  std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) override {
    return make_reference_backend()->scan(input, tick);
  }
  std::vector<std::uint32_t> farthest_first(const UnitRows& rows, std::uint32_t first,
                                            std::size_t limit, const Tick& tick) override {
    auto order = make_reference_backend()->farthest_first(rows, first, limit, tick);
    std::swap(order[limit - 1], order[limit - 2]);
    return order;
  }
  std::vector<Choice> shortlist(const CodedRows& rows, const CodedRows& columns,
                                std::span<const float> offsets) override {
    return make_reference_backend()->shortlist(rows, columns, offsets);
  }
};

class AutoDevice : public testing::Test {
 protected:
  std::vector<std::string> warnings;
  Execution execution{.on_warning = [this](std::string_view text) { warnings.emplace_back(text); }};
};

TEST_F(AutoDevice, TrustsAGpuThatAgreesWithTheCpu) {
  std::unique_ptr<Backend> gpu = make_reference_backend();
  const Backend* made = gpu.get();
  EXPECT_EQ(trusted_gpu_or_cpu(execution, [&] { return std::move(gpu); }).get(), made);
  EXPECT_THAT(warnings, ElementsAre());
}

TEST_F(AutoDevice, FallsBackWithAWarningWhenTheGpuDisagrees) {
  const auto chosen =
      trusted_gpu_or_cpu(execution, [] { return std::make_unique<FaultyBackend>(); });
  EXPECT_EQ(dynamic_cast<FaultyBackend*>(chosen.get()), nullptr);
  EXPECT_THAT(warnings, ElementsAre(HasSubstr("disagreed")));
}

TEST_F(AutoDevice, FallsBackWithAWarningWhenTheGpuDoesNotStart) {
  const auto no_gpu = []() -> std::unique_ptr<Backend> { throw DeviceError("no code for it"); };
  EXPECT_NE(trusted_gpu_or_cpu(execution, no_gpu), nullptr);
  EXPECT_THAT(warnings, ElementsAre("using the CPU: no code for it"));
}

TEST_F(AutoDevice, UsesTheCpuSilentlyWithoutADriverWhichCudaNames) {
  if (has_nvidia_driver()) GTEST_SKIP() << "this machine has a driver";
  EXPECT_NE(choose_backend(execution, 1e18), nullptr);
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
  for (const CheckResult& result :
       cross_check(*backend(), *make_reference_backend(), kTinyCheck, {})) {
    EXPECT_TRUE(result.same) << result.problem;
  }
}

}  // namespace
}  // namespace divgroup::test
