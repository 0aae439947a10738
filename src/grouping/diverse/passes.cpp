#include "grouping/diverse/passes.hpp"

#include <algorithm>
#include <utility>

#include "data/total_count.hpp"
#include "grouping/diverse/bands.hpp"
#include "grouping/diverse/build_up.hpp"
#include "grouping/entropy/measure.hpp"
#include "support/progress.hpp"
#include "support/scramble.hpp"
#include "support/sort_by_count.hpp"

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
        options_(options),
        execution_(execution),
        total_(total_count(counts)),
        sizes_(counts.size(), options.groups),
        workers_{ThreadTeam(is_plain() ? 1 : execution.threads),
                 is_plain() ? cpu::kPortableKernels : cpu::chosen_kernels(), [this] { pulse(); }},
        sums_(vectors, group_of, options.groups, workers_),
        filler_(sums_, backends, workers_),
        words_(indices_by_falling_count(counts)) {
    assignment_.loads = loads_of(counts, group_of, options.groups);
    assignment_.group_of = std::move(group_of);
    std::erase_if(words_, [&](std::uint32_t word) {
      return vectors.is_missing(word) || (!fixed.empty() && fixed[word] != kNoGroup);
    });
  }

  /// The free trades come first, so that a slack can only add to what they reach.
  Diversified run() {
    if (options_.effort > 0) run_passes(0);
    if (options_.effort > 0 && options_.entropy_slack > 0) run_passes(options_.entropy_slack);
    return {std::move(assignment_.group_of), sums_.mean_distance()};
  }

 private:
  [[nodiscard]] bool is_plain() const { return execution_.device == Device::kReference; }

  void pulse() {
    if (passes_done_ == 0 && workers_.vacancies_filled == 0)
      return report_progress(execution_, "clustering", early_pulses_++, 0);
    const std::uint64_t passes =
        std::uint64_t{options_.effort} * (options_.entropy_slack > 0 ? 2 : 1);
    report_progress(execution_, "diversifying",
                    passes_done_ * counts_.size() + workers_.vacancies_filled,
                    passes * counts_.size());
  }

  void run_passes(double slack_bits) {
    pulse();
    Slots slots(cut_into_bands(words_, counts_, assignment_, total_, slack_bits),
                assignment_.group_of, options_.groups);
    rebuild(slots, slack_bits > 0);
    end_pass();
    std::vector<std::uint32_t> tiers;
    const auto has_pairs = [&](const Stack& stack) { return sums_.pair_weight(stack.group) > 0; };
    for (std::uint32_t tier = 0; tier < slots.tiers.size(); ++tier) {
      const std::span<const Stack> stacks = slots.stacks_of(slots.tiers[tier]);
      if (stacks.size() > 1 && std::ranges::any_of(stacks, has_pairs)) tiers.push_back(tier);
    }
    const auto trade_until = [&](std::uint64_t passes, std::size_t largest_layer) {
      if (passes_done_ >= passes) return;
      const WavePlan schedule(slots, tiers, options_.groups, largest_layer);
      for (; passes_done_ < passes; end_pass()) {
        for (std::size_t wave = 0; wave < schedule.waves(); ++wave) {
          deal(slots, schedule.wave(wave));
          trade(slots, slack_bits > 0);
        }
      }
    };
    // Small layers soon find no more, so passes beyond the default number take large ones.
    const std::uint64_t last = passes_done_ + options_.effort - 1;
    trade_until(std::min<std::uint64_t>(last, DiverseOptions{}.effort), sizes_.to_trade);
    trade_until(last, sizes_.to_build);
    place(slots, assignment_.group_of);
  }

  void end_pass() {
    ++passes_done_;
    workers_.vacancies_filled = 0;
  }

  void place(const Slots& slots, std::span<std::uint32_t> group_of) {
    workers_.run(slots.stacks.size(), 4096, [&](std::size_t begin, std::size_t end) {
      for (const Stack& stack : std::span(slots.stacks).subspan(begin, end - begin)) {
        for (const std::uint32_t word : std::span(&slots.words[stack.first_slot], stack.size))
          group_of[word] = stack.group;
      }
    });
  }

  /// Whether the slack covers a change that gains this many bits. If so, the change is booked.
  bool afford(double gain_bits) {
    if (bits_spent_ - gain_bits > options_.entropy_slack) return false;
    bits_spent_ -= gain_bits;
    return true;
  }

  bool afford_loads(const Slots& slots) {
    std::vector<std::uint32_t> group_of = assignment_.group_of;
    place(slots, group_of);
    std::vector<std::uint64_t> loads = loads_of(counts_, group_of, options_.groups);
    if (!afford(entropy_of_loads(loads, total_) - entropy_of_loads(assignment_.loads, total_)))
      return false;
    assignment_.loads = std::move(loads);
    return true;
  }

  void rebuild(Slots& slots, bool changes_loads) {
    const std::optional<double> before = sums_.mean_distance();
    std::vector<std::uint32_t> as_they_were = slots.words;
    build_up(slots, sums_, filler_, workers_, sizes_.to_build, random_);
    // A tie goes to the new grouping, since only that depends on the seed.
    if (before && sums_.mean_distance() >= before && (!changes_loads || afford_loads(slots)))
      return;
    slots.words = std::move(as_they_were);
    sums_.recount(assignment_.group_of);
  }

  /// Each slot draws one of the words at or below it, so that a pass shuffles every stack. The
  /// words then leave their groups, and are matched to the vacancies again.
  void deal(Slots& slots, std::span<const WavePlan::Layer> wave) {
    const std::uint64_t seed = scramble(scramble(options_.seed) + passes_done_);
    filler_.fill(wave, [&](const WavePlan::Layer& layer, std::span<LayerEntry> entries,
                           std::span<std::uint32_t> slot_of) {
      const Tier& tier = slots.tiers[layer.tier];
      Scatter scatter(tier.size, seed + layer.tier, layer.first);
      for (std::size_t place = 0; place < entries.size(); ++place) {
        const Stack& stack = slots.stacks_of(tier)[scatter.next()];
        const std::uint32_t slot = slot_of[place] = stack.first_slot + tier.depth;
        const std::uint64_t below = (scramble(seed ^ slot) >> 32) * (stack.size - tier.depth) >> 32;
        std::swap(slots.words[slot], slots.words[slot + below]);
        entries[place] = {stack.group, slots.words[slot], slots.words[slot], 0};
      }
    });
  }

  /// The matching is a permutation, and each of its cycles can be carried out alone. This decides,
  /// on the exact sums and loads.
  void trade(Slots& slots, bool changes_loads) {
    const std::span<const LayerEntry> entries = filler_.entries();
    const std::span<std::uint32_t> chosen = filler_.chosen();
    std::vector<Replacement> changes;
    std::vector<std::uint32_t> slot_of;
    std::vector<std::size_t> ends;
    for (std::uint32_t start = 0; start < entries.size(); ++start) {
      if (chosen[start] == start) continue;
      for (std::uint32_t at = start; chosen[at] != at; at = std::exchange(chosen[at], at)) {
        changes.push_back({entries[at].group, entries[at].word, entries[chosen[at]].word});
        slot_of.push_back(filler_.slots()[at]);
      }
      ends.push_back(changes.size());
    }
    const std::vector<double> gains = sums_.gains(changes);
    std::size_t kept = 0;
    std::size_t begin = 0;
    for (const std::size_t end : ends) {
      double gain = 0;
      for (std::size_t at = begin; at < end; ++at) gain += gains[at];
      if (gain >= kLeastGain && (!changes_loads || afford_cycle({&changes[begin], end - begin}))) {
        for (std::size_t at = begin; at < end; ++at) {
          slots.words[slot_of[at]] = changes[at].coming;
          changes[kept++] = changes[at];
        }
      }
      begin = end;
    }
    sums_.replace(std::span(changes).first(kept));
  }

  bool afford_cycle(std::span<const Replacement> cycle) {
    const auto load_after = [&](const Replacement& change) {
      return assignment_.loads[change.group] - counts_[change.leaving] + counts_[change.coming];
    };
    double gain = 0;
    for (const Replacement& change : cycle)
      gain += load_change_gain(assignment_.loads[change.group], load_after(change), total_);
    if (gain != 0 && !afford(gain_in_bits(gain, total_))) return false;
    for (const Replacement& change : cycle) assignment_.loads[change.group] = load_after(change);
    return true;
  }

  std::span<const std::uint64_t> counts_;
  const DiverseOptions& options_;
  const Execution& execution_;
  std::uint64_t total_;
  LayerSizes sizes_;
  std::uint64_t passes_done_ = 0;
  std::uint64_t early_pulses_ = 0;  // before the first word is placed
  Random random_{options_.seed};
  Workers workers_;
  GroupSums sums_;
  VacancyFiller filler_;
  Assignment assignment_;             // its groups are behind the slots' during the passes
  std::vector<std::uint32_t> words_;  // those that may trade, by falling count
  double bits_spent_ = 0;
};

}  // namespace

Diversified diversify(std::span<const std::uint64_t> counts, const Vectors& vectors,
                      std::vector<std::uint32_t> group_of, const DiverseOptions& options,
                      Backends backends, const Execution& execution,
                      std::span<const std::uint32_t> fixed) {
  return Passes(counts, vectors, std::move(group_of), options, backends, execution, fixed).run();
}

}  // namespace divgroup
