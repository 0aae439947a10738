#include "diverse/build_up.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "diverse/clusters.hpp"

namespace divgroup {
namespace {

struct Delivery {
  std::vector<std::uint32_t> groups;
  Layer words;
  std::vector<float> mean;
  float tightness = 0;  ///< The squared length of the mean.
};

std::vector<Delivery> plan_deliveries(std::span<const std::span<std::uint32_t>> bands,
                                      std::span<const std::uint32_t> group_of,
                                      const Vectors& vectors, LayerDealer& dealer) {
  std::vector<Delivery> plan;
  for (const std::span<const std::uint32_t> band : bands) {
    std::vector<Layer> layers = dealer.deal(band, group_of);
    const std::size_t first = plan.size();
    for (const Layer& layer : layers) {
      Delivery& delivery = plan.emplace_back();
      for (const std::uint32_t word : layer) delivery.groups.push_back(group_of[word]);
    }
    cluster_layers(layers, vectors);
    for (std::size_t i = 0; i < layers.size(); ++i) {
      Delivery& delivery = plan[first + i];
      delivery.words = std::move(layers[i]);
      delivery.mean = mean_direction(delivery.words, vectors);
      for (const float value : delivery.mean) delivery.tightness += value * value;
    }
  }
  std::ranges::stable_sort(plan, {}, [](const Delivery& delivery) {
    return std::pair(std::bit_width(delivery.words.size()), delivery.tightness);
  });
  return plan;
}

}  // namespace

std::vector<std::uint32_t> build_up(std::span<const std::span<std::uint32_t>> bands,
                                    std::vector<std::uint32_t> group_of, const Vectors& vectors,
                                    const GroupSums& sums, LayerDealer& dealer,
                                    VacancyFiller& filler) {
  const std::vector<Delivery> plan = plan_deliveries(bands, group_of, vectors, dealer);
  const std::size_t dimensions = vectors.dimensions();

  // Each group's sum, with its layer's mean standing in for a word that is still to come.
  std::vector<float> expected(sums.groups() * dimensions);
  const auto add = [&](std::uint32_t group, const auto& values, float factor) {
    for (std::size_t at = 0; at < dimensions; ++at) {
      expected[group * dimensions + at] += factor * static_cast<float>(values[at]);
    }
  };
  std::vector<char> is_to_come(group_of.size());
  for (const Delivery& delivery : plan) {
    for (const std::uint32_t group : delivery.groups) add(group, delivery.mean, 1);
    for (const std::uint32_t word : delivery.words) is_to_come[word] = 1;
  }
  for (std::size_t word = 0; word < group_of.size(); ++word) {
    if (is_to_come[word] == 0) add(group_of[word], vectors.direction(word), 0x1p-30F);
  }

  for (const Delivery& delivery : plan) {
    for (const std::uint32_t group : delivery.groups) add(group, delivery.mean, -1);
    const std::vector<std::uint32_t> chosen =
        filler.fill(delivery.words, [&](std::size_t i, float* values) {
          const std::uint32_t group = delivery.groups[i];
          const auto weight = static_cast<float>(sums.pair_weight(group));
          for (std::size_t at = 0; at < dimensions; ++at)
            values[at] = -weight * expected[group * dimensions + at];
        });
    for (std::size_t i = 0; i < chosen.size(); ++i) {
      const std::uint32_t word = delivery.words[chosen[i]];
      group_of[word] = delivery.groups[i];
      add(delivery.groups[i], vectors.direction(word), 0x1p-30F);
    }
  }
  return group_of;
}

}  // namespace divgroup
