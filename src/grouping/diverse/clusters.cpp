#include "grouping/diverse/clusters.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <mutex>
#include <numeric>
#include <utility>

#include "backend/sum_rows.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kSampleWords = 512;
constexpr int kPowerSteps = 6;
constexpr std::size_t kWordsPerTask = 1024;

/// Some tiers of one band, whose words are not yet parted among them.
struct TierRange {
  std::size_t first, end;
};

/// Halves every range of tiers again and again, and cuts its words across the direction in which
/// they spread most.
class Bisector {
 public:
  Bisector(Clusters& clusters, const SumsView& view, Workers& workers)
      : words_(clusters.words),
        starts_(clusters.starts),
        view_(view),
        workers_(workers),
        loops_(workers.kernels.diverse),
        rows_(workers.team.size(), {workers.kernels, view}),
        along_(words_.size()) {}

  void run(std::vector<TierRange> ranges) {
    std::vector<TierRange> small;
    while (true) {
      std::erase_if(ranges, [](TierRange range) { return range.end - range.first < 2; });
      const auto rest = std::ranges::stable_partition(
          ranges, [&](TierRange range) { return words_of(range).size() > kSampleWords; });
      small.insert(small.end(), rest.begin(), rest.end());
      ranges.erase(rest.begin(), rest.end());
      if (ranges.empty()) break;
      ranges = halve(ranges);
    }
    for_each(small.size(), [&](std::size_t at, cpu::SumRows& rows) { finish(small[at], rows); });
  }

 private:
  using Rows = std::span<const std::int32_t* const>;

  [[nodiscard]] std::span<std::uint32_t> words_of(TierRange range) const {
    return words_.subspan(starts_[range.first], starts_[range.end] - starts_[range.first]);
  }

  template <class Work>
  void for_each(std::size_t ranges, const Work& work) {
    workers_.run_on_threads(ranges, 1 + ranges / 1024,
                            [&](std::size_t at, std::size_t end, unsigned thread) {
                              for (; at < end; ++at) work(at, rows_[thread]);
                            });
  }

  std::vector<TierRange> halve(std::span<const TierRange> ranges) {
    LargeVector<float> axes(ranges.size() * view_.stride);
    for_each(ranges.size(), [&](std::size_t at, cpu::SumRows& rows) {
      find_axis(rows.sample(words_of(ranges[at]), kSampleWords), &axes[at * view_.stride]);
    });
    project(ranges, axes);
    std::vector<TierRange> halves(2 * ranges.size());
    for_each(ranges.size(), [&](std::size_t at, cpu::SumRows& /*rows*/) {
      std::ranges::copy(cut(ranges[at]), &halves[2 * at]);
    });
    return halves;
  }

  /// Takes a range that is its own sample through all its halvings, so that its rows are read once.
  /// Meanwhile their places in the sample stand for the words.
  void finish(TierRange whole, cpu::SumRows& reader) {
    const std::span<std::uint32_t> words = words_of(whole);
    const Rows sample = reader.sample(words, kSampleWords);
    const std::vector<std::uint32_t> before(words.begin(), words.end());
    std::iota(words.begin(), words.end(), 0);
    std::vector<float> axis(view_.stride);
    std::vector<const std::int32_t*> rows;
    for (std::vector<TierRange> left = {whole}; !left.empty();) {
      const TierRange range = left.back();
      left.pop_back();
      if (range.end - range.first < 2) continue;
      rows.clear();
      for (const std::uint32_t place : words_of(range)) rows.push_back(sample[place]);
      find_axis(rows, axis.data());
      for (std::size_t i = 0; i < rows.size(); ++i)
        along_[starts_[range.first] + i] = loops_.along(rows[i], axis.data(), view_.stride);
      for (const TierRange half : cut(range)) left.push_back(half);
    }
    for (std::uint32_t& word : words) word = before[word];
  }

  /// By power iteration on a sample.
  void find_axis(Rows rows, float* axis) const {
    const std::size_t samples = rows.size();
    const std::span values(axis, view_.stride);
    std::ranges::fill(values, 0);
    loops_.add_times(rows.front(), 0x1p-30F, view_.stride, axis);
    float along[kSampleWords];
    for (int step = 0; step < kPowerSteps; ++step) {
      double mean = 0;
      for (std::size_t i = 0; i < samples; ++i)
        mean += along[i] = loops_.along(rows[i], axis, view_.stride);
      mean /= static_cast<double>(samples);
      std::ranges::fill(values, 0);
      for (std::size_t i = 0; i < samples; ++i)
        loops_.add_times(rows[i], static_cast<float>(along[i] - mean), view_.stride, axis);
      float largest = 1;
      for (const float value : values) largest = std::max(largest, std::abs(value));
      for (float& value : values) value /= largest;
    }
  }

