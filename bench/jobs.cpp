// Times the library's steps on every device, on generated data.
//
//   divgroup_bench [--benchmark_filter=REGEX] [CORPUS]
//
// A corpus replaces the generated one, and its counts replace the million generated counts.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <memory>

#include "bench/harness.hpp"
#include "divgroup/divgroup.hpp"
#include "support/random.hpp"

namespace divgroup::bench {
namespace {

constexpr std::size_t kMillion = 1'000'000;
constexpr std::size_t kPapersGroups = 63'992;

std::filesystem::path given_corpus;

/// In vocabulary order.
std::vector<std::uint64_t> word_counts(std::size_t words) {
  if (words == kMillion && !given_corpus.empty()) {
    const Vocabulary vocabulary = count_words({given_corpus});
    return {vocabulary.counts().begin(), vocabulary.counts().end()};
  }
  std::vector<std::uint64_t> counts(words);
  for (std::size_t rank = 0; rank < words; ++rank) counts[rank] = words / (rank + 1);  // Zipf's law
  return counts;
}

std::vector<std::uint64_t> shuffled_counts() {
  std::vector<std::uint64_t> counts = word_counts(kMillion);
  Random(1).shuffle(counts);
  return counts;
}

std::vector<std::uint32_t> random_grouping(std::span<const std::uint64_t> counts,
                                           std::size_t groups) {
  return group({counts}, {.method = Method::kRandom, .groups = groups}).group_of;
}

/// Ten million tokens whose frequencies fall as in a language. It goes when the last user does.
std::shared_ptr<const std::filesystem::path> generated_corpus() {
  const auto path =
      std::filesystem::temp_directory_path() / fmt::format("divgroup-bench-{}.txt", getpid());
  Random random(1);
  std::string text;
  for (std::size_t token = 1; token <= 10 * kMillion; ++token) {
    const auto rank = static_cast<std::uint64_t>(std::pow(4e6, random.uniform()));
    text += fmt::format("w{:o}{}", rank, token % 20 == 0 ? '\n' : ' ');
  }
  OutputFile file(path);
  file.write(text);
  file.commit();
  return {new std::filesystem::path(path), [](const std::filesystem::path* made) {
            std::filesystem::remove(*made);
            delete made;
          }};
}

void add_counting() {
  add_job("count", {Device::kCpu, Device::kReference}, []() -> Work {
    const auto corpus = given_corpus.empty()
                            ? generated_corpus()
                            : std::make_shared<const std::filesystem::path>(given_corpus);
    return [corpus](const Execution& execution) {
      const Vocabulary vocabulary = count_words({*corpus}, execution);
      std::uint64_t sum = 0;
      for (std::size_t word = 0; word < vocabulary.size(); word += 97) {
        sum = 31 * sum + vocabulary.counts()[word] +
              std::hash<std::string_view>()(vocabulary.words()[word]);
      }
      return sum + vocabulary.size();
    };
  });
}

void add_entropy(std::size_t words, std::size_t groups, const std::vector<Device>& devices) {
  const std::string size = fmt::format("{}x{}", words, groups);
  add_job("scan/" + size, devices, [=]() -> Work {
    const std::vector<std::uint64_t> counts = word_counts(words);
    return [=, start = random_grouping(counts, groups)](const Execution& execution) {
      const Operation best = *scan(counts, start, groups, execution).best_move_or_exchange;
      return std::bit_cast<std::uint64_t>(best.gain_bits) + best.word + best.group;
    };
  });
  for (const bool from_random : {false, true}) {
    add_job((from_random ? "entropy_from_random/" : "entropy/") + size, devices, [=]() -> Work {
      const std::vector<std::uint64_t> counts = word_counts(words);
      const auto start =
          from_random ? random_grouping(counts, groups) : std::vector<std::uint32_t>();
      return [=](const Execution& execution) {
        return checksum(
            group_by_entropy(counts, {.groups = groups, .initial = start}, execution).group_of);
      };
    });
  }
}

/// From counts: without a corpus, those of ids that follow one another by Zipf's law.
void add_context(std::size_t words, std::size_t groups, const std::vector<Device>& devices) {
  add_job(fmt::format("context/{}x{}", words, groups), devices, [=]() -> Work {
    std::vector<Vocabulary> sources;
    if (words == kMillion && !given_corpus.empty()) {
      sources.push_back(count_neighbours({given_corpus}));
    } else {
      Random random(1);
      TokenIdCounter counter(/*neighbours=*/true);
      std::vector<std::uint32_t> line(20);
      for (std::size_t lines = words / 2; lines > 0; --lines) {
        for (std::uint32_t& id : line)
          id = static_cast<std::uint32_t>(std::pow(words, random.uniform())) - 1;
        counter.add(line);
      }
      sources.push_back(counter.vocabulary());
    }
    return [=, counted =
                   tabulate(std::move(sources), {.neighbours = true})](const Execution& execution) {
      const GroupInput input = {.counts = counted.vocabulary.counts(), .table = &*counted.table};
      return checksum(
          group(input, {.method = Method::kContext, .groups = groups}, execution).group_of);
    };
  });
}

/// A yardstick that runs anywhere: grouping counts in no order, against merely sorting them.
void add_sorting_yardstick() {
  add_job("shuffled_counts/entropy", {Device::kCpu}, []() -> Work {
    return [counts = shuffled_counts()](const Execution& execution) {
      return group_by_entropy(counts, {.groups = kPapersGroups}, execution).group_of.back();
    };
  });
  benchmark::RegisterBenchmark("shuffled_counts/std::sort",
                               [](benchmark::State& state) {
                                 const std::vector<std::uint64_t> shuffled = shuffled_counts();
                                 std::vector<std::uint64_t> counts;
                                 for ([[maybe_unused]] auto iteration : state) {
                                   state.PauseTiming();
                                   counts = shuffled;
                                   state.ResumeTiming();
                                   std::ranges::sort(counts);
                                 }
                               })
      ->UseRealTime()
      ->Unit(benchmark::kMillisecond);
}

Vectors random_vectors(std::size_t rows, std::size_t dimensions) {
  Random random(1);
  std::vector<float> values(rows * dimensions);
  for (float& value : values) value = static_cast<float>(random.uniform() - random.uniform());
  return {values, dimensions};
}

void add_order(std::size_t rows, std::size_t dimensions, std::size_t picks,
               const std::vector<Device>& devices) {
  const std::string part = picks < rows ? fmt::format("_first_{}", picks) : "";
  add_job(fmt::format("order{}/{}x{}", part, rows, dimensions), devices, [=]() -> Work {
    return [=, vectors = random_vectors(rows, dimensions)](const Execution& execution) {
      return checksum(farthest_first(vectors, {.limit = picks}, execution));
    };
  });
}

void add_diverse(std::size_t words, std::size_t groups, const std::vector<Device>& devices) {
  add_job(fmt::format("diverse/{}x{}x100", words, groups), devices, [=]() -> Work {
    return [=, counts = word_counts(words),
            vectors = random_vectors(words, 100)](const Execution& execution) {
      return checksum(group_by_diversity(counts, vectors, {.groups = groups}, execution).group_of);
    };
  });
}

}  // namespace
}  // namespace divgroup::bench

