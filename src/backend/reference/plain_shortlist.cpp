#include "backend/reference/plain_shortlist.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace divgroup {
namespace {

using CodeRow = std::vector<std::int8_t>;

std::vector<CodeRow> encode_side(const SumsView& view, std::span<const LayerEntry> entries,
                                 Side side, std::span<Listing> listings) {
  const std::size_t samples = std::min(entries.size(), kCentreSamples);
  const auto value_of = [&](const LayerEntry& entry, std::size_t at) {
    return side_value(
        entry, side, [&](std::uint32_t index) { return view.value(index, at); },
        [&](std::uint32_t group) { return view.sum(group)[at]; });
  };
  std::vector<float> centre(view.stride);
  for (std::size_t at = 0; at < view.stride; ++at) {
    for (std::size_t sample = 0; sample < samples; ++sample)
      centre[at] += value_of(entries[sample * entries.size() / samples], at);
    centre[at] /= static_cast<float>(samples);
  }
  std::vector<CodeRow> rows(entries.size());
  std::vector<float> values(view.stride);
  for (std::size_t place = 0; place < entries.size(); ++place) {
    float squares[kSquareSums] = {};
    float largest = 0;
    for (std::size_t at = 0; at < view.stride; ++at) {
      values[at] = value_of(entries[place], at) - centre[at];
      squares[at % kSquareSums] += values[at] * values[at];
      largest = std::max(largest, std::abs(values[at]));
    }
    for (std::size_t half = kSquareSums / 2; half > 0; half /= 2) {
      for (std::size_t at = 0; at < half; ++at) squares[at] += squares[at + half];
    }
    const float factor = code_factor(squares[0], largest, code_length(view.stride));
    for (const float value : values) rows[place].push_back(code_of(value, factor));
    listings[place].factors[side] = factor;
    std::ranges::fill(listings[place].keys[side], kNoListKey);
  }
  return rows;
}

}  // namespace

void plain_shortlist(const SumsView& view, std::span<const LayerEntry> entries,
                     std::span<Listing> listings) {
  const std::vector<CodeRow> vacancies = encode_side(view, entries, kVacancySide, listings);
  const std::vector<CodeRow> words = encode_side(view, entries, kWordSide, listings);
  const auto offer = [&](Side side, std::size_t to, std::size_t place, std::int32_t product) {
    std::int32_t& best = listings[to].keys[side][place % kShortlist];
    best = std::max(best, list_key(product, place));
  };
  for (std::size_t vacancy = 0; vacancy < entries.size(); ++vacancy) {
    for (std::size_t word = 0; word < entries.size(); ++word) {
      const std::int32_t product =
          std::inner_product(words[word].begin(), words[word].end(), vacancies[vacancy].begin(), 0);
      offer(kVacancySide, vacancy, word, product);
      offer(kWordSide, word, vacancy, product);
      if (word == vacancy) listings[word].own_product = product;
    }
  }
}

}  // namespace divgroup
