#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <fstream>
#include <functional>
#include <thread>

#include "divgroup/commands.hpp"
#include "divgroup/files.hpp"
#include "io/stream/bus_guard.hpp"
#include "io/stream/npy_header.hpp"
#include "support/random.hpp"
#include "tests/io/reading.hpp"

namespace divgroup::test {
namespace {

namespace fs = std::filesystem;

class MappedVectors : public ReadingTest {
 protected:
  static constexpr std::size_t kRows = 600;
  static constexpr std::size_t kWidth = 12;

  /// Whole numbers, which every type holds.
  static std::vector<float> drawn(std::uint64_t seed) {
    Random random(seed);
    std::vector<float> all(kRows * kWidth);
    for (float& value : all) value = static_cast<float>(random.below(200)) - 100;
    return all;
  }

  template <class Value = float>
  [[nodiscard]] std::string matrix(std::size_t begin, std::size_t end,
                                   std::string_view type = "<f4") const {
    const std::vector<Value> own(values.data() + begin * kWidth, values.data() + end * kWidth);
    std::string bytes = npy_header_bytes(type, {end - begin, kWidth});
    if (own.empty()) return bytes;
    return bytes.append(reinterpret_cast<const char*>(own.data()), own.size() * sizeof(Value));
  }

  /// Dated in the past, so that a reader need not wait for the clock to tick.
  fs::path saved(std::string_view name, std::string_view bytes) {
    fs::path path = folder.write(name, bytes);
    fs::last_write_time(path, fs::last_write_time(path) - std::chrono::hours(1));
    return path;
  }

  std::vector<fs::path> shards(const std::vector<std::string>& contents) {
    std::vector<fs::path> paths;
    paths.reserve(contents.size());
    for (const std::string& bytes : contents)
      paths.push_back(saved(fmt::format("shard{}", paths.size()), bytes));
    return paths;
  }

  static Vectors mapped(const fs::path& path) {
    return read_vectors(path, {.in_place = true}).vectors;
  }

  static void write_into(const fs::path& path, std::string_view bytes) {
    std::fstream(path, std::ios::in | std::ios::out | std::ios::binary) << bytes;
  }

  /// A page that is not the library's, and raises SIGBUS.
  const volatile char* past_the_end() {
    const int file = open(folder.write("other", "").c_str(), O_RDONLY);
    return static_cast<char*>(mmap(nullptr, 1, PROT_READ, MAP_PRIVATE, file, 0));
  }

