#include "support/memory.hpp"

#include <gmock/gmock.h>

#include <new>

#include "tests/support/files.hpp"

namespace divgroup::test {
namespace {

/// A folder that stands for /, on a machine with 9,000 kB that no program holds, and 1,000 kB of
/// free swap.
class MemoryFigures : public testing::Test {
 protected:
  MemoryFigures() {
    put("proc/meminfo",
        "MemTotal:   9700 kB\nMemAvailable: 5 kB\nActive(anon): 300 kB\nInactive(anon): 400 kB\n"
        "SwapFree:   1000 kB\n");
  }

  void put(const std::string& name, std::string_view text) {
    std::filesystem::create_directories((root / name).parent_path());
    root.write(name, text);
  }

  [[nodiscard]] std::uint64_t room() const { return memory_room(root.path()).bytes; }

  TemporaryFolder root;
};

TEST_F(MemoryFigures, TheMachineHasItsCachesAndSwap) { EXPECT_EQ(room(), 10'240'000); }

TEST_F(MemoryFigures, TheTightestCgroupAboveCountsWithItsCacheFree) {
  put("proc/self/cgroup", "0::/pod/job\n");
  put("sys/fs/cgroup/pod/job/memory.max", "max\n");
  EXPECT_EQ(room(), 10'240'000);
  put("sys/fs/cgroup/pod/memory.max", "5000\n");
  put("sys/fs/cgroup/pod/memory.current", "4900\n");
  put("sys/fs/cgroup/pod/memory.stat", "anon 7\ninactive_anon 4500\nactive_anon 80\n");
  EXPECT_EQ(room(), 1'024'420);
  put("sys/fs/cgroup/pod/memory.swap.max", "0\n");
  EXPECT_EQ(room(), 420);
}

TEST_F(MemoryFigures, AContainerOfVersionOneSeesOnlyItsOwnCgroup) {
  put("proc/self/cgroup", "5:cpu:/other\n4:memory:/docker/abc\n0::/\n");
  put("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  put("sys/fs/cgroup/memory/memory.usage_in_bytes", "4900\n");
  put("sys/fs/cgroup/memory/memory.stat",
      "active_anon 1\ntotal_active_anon 4880\ntotal_swap 100\n");
  EXPECT_EQ(room(), 1'024'120);
  put("sys/fs/cgroup/memory/memory.memsw.limit_in_bytes", "6000\n");
  EXPECT_EQ(room(), 1020);
}

TEST(CheckMemory, GivesBothSizesAndTheRemedy) {
  EXPECT_NO_THROW(check_memory(40 << 20, "a little"));
  EXPECT_THAT([] { check_memory(std::uint64_t{1} << 50, "the job", "do less"); },
              testing::ThrowsMessage<std::bad_alloc>(testing::MatchesRegex(
                  "out of memory: the job needs at least 1048576.0 GiB more, but .* leaves this "
                  "process [0-9.]+ .iB; give it more memory, or do less")));
}

}  // namespace
}  // namespace divgroup::test
