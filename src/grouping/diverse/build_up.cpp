#include "grouping/diverse/build_up.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "grouping/diverse/clusters.hpp"

namespace divgroup {
namespace {

std::vector<std::uint32_t> large_and_tight_last(const Slots& slots, const Clusters& clusters,
                                                std::size_t stride) {
  std::vector<std::int64_t> tightness(slots.tiers.size());  // the squared length of the mean
  for (std::size_t tier = 0; tier < tightness.size(); ++tier) {
    for (const std::int64_t value : std::span(clusters.means).subspan(tier * stride, stride))
      tightness[tier] += value * value;
  }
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
  Clusters clusters(slots, view, random, workers);
  const WavePlan schedule(slots, large_and_tight_last(slots, clusters, view.stride), view.groups,
                          largest_layer);
  workers.pulse();
  sums.set_stand_ins(std::move(clusters.means));
  const auto stand_in = [&](std::uint32_t tier) {
    return static_cast<std::uint32_t>(view.word_count + tier);
  };

  std::vector<Replacement> changes;
  for (std::size_t wave = 0; wave < schedule.waves(); ++wave) {
    workers.pulse();
    changes.clear();
    for (const WavePlan::Layer& layer : schedule.wave(wave)) {
      const Tier& tier = slots.tiers[layer.tier];
      for (const Stack& stack : slots.stacks_of(tier).subspan(layer.first, layer.size)) {
        changes.push_back(
            {stack.group, slots.words[stack.first_slot + tier.depth], stand_in(layer.tier)});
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
      entries[place] = {stack.group, stand_in(layer.tier), words[at], 0};
      slot_of[place] = stack.first_slot + tier.depth;
    }
  };
  for (std::size_t wave = 0; wave < schedule.waves(); ++wave) {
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
