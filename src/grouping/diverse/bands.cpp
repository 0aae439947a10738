#include "grouping/diverse/bands.hpp"

#include <algorithm>
#include <cmath>

#include "backend/entropy_gain.hpp"

// A group of load L that gains or loses d tokens costs about d^2 / 2L, in the unit of
// entropy_gain.hpp.
namespace divgroup {
namespace {

/// The exact check on each trade enforces the slack. This margin keeps it from refusing many.
constexpr double kShareOfSlack = 0.8;

class Bands {
 public:
  Bands(std::span<std::uint32_t> words, std::span<const std::uint64_t> counts,
        const Assignment& assignment)
      : words_(words), counts_(counts), assignment_(assignment) {}

  /// Bands in which no trade costs more than `limit`.
  [[nodiscard]] std::vector<std::span<std::uint32_t>> cut(double limit) const {
    std::vector<std::span<std::uint32_t>> bands;
    for (std::span<std::uint32_t> rest = words_; !rest.empty();
         rest = rest.subspan(bands.back().size())) {
      const double least = count(rest.front()) - std::sqrt(2 * limit * load(rest.front()));
      bands.emplace_back(rest.begin(), std::ranges::partition_point(rest, [&](std::uint32_t word) {
                           return count(word) >= least;
                         }));
    }
    return bands;
  }

  /// The expected cost when each word's place goes to a random word of its band.
  [[nodiscard]] double shuffling_cost(double limit) const {
    double cost = 0;
    for (const std::span<const std::uint32_t> band : cut(limit)) {
      const auto size = static_cast<double>(band.size());
      double mean = 0;
      double variance = 0;
      for (const std::uint32_t word : band) mean += count(word) / size;
      for (const std::uint32_t word : band)
        variance += (count(word) - mean) * (count(word) - mean) / size;
      for (const std::uint32_t word : band)
        cost += (variance + (count(word) - mean) * (count(word) - mean)) / (2 * load(word));
    }
    return cost;
  }

 private:
  [[nodiscard]] double count(std::uint32_t word) const {
    return static_cast<double>(counts_[word]);
  }
  [[nodiscard]] double load(std::uint32_t word) const {
    return std::max(1.0, static_cast<double>(assignment_.loads[assignment_.group_of[word]]));
  }

  std::span<std::uint32_t> words_;
  std::span<const std::uint64_t> counts_;
  const Assignment& assignment_;
};

}  // namespace

std::vector<std::span<std::uint32_t>> cut_into_bands(std::span<std::uint32_t> words,
                                                     std::span<const std::uint64_t> counts,
                                                     const Assignment& assignment,
                                                     std::uint64_t total, double slack_bits) {
  const Bands bands(words, counts, assignment);
  if (slack_bits == 0 || total == 0) return bands.cut(0);
  double affordable = 0x1p-60;  // too low for any two counts to share a band
  double too_costly = 0x1p60;
  for (int step = 0; step < 12; ++step) {
    const double middle = std::sqrt(affordable * too_costly);
    const bool fits =
        gain_in_bits(bands.shuffling_cost(middle), total) <= kShareOfSlack * slack_bits;
    (fits ? affordable : too_costly) = middle;
  }
  return bands.cut(affordable);
}

}  // namespace divgroup
