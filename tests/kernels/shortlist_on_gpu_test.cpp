#include "kernels/grouping/device_sums.hpp"
#include "tests/kernels/pretend_gpu.hpp"

namespace divgroup::test {
namespace {

TEST_F(PretendGpu, WordsInPlaceKeepTheirTypeAndGoInPieces) {
  for (const auto& [first, second] : kShardTypes) {
    const TwoShards shards(first, second, 40, 22);
    const Vectors vectors = shards.in_place();
    const ShortlistTask task = {{.words = directions_of(vectors), .word_count = 40, .stride = 24},
                                {}};
    const std::size_t bytes = 40 * (first == second ? 22 * size_of(first) : 24 * 4);
    const auto sent = [&](std::size_t piece_bytes) {
      gpu::Gpu device(GpuOptions{});
      gpu::DeviceSums sums(device, piece_bytes);
      ThreadTeam team(2);
      const gpu::DeviceSumsView view = sums.update(task, team);
      EXPECT_EQ(usage.bytes, bytes + (first == second ? 40 * sizeof(double) : 0));
      const void* rows = first == second ? view.words.data : view.directions;
      return device.fetch(static_cast<const std::byte*>(rows), bytes);
    };
    EXPECT_EQ(sent(500), sent(1 << 20));
  }
}

TEST_F(PretendGpu, AWaveBringsOnlyItsListsBack) {
  const auto tested = backend();
  RandomWave({3, 40}, 8).on(*tested);
  EXPECT_EQ(usage.downloaded_bytes, 43 * sizeof(Listing));
}

}  // namespace
}  // namespace divgroup::test
