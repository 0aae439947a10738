#include "grouping/diverse/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "support/prefetch.hpp"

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
        along_(words_.size()) {}

  void run(std::vector<TierRange> ranges) {
    while (std::erase_if(ranges, [](TierRange range) { return range.end - range.first < 2; }),
           !ranges.empty()) {
      LargeVector<float> axes(ranges.size() * view_.stride);
      const auto for_ranges = [&](const auto& work) {
        workers_.run(ranges.size(), 1 + ranges.size() / 1024, [&](std::size_t at, std::size_t end) {
          for (; at < end; ++at) work(at);
        });
      };
      for_ranges(
          [&](std::size_t at) { find_axis(words_of(ranges[at]), &axes[at * view_.stride]); });
      project(ranges, axes);
      std::vector<TierRange> halves(2 * ranges.size());
      for_ranges([&](std::size_t at) {
        const auto [first, end] = ranges[at];
        const std::size_t middle = (first + end) / 2;
        cut(ranges[at], starts_[middle] - starts_[first]);
        halves[2 * at] = {first, middle};
        halves[2 * at + 1] = {middle, end};
      });
      ranges = std::move(halves);
    }
  }

 private:
  [[nodiscard]] std::span<std::uint32_t> words_of(TierRange range) const {
    return words_.subspan(starts_[range.first], starts_[range.end] - starts_[range.first]);
  }

  /// By power iteration on a sample.
  void find_axis(std::span<const std::uint32_t> words, float* axis) const {
    const std::size_t samples = std::min(words.size(), kSampleWords);
    const std::int32_t* rows[kSampleWords];
    for (std::size_t i = 0; i < samples; ++i)
      rows[i] = view_.row(words[i * words.size() / samples]);
    const std::span values(axis, view_.stride);
    std::ranges::fill(values, 0);
    workers_.loops.add_times(view_.row(words.front()), 0x1p-30F, view_.stride, axis);
    float along[kSampleWords];
    for (int step = 0; step < kPowerSteps; ++step) {
      double mean = 0;
      for (std::size_t i = 0; i < samples; ++i)
        mean += along[i] = workers_.loops.along(rows[i], axis, view_.stride);
      mean /= static_cast<double>(samples);
      std::ranges::fill(values, 0);
      for (std::size_t i = 0; i < samples; ++i)
        workers_.loops.add_times(rows[i], static_cast<float>(along[i] - mean), view_.stride, axis);
      float largest = 1;
      for (const float value : values) largest = std::max(largest, std::abs(value));
      for (float& value : values) value /= largest;
    }
  }

  void project(std::span<const TierRange> ranges, std::span<const float> axes) {
    workers_.run(words_.size(), kWordsPerTask, [&](std::size_t begin, std::size_t end) {
      auto range = std::ranges::partition_point(
          ranges, [&](TierRange some) { return starts_[some.end] <= begin; });
      for (; range != ranges.end() && starts_[range->first] < end; ++range) {
        const float* axis = &axes[(range - ranges.begin()) * view_.stride];
        const std::size_t last = std::min(end, starts_[range->end]);
        for (std::size_t at = std::max(begin, starts_[range->first]); at < last; ++at) {
          prefetch_row(view_.row(words_[std::min(at + kRowsAhead, end - 1)]), view_.stride);
          along_[at] = workers_.loops.along(view_.row(words_[at]), axis, view_.stride);
        }
      }
    });
  }

  /// Moves the `count` lowest words to the front. Ties and both parts keep their order.
  void cut(TierRange range, std::size_t count) const {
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
  }

  std::span<std::uint32_t> words_;
  std::span<const std::size_t> starts_;
  const SumsView& view_;
  Workers& workers_;
  std::vector<float> along_;
};

LargeVector<std::int32_t> means_of(const Clusters& clusters, const SumsView& view,
                                   Workers& workers) {
  const std::span<const std::size_t> starts = clusters.starts;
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
  workers.run(clusters.words.size(), kWordsPerTask, [&](std::size_t at, std::size_t end) {
    std::vector<std::int64_t> sum;
    for (std::size_t tier = std::ranges::upper_bound(starts, at) - starts.begin() - 1; at < end;
         ++tier) {
      const std::size_t size = starts[tier + 1] - starts[tier];
      const std::size_t first = at;
      sum.assign(view.stride, 0);
      for (; at < std::min(end, starts[tier + 1]); ++at) {
        prefetch_row(view.row(clusters.words[std::min(at + kRowsAhead, end - 1)]), view.stride);
        workers.loops.add(view.row(clusters.words[at]), view.stride, sum.data());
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
  means = means_of(*this, view, workers);
}

}  // namespace divgroup
