#include "diverse/passes.hpp"

#include <algorithm>
#include <utility>

#include "diverse/bands.hpp"
#include "diverse/build_up.hpp"
#include "divgroup/evaluate.hpp"
#include "entropy/measure.hpp"
#include "support/progress.hpp"
#include "support/sort_by_count.hpp"
#include "vocabulary/total_count.hpp"

namespace divgroup {
namespace {

/// Less than this could be a rounding error.
constexpr double kLeastGain = 1e-12;

class Passes {
 public:
  Passes(std::span<const std::uint64_t> counts, const Vectors& vectors,
         std::vector<std::uint32_t> group_of, const DiverseOptions& options, Backends backends,
         const Execution& execution, std::span<const std::uint32_t> fixed)
      : counts_(counts),
        vectors_(vectors),
        options_(options),
        execution_(execution),
        total_(total_count(counts)),
        sums_(vectors, group_of, options.groups),
        words_(indices_by_falling_count(counts)),
        dealer_(options.groups, options.seed),
        filler_(vectors, backends, execution.device == Device::kReference ? 1 : execution.threads,
                [this](std::size_t words) { advance(words); }) {
    assignment_.loads = loads_of(counts, group_of, options.groups);
    assignment_.group_of = std::move(group_of);
    std::erase_if(words_, [&](std::uint32_t word) {
      return vectors.is_missing(word) || (!fixed.empty() && fixed[word] != kNoGroup);
    });
  }

  /// The free trades come first, so that a slack can only add to what they reach.
  std::vector<std::uint32_t> run() {
    run_passes(0);
    if (options_.entropy_slack > 0) run_passes(options_.entropy_slack);
    return std::move(assignment_.group_of);
  }

 private:
  void advance(std::size_t words) {
    const std::uint64_t passes =
        std::uint64_t{options_.effort} * (options_.entropy_slack > 0 ? 2 : 1);
    report_progress(execution_, "diversifying", words_done_, passes * words_.size());
    words_done_ += words;
  }

  void run_passes(double slack_bits) {
    const auto bands = cut_into_bands(words_, counts_, assignment_, total_, slack_bits);
    if (options_.effort > 0) rebuild(bands);
    for (unsigned pass = 1; pass < options_.effort; ++pass) {
      for (const std::span<const std::uint32_t> band : bands) {
        for (const Layer& layer : dealer_.deal(band, assignment_.group_of)) trade_within(layer);
      }
    }
  }

  /// Whether the slack covers a change that gains this many bits. If so, the change is booked.
  bool afford(double gain_bits) {
    if (bits_spent_ - gain_bits > options_.entropy_slack) return false;
    bits_spent_ -= gain_bits;
    return true;
  }

  void rebuild(std::span<const std::span<std::uint32_t>> bands) {
    Assignment built;
    built.group_of = build_up(bands, assignment_.group_of, vectors_, sums_, dealer_, filler_);
    built.loads = loads_of(counts_, built.group_of, options_.groups);
    if (mean_intra_distance(vectors_, built.group_of, options_.groups) >
            mean_intra_distance(vectors_, assignment_.group_of, options_.groups) &&
        afford(entropy_of_loads(built.loads, total_) -
               entropy_of_loads(assignment_.loads, total_))) {
      sums_ = GroupSums(vectors_, built.group_of, options_.groups);
      assignment_ = std::move(built);
    }
  }

  /// The words leave their groups and are matched to the vacancies again. That is a permutation,
  /// and each of its cycles can be carried out alone.
  void trade_within(const Layer& words) {
    const auto has_pairs = [&](std::uint32_t word) {
      return sums_.pair_weight(assignment_.group_of[word]) > 0;
    };
    if (std::ranges::none_of(words, has_pairs)) return advance(words.size());
    std::vector<std::uint32_t> chosen = filler_.fill(words, [&](std::size_t i, float* values) {
      const std::uint32_t group = assignment_.group_of[words[i]];
      const std::span<const std::int32_t> own = vectors_.direction(words[i]);
      const std::span<const std::int64_t> sum = sums_.sum(group);
      const auto weight = static_cast<float>(sums_.pair_weight(group) * 0x1p-30);
      for (std::size_t at = 0; at < own.size(); ++at)
        values[at] = static_cast<float>(own[at] - sum[at]) * weight;
    });
    std::vector<Replacement> cycle;
    for (std::uint32_t start = 0; start < words.size(); ++start) {
      cycle.clear();
      for (std::uint32_t at = start; chosen[at] != at; at = std::exchange(chosen[at], at)) {
        cycle.push_back({assignment_.group_of[words[at]], words[at], words[chosen[at]]});
      }
      if (!cycle.empty()) carry_out_if_it_gains(cycle);
    }
  }

  struct Replacement {
    std::uint32_t group;
    std::uint32_t leaving;
    std::uint32_t coming;
  };

  /// This decides, on the exact sums and loads.
  void carry_out_if_it_gains(std::span<const Replacement> cycle) {
    double distance_gain = 0;
    double entropy_gain = 0;
    for (const auto [group, leaving, coming] : cycle) {
      const std::uint64_t load = assignment_.loads[group];
      distance_gain += sums_.replacement_gain(group, leaving, coming);
      entropy_gain += load_change_gain(load, load - counts_[leaving] + counts_[coming], total_);
    }
    if (distance_gain < kLeastGain) return;
    if (entropy_gain != 0 && !afford(gain_in_bits(entropy_gain, total_))) return;
    for (const auto [group, leaving, coming] : cycle) {
      sums_.replace(group, leaving, coming);
      assignment_.put(coming, counts_[coming], group);
    }
  }

  std::span<const std::uint64_t> counts_;
  const Vectors& vectors_;
  const DiverseOptions& options_;
  const Execution& execution_;
  std::uint64_t total_;
  GroupSums sums_;
  Assignment assignment_;
  std::vector<std::uint32_t> words_;  // those that may trade, by falling count
  LayerDealer dealer_;
  VacancyFiller filler_;
  std::uint64_t words_done_ = 0;
  double bits_spent_ = 0;
};

}  // namespace

std::vector<std::uint32_t> diversify(std::span<const std::uint64_t> counts, const Vectors& vectors,
                                     std::vector<std::uint32_t> group_of,
                                     const DiverseOptions& options, Backends backends,
                                     const Execution& execution,
                                     std::span<const std::uint32_t> fixed) {
  return Passes(counts, vectors, std::move(group_of), options, backends, execution, fixed).run();
}

}  // namespace divgroup
