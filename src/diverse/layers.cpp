#include "diverse/layers.hpp"

namespace divgroup {

std::vector<Layer> LayerDealer::deal(std::span<const std::uint32_t> band,
                                     std::span<const std::uint32_t> group_of) {
  std::vector<std::uint32_t> shuffled(band.begin(), band.end());
  random_.shuffle(shuffled);
  std::vector<Layer> by_depth;
  for (const std::uint32_t word : shuffled) {
    const std::uint32_t depth = depth_[group_of[word]]++;
    if (depth == by_depth.size()) by_depth.emplace_back();
    by_depth[depth].push_back(word);
  }
  for (const std::uint32_t word : band) depth_[group_of[word]] = 0;

  std::vector<Layer> layers;
  for (const Layer& whole : by_depth) {
    const std::size_t parts = (whole.size() + kLargestLayer - 1) / kLargestLayer;
    for (std::size_t part = 0; part < parts; ++part) {
      layers.emplace_back(whole.data() + part * whole.size() / parts,
                          whole.data() + (part + 1) * whole.size() / parts);
    }
  }
  return layers;
}

}  // namespace divgroup
