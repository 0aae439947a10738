#include "divgroup/output_file.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <thread>

#include "tests/io/reading.hpp"

namespace divgroup::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;

void save(const fs::path& path, std::string_view bytes) {
  OutputFile file(path);
  file.write(bytes);
  file.commit();
}

/// While it lasts, files cannot grow past a few bytes, as on a full disk.
class FullDisk {
 public:
  FullDisk() : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &usual_);
    const rlimit small = {4, usual_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
  }
  ~FullDisk() {
    setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit usual_ = {};
};

TEST(OutputFile, AppearsOnlyWhenCommitted) {
  TemporaryFolder folder;
  const fs::path path = folder.write("out", "older");
  {
    OutputFile abandoned(path);
    abandoned.write("newer");
    EXPECT_EQ(read_file(abandoned.temporary_path()), "newer");
    EXPECT_THAT(folder.names(), ElementsAre("out"));
  }
  EXPECT_EQ(read_file(path), "older");
  save(path, "newer");
  EXPECT_EQ(read_file(path), "newer");
  EXPECT_THAT(folder.names(), ElementsAre("out"));
}

TEST(OutputFile, AFullDiskLeavesTheOlderFileWhole) {
  TemporaryFolder folder;
  OutputFile file(folder.write("out", "older"));
  const std::string message = error_of<FileError>([&] {
    const FullDisk full;
    file.write("more than fits");
  });
  EXPECT_THAT(message, mentions("out: cannot write it", "free some space"));
  EXPECT_THROW(file.commit(), FileError);
  EXPECT_EQ(read_file(folder / "out"), "older");
  EXPECT_THAT(folder.names(), ElementsAre("out"));
}

TEST(OutputFile, KeepsPermissions) {
  TemporaryFolder folder;
  const fs::path path = folder.write("out", "older");
  save(folder / "new", "");
  EXPECT_EQ(fs::status(folder / "new").permissions(), fs::status(path).permissions());
  for (const mode_t mode : {0600, 0666}) {
    ASSERT_EQ(chmod(path.c_str(), mode), 0);
    save(path, "newer");
    EXPECT_EQ(static_cast<mode_t>(fs::status(path).permissions()), mode);
  }
}

TEST(OutputFile, FollowsLinksEvenToAFileThatIsNotThereYet) {
  const TemporaryFolder folder;
  fs::create_directory(folder / "data");
  fs::create_symlink("data/link", folder / "out");
  fs::create_symlink("target", folder / "data/link");
  for (const char* text : {"first", "second"}) {
    save(folder / "out", text);
    EXPECT_EQ(read_file(folder / "data/target"), text);
    EXPECT_TRUE(fs::is_symlink(folder / "out"));
  }
}

TEST(OutputFile, WritesPipesAndDevicesDirectly) {
  const TemporaryFolder folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { save(folder / "pipe", "piped"); });
  EXPECT_EQ(read_file(folder / "pipe"), "piped");

  ASSERT_TRUE(OutputFile("/dev/null").temporary_path().empty());
  ASSERT_TRUE(OutputFile("/dev/full").temporary_path().empty());
  EXPECT_THAT(error_of<FileError>([] { save("/dev/full", "x"); }), mentions("No space left"));
}

TEST(OutputFile, WritesToStandardOutputAndLeavesItOpen) {
  testing::internal::CaptureStdout();
  save("-", "one ");
  save("-", "two ");
  save("/dev/stdout", "three");
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "one two three");
}

TEST(OutputFile, RefusesAPathThatCannotBeAFile) {
  const TemporaryFolder folder;
  fs::create_symlink("loop", folder / "loop");
  const auto refusal = [](const fs::path& path) {
    return error_of<FileError>([&] { OutputFile file(path); });
  };
  EXPECT_THAT(refusal(folder / "absent/out"), mentions("absent/out", "make its folder"));
  EXPECT_THAT(refusal(folder.path()), mentions("directory"));
  EXPECT_THAT(refusal(folder / "loop"), mentions("symbolic links"));
  EXPECT_THAT(refusal(""), mentions("cannot write"));
}

}  // namespace
}  // namespace divgroup::test
