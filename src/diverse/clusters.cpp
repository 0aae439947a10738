#include "diverse/clusters.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

// Sums here are of integers, or add up one row at a time, so that no compiler reorders them.
namespace divgroup {
namespace {

constexpr std::size_t kSampleWords = 512;
constexpr int kPowerSteps = 6;

std::int64_t dot(std::span<const std::int32_t> a, std::span<const std::int32_t> b) {
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < a.size(); ++i) sum += std::int64_t{a[i]} * b[i];
  return sum;
}

/// About the direction in which the words spread most, by power iteration on a sample.
std::vector<std::int32_t> widest_direction(std::span<const std::uint32_t> words,
                                           const Vectors& vectors) {
  const std::size_t samples = std::min(words.size(), kSampleWords);
  const auto sample = [&](std::size_t i) {
    return vectors.direction(words[i * words.size() / samples]);
  };
  std::vector<std::int32_t> axis(sample(0).begin(), sample(0).end());
  std::vector<double> along(samples);
  std::vector<double> next(axis.size());
  for (int step = 0; step < kPowerSteps; ++step) {
    double mean = 0;
    for (std::size_t i = 0; i < samples; ++i)
      mean += along[i] = static_cast<double>(dot(sample(i), axis));
    mean /= static_cast<double>(samples);
    std::ranges::fill(next, 0);
    for (std::size_t i = 0; i < samples; ++i) {
      const std::span<const std::int32_t> row = sample(i);
      for (std::size_t at = 0; at < row.size(); ++at) next[at] += (along[i] - mean) * row[at];
    }
    double squared = 1;
    for (const double value : next) squared += value * value;
    const double scale = 0x1p30 / std::sqrt(squared);
    std::ranges::transform(next, axis.begin(),
                           [&](double value) { return static_cast<std::int32_t>(value * scale); });
  }
  return axis;
}

/// Halves the layers, and cuts their words across the direction in which they spread most.
void bisect(std::span<Layer> layers, std::span<std::uint32_t> words, const Vectors& vectors) {
  if (layers.size() == 1) return layers[0].assign(words.begin(), words.end());
  const std::vector<std::int32_t> axis = widest_direction(words, vectors);
  std::vector<std::pair<std::int64_t, std::uint32_t>> along;
  for (const std::uint32_t word : words)
    along.emplace_back(dot(vectors.direction(word), axis), word);
  std::ranges::sort(along);
  std::ranges::transform(along, words.begin(), [](const auto& entry) { return entry.second; });

  const std::span first = layers.first(layers.size() / 2);
  std::size_t cut = 0;
  for (const Layer& layer : first) cut += layer.size();
  bisect(first, words.first(cut), vectors);
  bisect(layers.subspan(first.size()), words.subspan(cut), vectors);
}

}  // namespace

void cluster_layers(std::span<Layer> layers, const Vectors& vectors) {
  std::vector<std::uint32_t> words;
  for (const Layer& layer : layers) words.insert(words.end(), layer.begin(), layer.end());
  bisect(layers, words, vectors);
}

std::vector<float> mean_direction(std::span<const std::uint32_t> words, const Vectors& vectors) {
  std::vector<std::int64_t> sum(vectors.dimensions());
  for (const std::uint32_t word : words)
    std::ranges::transform(sum, vectors.direction(word), sum.begin(), std::plus<>());
  std::vector<float> mean(sum.size());
  const float scale = 0x1p-30F / static_cast<float>(words.size());
  std::ranges::transform(sum, mean.begin(),
                         [&](std::int64_t value) { return static_cast<float>(value) * scale; });
  return mean;
}

}  // namespace divgroup
