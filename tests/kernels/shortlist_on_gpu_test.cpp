#include "kernels/grouping/device_words.hpp"
#include "tests/kernels/pretend_gpu.hpp"

namespace divgroup::test {
namespace {

TEST_F(PretendGpu, WordsInPlaceKeepTheirType) {
  for (const auto& [first, second] : kShardTypes) {
    const TwoShards shards(first, second, 40, 22);
    const Vectors vectors = shards.in_place();
    gpu::Gpu device(GpuOptions{});
    gpu::DeviceWords words(device);
    ThreadTeam team(2);
    words.send({.words = directions_of(vectors), .word_count = 40, .stride = 24}, team);
    EXPECT_EQ(usage.bytes, 40 * (first == second ? 22 * size_of(first) + 8 : 24 * 4));
  }
}

TEST_F(PretendGpu, WordsOnTheGpuAreNotSentAgain) {
  gpu::Gpu device(GpuOptions{});
  const StoredMatrix matrix = stored_matrix(NumberType::kFloat32, 40, 22, 22, 1);
  const gpu::DeviceArray<std::byte> copy(device, matrix.bytes);
  const Vectors vectors = Vectors::in_place(matrix.at(matrix.bytes.data()));
  Directions directions = directions_of(vectors);
  RowsInPlace rows = *directions.in_place;
  rows.on_gpu = {matrix.at(copy.data())};
  directions.in_place = &rows;
  gpu::DeviceWords words(device);
  ThreadTeam team(1);
  words.send({.words = directions, .word_count = 40, .stride = 24}, team);
  EXPECT_EQ(usage.uploaded_bytes, matrix.bytes.size() + 40 * sizeof(double));
}

TEST_F(PretendGpu, AWaveThatOutgrowsTheWorkSpaceGetsTheSumsAgain) {
  RandomWave wave({40}, 8);
  const auto tested = backend();
  wave.on(*tested);
  const std::size_t allocations = usage.allocations;
  wave.starts = {0, 1, 2, 5, 9, 20, 40};
  EXPECT_EQ(wave.on(*tested, ShortlistTask::Kept::kAllButReplaced),
            wave.on(*make_reference_backend()));
  EXPECT_EQ(usage.allocations, allocations + 1);
}

TEST_F(PretendGpu, AWaveBringsOnlyItsListsBack) {
  const auto tested = backend();
  RandomWave({3, 40}, 8).on(*tested);
  EXPECT_EQ(usage.downloaded_bytes, 43 * sizeof(Listing));
}

}  // namespace
}  // namespace divgroup::test
