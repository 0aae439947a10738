#include "grouping/diverse/layers.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "support/rounding.hpp"
#include "support/scramble.hpp"

namespace divgroup {

Slots::Slots(std::span<const std::span<std::uint32_t>> bands,
             std::span<const std::uint32_t> group_of, std::size_t groups) {
  std::vector<std::uint32_t> cursors(groups);  // first a group's words, then its next slot
  std::vector<Stack> found;
  for (const std::span<const std::uint32_t> band : bands) {
    found.clear();
    for (const std::uint32_t word : band) {
      if (cursors[group_of[word]]++ == 0) found.push_back({0, 0, group_of[word]});
    }
    if (found.size() > 1) {
      for (Stack& stack : found) stack.size = cursors[stack.group];
      std::ranges::stable_sort(found, std::greater<>(), &Stack::size);
      auto next = static_cast<std::uint32_t>(words.size());
      for (Stack& stack : found) {
        cursors[stack.group] = stack.first_slot = next;
        next += stack.size;
      }
      words.resize(next);
      for (const std::uint32_t word : band) words[cursors[group_of[word]]++] = word;
      auto tall = static_cast<std::uint32_t>(found.size());
      for (std::uint32_t depth = 0; depth < found.front().size; ++depth) {
        while (found[tall - 1].size <= depth) --tall;
        tiers.push_back({static_cast<std::uint32_t>(stacks.size()), tall, depth});
      }
      stacks.insert(stacks.end(), found.begin(), found.end());
    }
    for (const Stack& stack : found) cursors[stack.group] = 0;
  }
}

Scatter::Scatter(std::size_t size, std::uint64_t seed, std::size_t skipped)
    : size_(size), step_(scramble(seed) % size) {
  while (std::gcd(step_, size) != 1) ++step_;
  at_ = (scramble(~seed) % size + skipped * step_) % size;
}

WavePlan::WavePlan(const Slots& slots, std::span<const std::uint32_t> order, std::size_t groups,
                   std::size_t largest_layer)
    : starts_(2) {
  const auto parts_of = [&](std::uint32_t tier) {
    return divide_up(std::size_t{slots.tiers[tier].size}, largest_layer);
  };
  std::vector<std::uint32_t> free_from(groups);
  std::vector<std::uint32_t> wave_of(slots.tiers.size());
  for (const std::uint32_t tier : order) {
    const std::span<const Stack> stacks = slots.stacks_of(slots.tiers[tier]);
    std::uint32_t wave = 0;
    for (const Stack& stack : stacks) wave = std::max(wave, free_from[stack.group]);
    for (const Stack& stack : stacks) free_from[stack.group] = wave + 1;
    wave_of[tier] = wave;
    starts_.resize(std::max<std::size_t>(starts_.size(), wave + 3));
    starts_[wave + 2] += parts_of(tier);
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  layers_.resize(starts_.back());
  for (const std::uint32_t tier : order) {
    const std::size_t parts = parts_of(tier);
    const auto edge = [&](std::size_t part) {
      return static_cast<std::uint32_t>(part * slots.tiers[tier].size / parts);
    };
    for (std::size_t part = 0; part < parts; ++part)
      layers_[starts_[wave_of[tier] + 1]++] = {tier, edge(part), edge(part + 1) - edge(part)};
  }
  starts_.pop_back();
}

}  // namespace divgroup
