#include <vector>

#include "divgroup/limits.hpp"
#include "kernels/blas.hpp"
#include "kernels/round.hpp"
#include "tests/kernels/pretend_gpu.hpp"

// Runs each step of a round on a few rows that lie more than 2^32 elements into sparse arrays.
namespace divgroup::test {
namespace {

using gpu::DeviceArray;
using testing::ElementsAre;

constexpr std::int32_t kOne = 1 << 30;
constexpr std::size_t kStride = limits::kDimensions;
constexpr std::uint32_t kFar = (std::size_t{1} << 32) / kStride + 1;

/// Slots and positions from kFar hold the directions x, x, y and -x. All other rows are zero.
class FarRows : public PretendGpu {
 protected:
  struct Arrays {
    gpu::Gpu gpu{GpuOptions{}};
    DeviceArray<std::int32_t> rows{gpu, (kFar + 4) * kStride};
    DeviceArray<std::int8_t> codes{gpu, (kFar + gpu::kProductStep) * kStride};
    DeviceArray<std::uint32_t> positions{gpu, kFar + 4};
    DeviceArray<std::int64_t> nearest{gpu, kFar + 4};
    DeviceArray<RowBound> bounds{gpu, kFar + 4};
    gpu::Slots slots{kFar + 4,     positions.data(), nearest.data(), bounds.data(),
                     codes.data(), kStride,          rows.data(),    kStride};

    Arrays() {
      const std::int32_t directions[4][2] = {{kOne, 0}, {kOne, 0}, {0, kOne}, {-kOne, 0}};
      for (std::uint32_t slot = kFar; slot < kFar + 4; ++slot) {
        const auto& [x, y] = directions[slot - kFar];
        put(rows.data() + slot * kStride, {x, y});
        put(codes.data() + slot * kStride,
            {static_cast<std::int8_t>(x / kOne), static_cast<std::int8_t>(y / kOne)});
        put(bounds.data() + slot, {RowBound{1, 0.001F}});
        put(positions.data() + slot, {slot});
        put(nearest.data() + slot, {std::int64_t{-5}});
      }
    }

    template <class T>
    void put(T* to, const std::vector<T>& values) {
      gpu.upload<T>(values, to);
    }
    template <class T>
    std::vector<T> get(const T* from, std::size_t size) {
      std::vector<T> values(size);
      gpu.download<T>(from, values);
      return values;
    }
  };
};

TEST_F(FarRows, AreEncoded) {
  Arrays far;
  const DeviceArray<double> centre(far.gpu, std::vector<double>(4));
  gpu::Slots slots = far.slots;
  slots.size = 2;
  slots.positions += kFar + 2;
  slots.code_stride = kFar * kStride;
  gpu::encode_slots(far.gpu, slots, {.centre = centre.data(), .stride = 4});
  EXPECT_THAT(far.get(slots.codes, 2), ElementsAre(0, 127));
  EXPECT_THAT(far.get(slots.codes + slots.code_stride, 2), ElementsAre(-127, 0));
}

TEST_F(FarRows, AreComparedAndOrdered) {
  Arrays far;
  const DeviceArray<std::int64_t> similarities(far.gpu, 9);
  const DeviceArray<std::uint32_t> conflicts(far.gpu, 3);
  const DeviceArray<std::uint32_t> picks(far.gpu, 3);
  const DeviceArray<std::uint32_t> count(far.gpu, 1);
  far.put(far.nearest.data() + kFar + 3, {std::int64_t{kOne}});  // the cut-off
  const gpu::Batch batch{3, far.nearest.data() + kFar, far.positions.data() + kFar,
                         similarities.data(), conflicts.data()};
  gpu::choose_picks(far.gpu, far.slots, batch, picks.data(), count.data());
  ASSERT_THAT(far.get(count.data(), 1), ElementsAre(2));
  EXPECT_THAT(far.get(picks.data(), 2), ElementsAre(kFar, kFar + 2));
}

TEST_F(FarRows, ArePickedAndUpdated) {
  Arrays far;
  constexpr unsigned kPadded = gpu::kProductStep;
  const DeviceArray<std::uint32_t> position(far.gpu, 1);
  const DeviceArray<float> scales(far.gpu, kPadded);
  const DeviceArray<float> offsets(far.gpu, kPadded);
  const DeviceArray<std::int8_t> codes(far.gpu, kPadded * kStride);
  const DeviceArray<std::int32_t> products(far.gpu, kPadded * kPadded);
  const gpu::Picks picks{1,
                         kPadded,
                         far.positions.data() + kFar,
                         position.data(),
                         scales.data(),
                         offsets.data(),
                         codes.data()};
  const gpu::Blas blas(far.gpu);

  gpu::take_picks(far.gpu, far.slots, picks);
  blas.multiply(picks.codes, kPadded, far.codes.data() + kFar * kStride, kPadded, kStride,
                products.data());
  gpu::raise_nearest(far.gpu, far.slots, kFar, 4, picks, products.data(), 0);
  EXPECT_THAT(far.get(position.data(), 1), ElementsAre(kFar));
  EXPECT_THAT(far.get(far.nearest.data() + kFar, 4),
              ElementsAre(gpu::kPicked, std::int64_t{kOne} * kOne, 0, -5));
}

}  // namespace
}  // namespace divgroup::test
