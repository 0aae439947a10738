#include "support/thread_team.hpp"

#include <gmock/gmock.h>

#include <stdexcept>
#include <string>

namespace divgroup::test {
namespace {

TEST(ThreadTeam, RunsEveryTaskOnceInManyStepsOfAnySize) {
  ThreadTeam team(5);
  for (std::size_t items = 0; items < 200; ++items) {
    std::vector<int> times(items);
    team.run_ranges(items, 7, [&](std::size_t begin, std::size_t end, unsigned thread) {
      EXPECT_LT(thread, team.size());
      for (std::size_t item = begin; item < end; ++item) ++times[item];
    });
    ASSERT_THAT(times, testing::Each(1));
  }
}

TEST(ThreadTeam, ThrowsTheEarliestTasksExceptionAndGoesOn) {
  ThreadTeam team(4);
  const auto fail_from_ten = [](std::size_t index, unsigned) {
    if (index >= 10) throw std::runtime_error(std::to_string(index));
  };
  for (int repeat = 0; repeat < 50; ++repeat) {
    EXPECT_THAT([&] { team.run(100, fail_from_ten); },
                testing::ThrowsMessage<std::runtime_error>(testing::StrEq("10")));
    EXPECT_NO_THROW(team.run(10, fail_from_ten));
  }
}

TEST(ThreadTeam, APulseThatThrowsEndsTheWorkersEndlessTasks) {
  ThreadTeam team(3);
  std::atomic<bool> begun = false;
  const auto task = [&](std::size_t, unsigned thread) {
    EXPECT_EQ(ThreadTeam::on_worker(), thread != 0);
    if (thread == 0) return begun.wait(false);
    begun = true;
    begun.notify_all();
    for (;; std::this_thread::yield()) ThreadTeam::leave_if_failed();
  };
  EXPECT_THROW(team.run(3, task, [] { throw std::range_error("stop"); }), std::range_error);
  EXPECT_NO_THROW(team.run(9, [](std::size_t, unsigned) { ThreadTeam::leave_if_failed(); }));
}

}  // namespace
}  // namespace divgroup::test
