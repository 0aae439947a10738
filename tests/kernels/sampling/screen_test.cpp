#include <numeric>

#include "kernels/sampling/screener.hpp"
#include "kernels/sampling/settle.hpp"
#include "tests/kernels/pretend_gpu.hpp"

// The screens' bits, against may_touch() on the host.
namespace divgroup::test {
namespace {

struct ScreenCase {
  std::size_t rows;
  std::size_t picks;
  std::size_t dimensions;
  unsigned block_rows;
  unsigned bits_per_set;
  unsigned begin = 0;
};

void expect_bits_of_may_touch(const ScreenCase& size, ScreenKernel screen) {
  Random random(size.dimensions);
  const RowSet set(random, size.rows, size.dimensions, VectorShape::kSpread);
  gpu::Gpu device(GpuOptions{});
  ThreadTeam team(1);
  const Tick tick = ignore_tick;
  const Points on_host = set.points();
  const gpu::DevicePoints points(device, on_host, team, Pulse(tick, 0));
  const unsigned stride = points.view().code_stride;
  const std::vector<Coded> coded = device.fetch(points.view().coded, size.rows);

  std::vector<Pick> picks(size.picks);
  for (Pick& pick : picks) pick.position = static_cast<std::uint32_t>(random.below(size.rows));
  gpu::PickPanels panels(device, points.view(), picks.size(), true);
  panels.write(0, picks, false);
  std::vector<Ball> balls;  // from touching only themselves to touching nearly all
  balls.reserve(coded.size());
  for (const Coded& row : coded)
    balls.push_back(ball_of(row, static_cast<float>(0x1.8p30 * random.uniform())));
  const gpu::DeviceArray<Ball> row_balls(device, balls);

  gpu::ScreenJob job = {.row_codes = points.view().codes,
                        .code_stride = stride,
                        .row_balls = row_balls.data(),
                        .row_count = static_cast<unsigned>(size.rows),
                        .block_rows = size.block_rows,
                        .picks = panels.view(),
                        .begin = size.begin,
                        .end = static_cast<unsigned>(divide_up(picks.size(), kPanel)),
                        .bits_per_set = size.bits_per_set};
  std::vector<std::uint32_t> expected(size.rows * job.words() * gpu::kSets);
  gpu::Screener screener(device, screen, stride, expected.size(), 0);
  job = screener.run(job);
  gpu::check_screens(device.fetch(screener.status(), 1).front());

  const auto row_codes = device.fetch(points.view().codes, size.rows * stride);
  const auto pick_codes = device.fetch(panels.view().codes, picks.size() * stride);
  const auto pick_balls = device.fetch(panels.view().balls, picks.size());
  std::size_t touches = 0;
  for (std::size_t row = 0; row < size.rows; ++row) {
    for (std::size_t slot = size.begin * kPanel; slot < picks.size(); ++slot) {
      const std::int8_t* codes = &row_codes[row * stride];
      if (!may_touch(std::inner_product(codes, codes + stride, &pick_codes[slot * stride], 0),
                     pick_balls[slot], balls[row])) {
        continue;
      }
      ++touches;
      const std::size_t bit =
          (slot / kPanel - size.begin) * size.bits_per_set + slot % size.bits_per_set;
      expected[(row * job.words() + bit / 32) * gpu::kSets + slot / gpu::kSetSize % gpu::kSets] |=
          1U << bit % 32;
    }
  }
  EXPECT_EQ(device.fetch(job.bits, expected.size()), expected);
  EXPECT_GT(touches, 0U);
  EXPECT_LT(touches, size.rows * (picks.size() - size.begin * kPanel));
}

TEST_F(PretendGpu, ScreensAreRightAtEveryWidth) {
  for (const std::size_t dimensions : {3, 65, 190, 256, 301, 321, 700}) {
    SCOPED_TRACE(dimensions);
    expect_bits_of_may_touch({37, 131, dimensions, 64, 16}, ScreenKernel::kCompared);
  }
}

TEST_F(PretendGpu, ScreensAreRightOverSeveralBlocksWordsAndParts) {
  for (const ScreenKernel screen : {ScreenKernel::kFused, ScreenKernel::kCublas}) {
    expect_bits_of_may_touch({291, 70, 20, 256, 1}, screen);
    expect_bits_of_may_touch({19, gpu::kMaxBatch + 200, 20, 32, 1, 1}, screen);
    expect_bits_of_may_touch({19, 2300, 20, 32, 16, 3}, screen);
  }
}

TEST_F(PretendGpu, AGpuWithoutTheInstructionOrdersThroughCublas) {
  machine.capability = 70;
  EXPECT_TRUE(order_is_right(*backend({}, {}), 21, ignore_tick));
  EXPECT_EQ(usage.mmas, 0U);
}

TEST_F(PretendGpu, TheSmallerInstructionGivesTheSameBits) {
  machine.capability = 75;
  expect_bits_of_may_touch({37, 70, 100, 64, 16}, ScreenKernel::kFused);
  EXPECT_EQ(usage.mmas,
            2 * 2 * 2 * 8 * 4 * 4U);  // warps, panels, chunks, fragments, mma(), quarters
}

}  // namespace
}  // namespace divgroup::test