  void project(std::span<const TierRange> ranges, std::span<const float> axes) {
    workers_.run(words_.size(), kWordsPerTask, [&](std::size_t begin, std::size_t end) {
      cpu::SumRows rows(workers_.kernels, view_);
      auto range = std::ranges::partition_point(
          ranges, [&](TierRange some) { return starts_[some.end] <= begin; });
      for (; range != ranges.end() && starts_[range->first] < end; ++range) {
        const float* axis = &axes[(range - ranges.begin()) * view_.stride];
        const std::size_t last = std::min(end, starts_[range->end]);
        for (std::size_t at = std::max(begin, starts_[range->first]); at < last; ++at) {
          view_.prefetch(words_[std::min(at + kRowsAhead, end - 1)]);
          along_[at] = loops_.along(rows.read(words_[at]), axis, view_.stride);
        }
      }
    });
  }

  /// Gives the first half of the tiers the lowest words. Ties and both parts keep their order.
  [[nodiscard]] std::array<TierRange, 2> cut(TierRange range) const {
    const std::size_t middle = (range.first + range.end) / 2;
    const std::size_t count = starts_[middle] - starts_[range.first];
    const std::span<std::uint32_t> words = words_of(range);
    const std::span<const float> along(&along_[starts_[range.first]], words.size());
    std::vector<float> ranked(along.begin(), along.end());
    std::ranges::nth_element(ranked, ranked.begin() + static_cast<std::ptrdiff_t>(count));
    const float edge = ranked[count];
    std::size_t ties = count - std::ranges::count_if(along, [&](float at) { return at < edge; });
    const std::vector<std::uint32_t> before(words.begin(), words.end());
    std::size_t next[] = {count, 0};
    for (std::size_t at = 0; at < words.size(); ++at) {
      const bool takes_tie = along[at] == edge && ties > 0;
      ties -= takes_tie ? 1 : 0;
      words[next[along[at] < edge || takes_tie ? 1 : 0]++] = before[at];
    }
    return {{{range.first, middle}, {middle, range.end}}};
  }

  std::span<std::uint32_t> words_;
  std::span<const std::size_t> starts_;
  const SumsView& view_;
  Workers& workers_;
  const cpu::DiverseKernels& loops_;
  std::vector<cpu::SumRows> rows_;  // for each thread
  std::vector<float> along_;
};

/// The mean of each tier, whose words begin at its place in `starts`.
LargeVector<std::int32_t> tier_means(std::span<const std::uint32_t> members,
                                     std::span<const std::size_t> starts, const SumsView& view,
                                     Workers& workers) {
  LargeVector<std::int32_t> means((starts.size() - 1) * view.stride);
  struct Part {
    std::size_t words = 0;
    std::vector<std::int64_t> sum;
  };
  std::map<std::size_t, Part> unfinished;  // the tiers that several tasks share
  std::mutex adding;
  // Adds the other tasks' parts, and returns whether the sum is then the whole tier's.
  const auto complete = [&](std::size_t tier, std::size_t words, std::vector<std::int64_t>& sum) {
    const std::lock_guard lock(adding);
    Part& part = unfinished[tier];
    std::ranges::transform(part.sum, sum, sum.begin(), std::plus<>());
    part = {part.words + words, sum};
    return part.words == starts[tier + 1] - starts[tier];
  };
  workers.run(members.size(), kWordsPerTask, [&](std::size_t at, std::size_t end) {
    cpu::SumRows rows(workers.kernels, view);
    std::vector<std::int64_t> sum;
    for (std::size_t tier = std::ranges::upper_bound(starts, at) - starts.begin() - 1; at < end;
         ++tier) {
      const std::size_t size = starts[tier + 1] - starts[tier];
      const std::size_t first = at;
      sum.assign(view.stride, 0);
      for (; at < std::min(end, starts[tier + 1]); ++at) {
        view.prefetch(members[std::min(at + kRowsAhead, end - 1)]);
        workers.kernels.diverse.add(rows.read(members[at]), view.stride, sum.data());
      }
      if (at - first < size && !complete(tier, at - first, sum)) continue;
      const double share = 1 / static_cast<double>(size);
      std::ranges::transform(sum, &means[tier * view.stride], [&](std::int64_t value) {
        return static_cast<std::int32_t>(static_cast<double>(value) * share);
      });
    }
  });
  return means;
}

}  // namespace

Clusters::Clusters(const Slots& slots, const SumsView& view, Random& random, Workers& workers)
    : words(slots.words), starts(1) {
  std::vector<TierRange> bands;
  for (std::size_t tier = 0; tier < slots.tiers.size(); ++tier) {
    starts.push_back(starts.back() + slots.tiers[tier].size);
    if (slots.tiers[tier].depth == 0) bands.push_back({tier, tier});
    ++bands.back().end;
  }
  for (const auto [first, end] : bands) {
    std::span band = std::span(words).subspan(starts[first], starts[end] - starts[first]);
    random.shuffle(band);
  }
  Bisector(*this, view, workers).run(std::move(bands));
}

LargeVector<std::int32_t> Clusters::means_of(std::span<const std::uint32_t> tiers,
                                             const SumsView& view, Workers& workers) const {
  std::vector<std::uint32_t> members;
  std::vector<std::size_t> firsts(1);
  for (const std::uint32_t tier : tiers) {
    members.insert(members.end(), words.data() + starts[tier], words.data() + starts[tier + 1]);
    firsts.push_back(members.size());
  }
  return tier_means(members, firsts, view, workers);
}

}  // namespace divgroup