  std::vector<float> values = drawn(1);
  const Vectors whole = Vectors(values, kWidth);
};

TEST_F(MappedVectors, PlainFloatsStayInTheirFileOnlyIfAsked) {
  const std::string floats = matrix(0, kRows).substr(128);
  const std::string header =
      fmt::format(R"({{"a":{{"dtype":"F32","shape":[{},{}],"data_offsets":[3,{}]}}}})", kRows,
                  kWidth, floats.size() + 3);
  const std::string tensors =
      static_cast<char>(header.size()) + std::string(7, '\0') + header + "odd" + floats;
  std::string fvecs;
  for (std::size_t row = 0; row < kRows; ++row)
    fvecs += std::string{kWidth, 0, 0, 0} + floats.substr(4 * row * kWidth, 4 * kWidth);
  for (const fs::path& path :
       shards({matrix(0, kRows), matrix<double>(0, kRows, "<f8"), tensors, fvecs})) {
    EXPECT_TRUE(mapped(path).is_in_place()) << path;
    EXPECT_TRUE(mapped(path) == whole) << path;
    EXPECT_FALSE(read_vectors(path).vectors.is_in_place());
  }
  for (const fs::path& path : shards({compress(matrix(0, kRows), Compression::kGzip),
                                      matrix<std::int8_t>(0, kRows, "|i1")})) {
    EXPECT_FALSE(mapped(path).is_in_place());
    EXPECT_TRUE(mapped(path) == whole);
  }
}

TEST_F(MappedVectors, FaultsGetTheMessagesOfACopy) {
  const std::string good = matrix(0, 3);
  values[2 * kWidth] = NAN;
  std::vector<std::string> faulty = {matrix(0, 3), good + "x", matrix(0, 0)};
  for (std::size_t size = 0; size < good.size(); size += 7) faulty.push_back(good.substr(0, size));
  for (const fs::path& path : shards(faulty)) {
    const std::string message = error_of([&] { read_vectors(path); });
    EXPECT_THAT(message, mentions(path.string()));
    EXPECT_EQ(error_of([&] { mapped(path); }), message);
  }
}

TEST_F(MappedVectors, ShardsOfAnyKindMakeOneMatrix) {
  const std::string packed = compress(matrix(200, 400), Compression::kZstd);
  for (const std::string& middle : {matrix<double>(200, 400, "<f8"), packed}) {
    const std::vector<fs::path> paths =
        shards({matrix(0, 0), matrix(0, 1), matrix(1, 200), npy_header_bytes("<f8", {0}), middle,
                "", npy_header_bytes("<f4", {0, 5}), matrix(400, kRows)});
    for (const bool in_place : {false, true}) {
      const WordVectors table = read_vectors(paths, {.in_place = in_place});
      EXPECT_EQ(table.vectors.is_in_place(), in_place && middle != packed);
      EXPECT_TRUE(table.vectors == whole);
      EXPECT_TRUE(table.words.is_numerals());
    }
  }
}

TEST_F(MappedVectors, ShardsHoldNoDescriptors) {
  std::vector<std::string> rows(kRows);
  for (std::size_t row = 0; row < kRows; ++row) rows[row] = matrix(row, row + 1);
  const auto open_files = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
  const auto before = open_files();
  const Vectors vectors = read_vectors(shards(rows), {.in_place = true}).vectors;
  EXPECT_EQ(open_files(), before);
  EXPECT_TRUE(vectors.is_in_place() && vectors == whole);
}

TEST_F(MappedVectors, ShardsNameTheirRowsTogether) {
  const auto words = [&](const std::vector<std::string>& contents, const fs::path& names = {}) {
    return read_vectors(shards(contents), {.words = names}).words;
  };
  EXPECT_EQ(words({"a 1.5 2\nb 3 4.5\n", "0 2\n", "c 5.5 6\n"}), word_list({"a", "b", "c"}));
  const std::string indexed = ",x,y\n0,1.5,2\n1,3,4.5\n";
  EXPECT_EQ(words({indexed, indexed}), word_list({"0", "1", "2", "3"}));
  EXPECT_THAT(error_of([&] { words({indexed, ",\"y\",\"x\"\n0,2,1.5\n1,4.5,3\n"}); }),
              mentions("shard1: it has the column \"y\" where", "shard0 has \"x\""));
  const fs::path names = folder.write("names", "x\ny\nz\n");
  EXPECT_EQ(words({matrix(0, 1), matrix(1, 3)}, names), word_list({"x", "y", "z"}));
  EXPECT_THAT(error_of([&] { words({matrix(0, 1), matrix(1, 2)}, names); }),
              mentions("2 shards", "2 rows", "3 words"));
  EXPECT_THAT(error_of([&] { words({"a 1.5 2\n", "3.5 4.5\n"}); }),
              mentions("shard0: it names its rows", "shard1 does not"));
}

TEST_F(MappedVectors, AFaultyShardIsNamedWithItsOwnRow) {
  const auto refusal = [&](const std::vector<fs::path>& paths) {
    return error_of([&] { read_vectors(paths, {.in_place = true}); });
  };
  const std::string narrow = npy_header_bytes("<f4", {1, 1}) + "abcd";
  values[12 * kWidth] = INFINITY;
  for (const std::string& first : {matrix(0, 10), compress(matrix(0, 10), Compression::kGzip)}) {
    EXPECT_THAT(refusal(shards({first, matrix(10, 20)})), mentions("shard1: row 2 ", "NaN"));
    EXPECT_THAT(refusal(shards({first, narrow})), mentions("shard1: row 0 ", "shard0 have 12"));
  }
  EXPECT_THAT(refusal(shards({matrix(0, 0), ""})), mentions("no rows"));
  EXPECT_THAT(refusal({saved("a.npy", matrix(0, 1)), saved("b.npy", "")}),
              mentions("b.npy: it is empty"));
}

TEST_F(MappedVectors, AFileThatChangesAtAnyStepOfAnyJobIsAnError) {
  using Job = std::function<void(const commands::Inputs&, const Execution&)>;
  const auto grouping = [](Method method) -> Job {
    return [method](auto& inputs, auto& how) {
      commands::group(inputs, {.options = {.method = method, .groups = 20}}, how);
    };
  };
  std::string groups;
  for (std::size_t row = 0; row < kRows; ++row) groups += fmt::format("{}\t{}\n", row, row % 7);
  const std::vector<Job> jobs = {
      [](auto& inputs, auto& how) { commands::order(inputs, {.coverage = true}, how); },
      [](auto& inputs, auto& how) {
        commands::order(inputs, {.options = {.limit = 50, .metric = Metric::kEuclidean}}, how);
      },
      [](auto& inputs, auto& how) {
        commands::medoids(inputs, {.options = {.k = 20, .assign = true}}, how);
      },
      grouping(Method::kDistance),
      grouping(Method::kDiverse),
      grouping(Method::kEntropy),
      [&](commands::Inputs inputs, auto& how) {
        inputs.grouping = folder.write("groups", groups);
        commands::eval(inputs, {}, how);
      }};
  const std::string bytes = matrix(0, kRows);
  for (float& value : values) value = -value;  // of the same lengths, so that no sum overflows
  commands::Inputs inputs;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    // The steps from the first that reads the matrix, ever further apart.
    for (std::size_t step = 0, steps = 1; step < steps; step += 1 + step / 2) {
      for (const bool cut : {true, false}) {
        inputs.vectors = saved("rows.npy", bytes);
        steps = 0;
        const auto change = [&](const Progress& progress) {
          const bool is_over = progress.stage == "measuring" && progress.done == 2;  // for eval
          if (is_over || (steps == 0 && progress.stage != "normalising")) return true;
          if (steps++ == step)
            cut ? fs::resize_file(inputs.vectors, 5000) : write_into(inputs.vectors, matrix(0, 99));
          return true;
        };
        const std::string message =
            error_of<FileError>([&] { jobs[job](inputs, {.threads = 2, .on_progress = change}); });
        if (steps <= step) break;
        EXPECT_THAT(message, mentions("rows.npy: ", cut ? "was cut short" : "was written to"))
            << "job " << job << ", step " << step;
        steps = SIZE_MAX;
      }
    }
  }
}

// Rows that wait have only a bound from their codes, which the changed rows do not keep.
TEST(RowsThatChange, LeaveNoRowOfACoresetWithoutAPick) {
  constexpr std::size_t kRows = 3000;
  constexpr std::size_t kWidth = 16;
  int refusals = 0;
  for (std::size_t step = 1, steps = 2; step < steps; step *= 2) {
    Random random(0);
    std::vector<float> values(kRows * kWidth);
    for (float& value : values) value = static_cast<float>(random.below(200)) - 100;
    const Vectors vectors = Vectors::in_place(
        {.data = values.data(), .rows = kRows, .columns = kWidth, .row_stride = kWidth});
    steps = 0;
    const auto change = [&](const Progress& /*progress*/) {
      if (steps++ == step) std::ranges::fill(values, 0);
      return true;
    };
    try {
      const Execution how = {.device = Device::kCpu, .threads = 1, .on_progress = change};
      EXPECT_LT(std::ranges::max(coreset(vectors, {.limit = 1000}, how).nearest), kRows);
    } catch (const InputError& error) {
      EXPECT_THAT(error.what(), mentions("the vectors changed"));
      ++refusals;
      steps = SIZE_MAX;
    }
  }
  EXPECT_GT(refusals, 0);
}

TEST_F(MappedVectors, ARunOnAChangedFileStopsSoon) {
  const fs::path path = saved("rows.npy", matrix(0, kRows));
  int steps = 0;
  const auto cut = [&](const Progress& /*progress*/) {
    fs::resize_file(path, 0);
    if (++steps == 1) std::this_thread::sleep_for(std::chrono::milliseconds(60));
    return true;
  };
  EXPECT_THROW(medoids(mapped(path), {.k = 20}, {.on_progress = cut}), FileError);
  EXPECT_EQ(steps, 1);
}

TEST_F(MappedVectors, AFileMayBeRenamedReplacedOrDeleted) {
  const fs::path path = saved("rows.npy", matrix(0, kRows));
  const Vectors replaced = mapped(path);
  fs::rename(saved("new.npy", matrix(0, kRows)), path);
  const Vectors renamed = mapped(path);
  fs::rename(path, folder / "moved.npy");
  saved("rows.npy", "something else");
  EXPECT_EQ(farthest_first(replaced), farthest_first(whole));
  EXPECT_EQ(farthest_first(renamed), farthest_first(whole));
  write_into(folder / "moved.npy", "x");
  EXPECT_THROW(farthest_first(renamed), FileError);
}

TEST_F(MappedVectors, ADeletedFileThatIsCutShortIsAnError) {
  const fs::path path = saved("rows.npy", matrix(0, kRows));
  const Vectors vectors = mapped(path);
  const int file = open(path.c_str(), O_WRONLY);
  fs::remove(path);
  EXPECT_EQ(ftruncate(file, 0), 0);
  close(file);
  EXPECT_THROW(farthest_first(vectors), FileError);
}

TEST_F(MappedVectors, AWriteJustAfterTheLastIsSeen) {
  for (int attempt = 0; attempt < 5; ++attempt) {
    const fs::path path = folder.write(fmt::format("rows{}.npy", attempt), matrix(0, 2));
    const Vectors vectors = mapped(path);
    write_into(path, matrix(2, 4));
    EXPECT_THROW(vectors.check_unchanged(), FileError);
  }
}

struct sigaction displaced_by_test;

void handle_bus_errors(void (*handler)(int), unsigned flags = 0) {
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(flags);
  sigaction(SIGBUS, &action, &displaced_by_test);
}

TEST_F(MappedVectors, OtherBusErrorsGoWhereTheyDid) {
  GTEST_FLAG_SET(death_test_style, "fast");
  const fs::path path = saved("rows.npy", matrix(0, kRows));
  const auto fault_under = [&](void (*before)(int), void (*after)(int), unsigned flags = 0) {
    handle_bus_errors(before, flags);
    const Vectors vectors = mapped(path);
    if (after != nullptr) handle_bus_errors(after);
    vectors.check_unchanged();
    _exit(*past_the_end());
  };
  const auto leave = [](int) { _exit(7); };
  const auto step_aside = [](int) { sigaction(SIGBUS, &displaced_by_test, nullptr); };
  const auto nothing = [](int) {};
  EXPECT_EXIT(fault_under(SIG_DFL, nullptr), testing::KilledBySignal(SIGBUS), "");
  EXPECT_EXIT(fault_under(nothing, nullptr, SA_RESETHAND), testing::KilledBySignal(SIGBUS), "");
  EXPECT_EXIT(fault_under(leave, nullptr), testing::ExitedWithCode(7), "");
  EXPECT_EXIT(fault_under(SIG_DFL, leave), testing::ExitedWithCode(7), "");
  EXPECT_EXIT(fault_under(leave, step_aside), testing::ExitedWithCode(7), "");
}

TEST_F(MappedVectors, ALaterHandlerGetsEveryBusErrorButOurs) {
  GTEST_FLAG_SET(death_test_style, "fast");
  const auto run = [&] {
    static volatile std::sig_atomic_t seen = 0;
    const fs::path path = saved("rows.npy", matrix(0, kRows));
    const Vectors vectors = mapped(path);
    handle_bus_errors([](int) { seen = seen + 1; });
    const auto cut = [&](const Progress& /*progress*/) { return truncate(path.c_str(), 0) == 0; };
    error_of<FileError>([&] { medoids(vectors, {.k = 20}, {.threads = 1, .on_progress = cut}); });
    for (int sent = 0; sent < 3; ++sent) std::raise(SIGBUS);
    _exit(seen);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(3), "");
}

TEST_F(MappedVectors, AProcessMayForkWhileAThreadMapsFiles) {
  std::jthread other([](const std::stop_token& stop) {
    while (!stop.stop_requested()) const BusGuard guard(nullptr, 0);
  });
  for (int attempt = 0; attempt < 8; ++attempt) {
    const pid_t child = fork();
    if (child == 0) {
      alarm(20);
      BusGuard::count();
      std::raise(SIGKILL);  // as a sanitizer would look for the other thread at exit
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    ASSERT_EQ(WTERMSIG(status), SIGKILL);
  }
}

}  // namespace
}  // namespace divgroup::test
