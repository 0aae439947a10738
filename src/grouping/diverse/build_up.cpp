#include "grouping/diverse/build_up.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "grouping/diverse/clusters.hpp"

namespace divgroup {
namespace {

/// Each tier's mean stands in for its words. Few groups make nearly as many tiers as words, so only
/// some are held at a time.
class StandIns {
 public:
  StandIns(const Clusters& clusters, GroupSums& sums, Workers& workers)
      : clusters_(clusters),
        sums_(sums),
        workers_(workers),
        most_(std::max(sums.view().groups, sums.view().word_count / kWordsPerStandIn)),
        rows_(clusters.starts.size() - 1, kNoWord) {}

  /// Of a tier that is held.
  [[nodiscard]] std::uint32_t row_of(std::uint32_t tier) const { return rows_[tier]; }

  /// The squared length of each tier's mean.
  std::vector<std::int64_t> tightness() {
    std::vector<std::int64_t> squares(rows_.size());
    for (std::size_t first = 0; first < rows_.size(); first += most_) {
      std::vector<std::uint32_t> tiers(std::min(most_, rows_.size() - first));
      std::iota(tiers.begin(), tiers.end(), first);
      hold(std::move(tiers));
      for (const std::uint32_t tier : held_) {
        for (const std::int64_t value :
             std::span(sums_.view().row(rows_[tier]), sums_.view().stride))
          squares[tier] += value * value;
      }
    }
    return squares;
  }

  /// If it lacks one of this wave's, it takes those of as many waves from there as fit.
  void hold_wave(const WavePlan& plan, std::size_t wave) {
    const auto is_held = [&](const WavePlan::Layer& layer) { return rows_[layer.tier] != kNoWord; };
    if (std::ranges::all_of(plan.wave(wave), is_held)) return;
    std::vector<std::uint32_t> tiers;
    for (; wave < plan.waves() && tiers.size() + plan.wave(wave).size() <= most_; ++wave) {
      for (const WavePlan::Layer& layer : plan.wave(wave)) {
        if (layer.first == 0) tiers.push_back(layer.tier);
      }
    }
    hold(std::move(tiers));
  }

 private:
  static constexpr std::size_t kWordsPerStandIn = 16;

  void hold(std::vector<std::uint32_t> tiers) {
    for (const std::uint32_t tier : held_) rows_[tier] = kNoWord;
    held_ = std::move(tiers);
    auto row = static_cast<std::uint32_t>(sums_.view().word_count);
    for (const std::uint32_t tier : held_) rows_[tier] = row++;
    sums_.set_stand_ins({});  // frees the last ones first
    sums_.set_stand_ins(clusters_.means_of(held_, sums_.view(), workers_));
  }

  const Clusters& clusters_;
  GroupSums& sums_;
  Workers& workers_;
  std::size_t most_;  // A wave has no more layers than there are groups, so it fits.
  std::vector<std::uint32_t> held_;
  std::vector<std::uint32_t> rows_;  // for each tier
};

std::vector<std::uint32_t> large_and_tight_last(const Slots& slots,
                                                std::span<const std::int64_t> tightness) {
  std::vector<std::uint32_t> order(slots.tiers.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t tier) {
    return std::pair(std::bit_width(slots.tiers[tier].size), tightness[tier]);
  });
  return order;
}

}  // namespace

void build_up(Slots& slots, GroupSums& sums, VacancyFiller& filler, Workers& workers,
              std::size_t largest_layer, Random& random) {
  const SumsView& view = sums.view();
  const Clusters clusters(slots, view, random, workers);
  StandIns stand_ins(clusters, sums, workers);
  const WavePlan schedule(slots, large_and_tight_last(slots, stand_ins.tightness()), view.groups,
                          largest_layer);
  workers.pulse();

  std::vector<Replacement> changes;
  for (std::size_t wave = 0; wave < schedule.waves(); ++wave) {
    workers.pulse();
    stand_ins.hold_wave(schedule, wave);
    changes.clear();
    for (const WavePlan::Layer& layer : schedule.wave(wave)) {
      const Tier& tier = slots.tiers[layer.tier];
      for (const Stack& stack : slots.stacks_of(tier).subspan(layer.first, layer.size)) {
        changes.push_back({stack.group, slots.words[stack.first_slot + tier.depth],
                           stand_ins.row_of(layer.tier)});
      }
    }
    sums.replace(changes);
  }

  // Each layer takes vacancies and words from all over its tier.
  const auto describe = [&](const WavePlan::Layer& layer, std::span<LayerEntry> entries,
                            std::span<std::uint32_t> slot_of) {
    const Tier& tier = slots.tiers[layer.tier];
    const std::uint32_t* words = &clusters.words[clusters.starts[layer.tier]];
    Scatter scatter(tier.size, layer.tier, layer.first);
    for (std::size_t place = 0; place < entries.size(); ++place) {
      const std::size_t at = scatter.next();
      const Stack& stack = slots.stacks_of(tier)[at];
      entries[place] = {stack.group, stand_ins.row_of(layer.tier), words[at], 0};
      slot_of[place] = stack.first_slot + tier.depth;
    }
  };
  for (std::size_t wave = 0; wave < schedule.waves(); ++wave) {
    stand_ins.hold_wave(schedule, wave);
    filler.fill(schedule.wave(wave), describe);
    const std::span<const LayerEntry> entries = filler.entries();
    changes.resize(entries.size());
    workers.run(entries.size(), 4096, [&](std::size_t at, std::size_t end) {
      for (; at < end; ++at) {
        changes[at] = {entries[at].group, entries[at].leaving, entries[filler.chosen()[at]].word};
        slots.words[filler.slots()[at]] = changes[at].coming;
      }
    });
    sums.replace(changes);
  }
}

}  // namespace divgroup