int main(int argc, char** argv) {
  using namespace divgroup;
  using namespace divgroup::bench;
  benchmark::Initialize(&argc, argv);
  if (argc > 2 || (argc == 2 && !std::filesystem::exists(argv[1]))) {
    benchmark::ReportUnrecognizedArguments(argc, argv);
    return 2;
  }
  if (argc == 2) given_corpus = argv[1];

  add_counting();
  add_entropy(10'000, 640, kAllDevices);
  add_entropy(kMillion, kPapersGroups, kFastDevices);
  add_context(10'000, 2'000, kAllDevices);
  add_context(kMillion, kPapersGroups, kFastDevices);
  add_sorting_yardstick();
  add_order(5'000, 100, 5'000, kAllDevices);
  add_order(50'000, 100, 50'000, kFastDevices);
  add_order(kMillion, 300, 10'000, kFastDevices);
  add_diverse(5'000, 250, kAllDevices);
  add_diverse(100'000, 8'000, kFastDevices);
  add_diverse(kMillion, kPapersGroups, kFastDevices);

  const Devices devices = list_devices();
  benchmark::AddCustomContext("instruction set", devices.instruction_set);
  benchmark::AddCustomContext("gpu", devices.gpus.empty() ? "none" : devices.gpus.front().name);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return any_mismatch() ? 1 : 0;
}
