#include "backend/device/choose_backend.hpp"
#include "sampling/farthest_first/rounds.hpp"
#include "tests/kernels/pretend_gpu.hpp"

// A product that is too low by 1 must be noticed, wherever in a job it is.
namespace divgroup::test {
namespace {

class WrongProducts : public PretendGpu {
 protected:
  Order order(const Tuning& tuning) {
    return order_points(*backend({}, tuning), set.points(), task, ignore_tick);
  }

  Random random{1};
  RowSet set{random, 70, 9, VectorShape::kSpread};
  OrderTask task = {.start = kFirstPick, .limit = 12};
};

TEST_F(WrongProducts, AreNoticedInEveryStep) {
  for (const std::size_t tree_after : {0, 2}) {
    reset();
    const Tuning tuning = {.tree_after = tree_after, .screen = ScreenKernel::kFused};
    order(tuning);
    // Each warp's tile is 32 instructions, and the first of them holds a real row's product.
    const std::size_t tiles = usage.mmas / 32;
    for (std::size_t tile = 0; tile < tiles; tile += 1 + tiles / 8) {
      reset();
      machine.wrong_mma = 32 * tile;
      EXPECT_THAT([&] { order(tuning); }, fails_with("got a matrix product wrong")) << tile;
    }
  }
}

TEST_F(WrongProducts, AreNoticedIfTwoOfASetChangePlaces) {
  const Tuning tuning = {.screen = ScreenKernel::kFused};
  order(tuning);
  // The first instruction of a tile has the first two members of a set.
  for (const std::size_t tile : {std::size_t{0}, usage.mmas / 32 - 1}) {
    reset();
    machine.swapping_mma = 32 * tile;
    EXPECT_THAT([&] { order(tuning); }, fails_with("got a matrix product wrong")) << tile;
  }
}

TEST_F(WrongProducts, AreNoticedIfTwoOfAShortlistChangePlaces) {
  machine.swapping_mma = 0;
  EXPECT_THAT([&] { shortlist_is_right(*backend(), 32, ignore_tick); },
              fails_with("got a matrix product wrong"));
}

TEST_F(WrongProducts, AreTheOnlyReasonToLoadCublas) {
  machine.has_cublas = false;
  EXPECT_EQ(order({}), reference_order(set.points(), task));
  EXPECT_EQ(usage.cublas_loads, 0U);
  machine.wrong_mma = usage.mmas;
  EXPECT_THAT([&] { order({}); }, fails_with("no such file; install cuBLAS 13"));
}

TEST_F(WrongProducts, MakeCublasDoTheOrderAgain) {
  EXPECT_FALSE(order({}).work.fell_back);
  EXPECT_EQ(usage.gemms, 0U);
  machine.wrong_mma = usage.mmas + 64;
  const Order again = order({});
  EXPECT_EQ(again, reference_order(set.points(), task));
  EXPECT_TRUE(again.work.fell_back);
  EXPECT_GT(usage.gemms, 0U);
}

TEST_F(WrongProducts, OfCublasTooAreAnError) {
  machine.wrong_mma = 0;
  machine.wrong_gemms = true;
  EXPECT_THAT([&] { order({}); }, fails_with("got a matrix product wrong"));
}

TEST_F(WrongProducts, AreNoticedInAShortlistThoughTheyLose) {
  ASSERT_TRUE(shortlist_is_right(*backend(), 32, ignore_tick));
  const std::size_t mmas = usage.mmas;
  ASSERT_GT(mmas, 0U);
  for (std::size_t wrong = 0; wrong < mmas; wrong += 5) {
    reset();
    machine.wrong_mma = wrong;
    EXPECT_THAT([&] { shortlist_is_right(*backend(), 32, ignore_tick); },
                fails_with("got a matrix product wrong"));
  }
}

TEST(WorthAGpu, TakesASecondOfProductsThatAreAFifthOfTheJob) {
  EXPECT_TRUE(worth_a_gpu({.products = 1e13}, 16));
  EXPECT_FALSE(worth_a_gpu({.products = 1e12}, 16));
  const JobSize half_serial = {.products = 1e13, .serial = 1.3e13};
  EXPECT_TRUE(worth_a_gpu(half_serial, 2));
  EXPECT_FALSE(worth_a_gpu(half_serial, 16));
}

TEST(WorthAGpu, CountsItsWaitsAndCopies) {
  EXPECT_TRUE(worth_a_gpu({.products = 1e13, .waits = 400, .bytes = 1.2e9}, 16));
  EXPECT_FALSE(worth_a_gpu({.products = 1e13, .waits = 40'000}, 16));
  EXPECT_FALSE(worth_a_gpu({.products = 1e13, .bytes = 4e10}, 16));
}

}  // namespace
}  // namespace divgroup::test
