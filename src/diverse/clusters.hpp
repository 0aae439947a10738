#pragma once

#include <span>
#include <vector>

#include "diverse/layers.hpp"
#include "divgroup/vectors.hpp"

namespace divgroup {

/// Deals the layers' words among them again, so that each keeps its size and holds similar words.
void cluster_layers(std::span<Layer> layers, const Vectors& vectors);

/// The mean of some unit vectors.
std::vector<float> mean_direction(std::span<const std::uint32_t> words, const Vectors& vectors);

}  // namespace divgroup
