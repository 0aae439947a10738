#include "grouping/diverse/vacancies.hpp"

#include <algorithm>
#include <cmath>

#include "grouping/diverse/auction.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kLeastLargeWave = 256;  // A smaller one is not worth a GPU's launches.

/// The auction is precise to this fraction of what a typical vacancy's best word is worth.
constexpr std::int32_t kStepsInBest = 60;

/// For each vacancy of a layer, the place of its word.
std::vector<std::uint32_t> match(std::span<const Listing> listings) {
  const std::size_t size = listings.size();
  const std::size_t buckets = std::min(size, kShortlist);
  std::vector<float> scales[2];
  float largest[2] = {};
  for (const Side side : {kVacancySide, kWordSide}) {
    scales[side].reserve(size);
    for (const Listing& listing : listings) {
      scales[side].push_back(listing.factors[side] > 0 ? 1 / listing.factors[side] : 0);
      largest[side] = std::max(largest[side], scales[side].back());
    }
    for (float& scale : scales[side]) scale = scale > 0 ? scale / largest[side] * 32 : 0;
  }
  const auto bid = [&](std::uint32_t vacancy, std::uint32_t word, std::int32_t product) {
    const float scale = scales[kVacancySide][vacancy] * scales[kWordSide][word];
    return Bid{vacancy, word, static_cast<std::int32_t>(static_cast<float>(product) * scale)};
  };

  LargeVector<Bid> bids(size * (2 * kShortlist + 1));
  std::size_t count = 0;
  std::vector<std::int32_t> bests(size);
  for (std::uint32_t place = 0; place < size; ++place) {
    const Listing& listing = listings[place];
    bids[count++] = bid(place, place, listing.own_product);
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
      const std::int32_t key = listing.keys[kVacancySide][bucket];
      bids[count] = bid(place, place_in(key, bucket), product_in(key));
      bests[place] = std::max(bests[place], bids[count].worth);
      count += place_in(key, bucket) != place ? 1 : 0;
    }
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
      const std::int32_t key = listing.keys[kWordSide][bucket];
      const std::uint32_t vacancy = place_in(key, bucket);
      bids[count] = bid(vacancy, place, product_in(key));
      const std::uint32_t rival =
          place_in(listings[vacancy].keys[kVacancySide][place % kShortlist], place % kShortlist);
      count +=
          static_cast<std::size_t>(vacancy != place) & static_cast<std::size_t>(rival != place);
    }
  }
  std::ranges::nth_element(bests, bests.begin() + static_cast<std::ptrdiff_t>(size / 2));
  return auction(size, std::span(bids).first(count), 1 + bests[size / 2] / kStepsInBest);
}

}  // namespace

void VacancyFiller::fill(std::span<const WavePlan::Layer> layers, const Describe& describe) {
  workers_.pulse();
  starts_ = {0};
  for (const WavePlan::Layer& layer : layers) starts_.push_back(starts_.back() + layer.size);
  const std::size_t size = starts_.back();
  entries_.resize(size);
  slots_.resize(size);
  listings_.resize(size);
  chosen_.resize(size);
  const auto for_layers = [&](const auto& work) {
    workers_.run(layers.size(), 1 + 64 * layers.size() / size,
                 [&](std::size_t at, std::size_t end) {
                   for (; at < end; ++at) work(layers[at], starts_[at]);
                 });
  };

  for_layers([&](const WavePlan::Layer& layer, std::uint32_t start) {
    const std::span entries(&entries_[start], layer.size);
    describe(layer, entries, {&slots_[start], layer.size});
    for (LayerEntry& entry : entries)
      entry.weight = static_cast<float>(sums_.pair_weight(entry.group));
  });
  const Wave wave = {entries_, starts_};
  if (size >= kLeastLargeWave || &backends_.for_small == &backends_.for_large) {
    sums_.shortlist(backends_.for_large, wave, listings_);
  } else {
    backends_.for_small.shortlist({sums_.view(), wave}, listings_, workers_.team);
  }
  for_layers([&](const WavePlan::Layer& layer, std::uint32_t start) {
    std::ranges::transform(match({&listings_[start], layer.size}), &chosen_[start],
                           [&](std::uint32_t place) { return start + place; });
  });
  workers_.vacancies_filled += size;
}

}  // namespace divgroup
