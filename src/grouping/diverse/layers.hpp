#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace divgroup {

/// The slots that one group has for the words of one band.
struct Stack {
  std::uint32_t first_slot;
  std::uint32_t size;
  std::uint32_t group;
};

/// The slots at one depth in a band's stacks. They are in different groups.
struct Tier {
  std::uint32_t first_stack;
  std::uint32_t size;
  std::uint32_t depth;
};

/// Where the words that may trade are. Trades move words, and leave the stacks and tiers as they
/// are. A band that lies within one group is left out.
struct Slots {
  Slots(std::span<const std::span<std::uint32_t>> bands, std::span<const std::uint32_t> group_of,
        std::size_t groups);

  [[nodiscard]] std::span<const Stack> stacks_of(const Tier& tier) const {
    return std::span(stacks).subspan(tier.first_stack, tier.size);
  }

  std::vector<std::uint32_t> words;  ///< In each slot, band after band.
  std::vector<Stack> stacks;         ///< A band's tallest come first.
  std::vector<Tier> tiers;           ///< Band after band, by depth.
};

/// The most words in a layer. Time per word grows with it, and the gain only with its logarithm.
/// That gain is greatest in small groups, and in the first pass.
struct LayerSizes {
  LayerSizes(std::size_t words, std::size_t groups)
      : to_build(std::clamp<std::size_t>(65'536 * groups / words, 2'560, 16'384)),
        to_trade(std::max<std::size_t>(to_build / 8, 1'024)) {}

  std::size_t to_build;
  std::size_t to_trade;
};

/// Visits all the places of a tier, in steps of a length that the seed chooses.
class Scatter {
 public:
  /// Begins after `skipped` steps.
  Scatter(std::size_t size, std::uint64_t seed, std::size_t skipped);

  std::size_t next() {
    at_ += step_;
    return at_ -= at_ >= size_ ? size_ : 0;
  }

 private:
  std::size_t size_;
  std::size_t step_;
  std::size_t at_ = 0;
};

/// Cuts tiers into layers, and gathers those that share no group into waves. Taking a wave's layers
/// at once then gives what taking them in the tiers' order would.
class WavePlan {
 public:
  struct Layer {
    std::uint32_t tier;
    std::uint32_t first;  ///< Among the tier's places.
    std::uint32_t size;
  };

  /// `order` lists the tiers to take.
  WavePlan(const Slots& slots, std::span<const std::uint32_t> order, std::size_t groups,
           std::size_t largest_layer);

  [[nodiscard]] std::size_t waves() const { return starts_.size() - 1; }
  [[nodiscard]] std::span<const Layer> wave(std::size_t index) const {
    return std::span(layers_).subspan(starts_[index], starts_[index + 1] - starts_[index]);
  }

 private:
  std::vector<Layer> layers_;
  std::vector<std::size_t> starts_;
};

}  // namespace divgroup
