#include "grouping/random/random_groups.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/group_sizes.hpp"
#include "support/logarithm.hpp"

namespace divgroup {
namespace {

/// A standard normal draw by Marsaglia's polar method.
double normal(Random& random) {
  while (true) {
    const double x = 2 * random.uniform() - 1;
    const double y = 2 * random.uniform() - 1;
    const double square = x * x + y * y;
    if (square > 0 && square < 1) return x * std::sqrt(-2 * natural_log(square) / square);
  }
}

/// Gives words to random groups, or takes them from those that can spare one, until `words` remain.
void adjust(std::vector<std::uint32_t>& sizes, std::size_t words, Random& random) {
  std::uint64_t sum = std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{0});
  for (; sum < words; ++sum) ++sizes[random.below(sizes.size())];

  std::vector<std::uint32_t> donors;
  for (std::uint32_t group = 0; group < sizes.size(); ++group) {
    if (sizes[group] > 1) donors.push_back(group);
  }
  for (; sum > words; --sum) {
    std::uint32_t& donor = donors[random.below(donors.size())];
    if (--sizes[donor] > 1) continue;
    donor = donors.back();
    donors.pop_back();
  }
}

}  // namespace

std::vector<std::uint32_t> deal_at_random(std::size_t words, std::span<const std::uint32_t> sizes,
                                          Random& random) {
  std::vector<std::uint32_t> order(words);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  return cut_into_groups(order, sizes);
}

// Independent Poisson numbers, given their sum, are distributed as balls thrown into bins. So this
// is the draw and the adjustment at once, and the adjustment distorts nothing.
std::vector<std::uint32_t> poisson_sizes(std::size_t words, std::size_t groups, Random& random) {
  std::vector<std::uint32_t> sizes(groups, 1);
  adjust(sizes, words, random);
  return sizes;
}

std::vector<std::uint32_t> gaussian_sizes(std::size_t words, std::size_t groups, double deviation,
                                          Random& random) {
  const auto all = static_cast<double>(words);
  std::vector<std::uint32_t> sizes(groups);
  for (std::uint32_t& size : sizes) {
    const double drawn = all / static_cast<double>(groups) + deviation * normal(random);
    size = static_cast<std::uint32_t>(std::clamp(std::round(drawn), 1.0, all));
  }
  adjust(sizes, words, random);
  return sizes;
}

double standard_deviation(std::span<const std::uint32_t> sizes) {
  const auto groups = static_cast<double>(sizes.size());
  const double mean = std::accumulate(sizes.begin(), sizes.end(), 0.0) / groups;
  double squares = 0;
  for (const std::uint32_t size : sizes) squares += (size - mean) * (size - mean);
  return std::sqrt(squares / groups);
}

}  // namespace divgroup
