#include <vector>

#include "kernels/sampling/screener.hpp"
#include "kernels/sampling/settle.hpp"
#include "tests/kernels/pretend_gpu.hpp"

// Runs the steps of a round on rows and picks that lie more than 2^32 elements into sparse arrays.
namespace divgroup::test {
namespace {

using gpu::DeviceArray;

TEST_F(PretendGpu, FarRowsMeetFarPicks) {
  constexpr std::int32_t kOne = 1 << 30;
  constexpr std::size_t kStride = 320;
  constexpr std::uint32_t kFar = (std::size_t{1} << 32) / kStride + 1;
  gpu::Gpu device(GpuOptions{});

  // Position kFar holds the direction x, the next y, and the next lies between them.
  const DeviceArray<std::int32_t> values(device, (kFar + 3) * kStride);
  const DeviceArray<std::int8_t> codes(device, values.size());
  const auto sparse = [&]<class T>(T) {
    return DeviceArray<T>(device, cuda_on_cpu::kSparseBytes / sizeof(T) + 1);
  };
  const auto rows = sparse(std::uint32_t{});
  const auto coded = sparse(Coded{});
  const auto gaps = sparse(Gap{});
  const auto owners = sparse(std::uint32_t{});
  const DeviceArray<float> centre(device, std::vector<float>(kStride));
  const std::int32_t directions[3][2] = {{kOne, 0}, {0, kOne}, {kOne / 5 * 3, kOne / 5 * 4}};
  for (std::uint32_t at = kFar; at < kFar + 3; ++at) {
    device.upload<std::int32_t>(directions[at - kFar], values.data() + at * kStride);
    device.upload<std::uint32_t>({&at, 1}, rows.data() + at);
  }
  const gpu::PointsView points = {.size = kFar + 3,
                                  .noise = gap_noise(false, kStride),
                                  .stride = kStride,
                                  .values = values.data(),
                                  .centre = centre.data(),
                                  .codes = codes.data(),
                                  .code_stride = kStride,
                                  .coded = coded.data(),
                                  .gaps = gaps.data(),
                                  .owners = owners.data()};
  gpu::encode_points(device, points, {kFar, kFar + 3});

  constexpr unsigned kFarPanel = kFar / kPanel + 1;
  gpu::PickPanels list(device, points, (kFarPanel + 1) * kPanel, true);
  list.write(kFarPanel, std::vector<Pick>{{kFar, 0}, {kFar + 1, 1}}, true);
  const DeviceArray<Ball> ball(device, 1);
  gpu::write_balls(device, points, rows.data() + kFar + 2, 1, ball.data());
  gpu::Screener screener(device, ScreenKernel::kCompared, kStride, gpu::kSets, 0);
  gpu::settle(device, points,
              screener.run({.row_codes = codes.data(),
                            .code_stride = kStride,
                            .rows = rows.data() + kFar + 2,
                            .row_balls = ball.data(),
                            .row_count = 1,
                            .block_rows = kPanel,
                            .picks = list.view(),
                            .begin = kFarPanel,
                            .end = kFarPanel + 1}));
  gpu::check_screens(device.fetch(screener.status(), 1).front());
  EXPECT_THAT(
      device.fetch(gaps.data() + kFar, 3),
      testing::ElementsAre(kNoGap, kNoGap, cosine_gap(std::int64_t{kOne} * directions[2][1])));
  EXPECT_EQ(device.fetch(owners.data() + kFar + 2, 1).front(), 1U);
}

}  // namespace
}  // namespace divgroup::test
