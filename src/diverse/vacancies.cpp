#include "diverse/vacancies.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "diverse/auction.hpp"
#include "support/large_vector.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kLeastLargeLayer = 256;  // A smaller one is not worth a GPU's launches.
constexpr std::size_t kRowsPerTask = 256;

/// Rows as 8-bit codes, after a shift by their mean. A shift adds the same to every assignment's
/// cost, and without it all vacancies would list the same few words.
class CentredCodes {
 public:
  /// `load(row, values)` writes a row's values.
  template <class Load>
  CentredCodes(std::size_t rows, std::size_t dimensions, ThreadTeam& team, const Load& load)
      : stride_((dimensions + 3) / 4 * 4), codes_(rows * stride_, 0), scales_(rows) {
    const std::size_t samples = std::min<std::size_t>(rows, 256);
    std::vector<float> centre(dimensions);
    std::vector<float> sample(dimensions);
    for (std::size_t i = 0; i < samples; ++i) {
      load(i * rows / samples, sample.data());
      for (std::size_t at = 0; at < dimensions; ++at)
        centre[at] += sample[at] / static_cast<float>(samples);
    }
    team.run_ranges(rows, kRowsPerTask, [&](std::size_t begin, std::size_t end, unsigned) {
      std::vector<float> values(dimensions);
      for (std::size_t row = begin; row < end; ++row) {
        load(row, values.data());
        scales_[row] = encode(values, centre, &codes_[row * stride_]);
      }
    });
  }

  [[nodiscard]] CodedRows view() const { return {codes_, scales_}; }

 private:
  static float encode(std::span<float> values, std::span<const float> centre, std::int8_t* codes) {
    auto largest = std::bit_cast<std::int32_t>(0x1p-40F);  // floats of one sign order as integers
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] -= centre[i];
      largest = std::max(largest, std::bit_cast<std::int32_t>(std::abs(values[i])));
    }
    const float step = std::bit_cast<float>(largest) / kShortlistLevels;
    const auto scale = /* the next power of two */ std::bit_cast<float>(
        (std::bit_cast<std::int32_t>(step) + 0x7fffff) & 0x7f800000);
    const float inverse = 1 / scale;
    for (std::size_t i = 0; i < values.size(); ++i) {
      codes[i] = static_cast<std::int8_t>(static_cast<int>(values[i] * inverse + 128.5F) - 128);
    }
    return scale;
  }

  std::size_t stride_;
  LargeVector<std::int8_t> codes_;
  std::vector<float> scales_;
};

/// The pairs of a vacancy and a word that the auction may choose from, with their products.
struct Candidates {
  struct Pair {
    std::uint32_t vacancy;
    std::uint32_t word;
    float product;
  };
  std::vector<Pair> pairs;
  float typical_best = 0;  ///< The median over the vacancies.
};

float own_product(const CodedRows& vacancies, const CodedRows& words, std::size_t i) {
  const auto vacancy = vacancies.codes.subspan(i * words.stride(), words.stride());
  const int sum =
      std::inner_product(vacancy.begin(), vacancy.end(), &words.codes[i * words.stride()], 0);
  return static_cast<float>(sum) * vacancies.scales[i] * words.scales[i];
}

Candidates list_candidates(const CodedRows& vacancies, const CodedRows& words, Backend& backend) {
  const std::size_t size = words.size();
  const std::size_t listed = std::min(size, kShortlist);
  Candidates found;
  found.pairs.reserve(size * (2 * listed + 1));

  const std::vector<Choice> of_vacancies =
      backend.shortlist(vacancies, words, std::vector<float>(size));
  std::vector<float> handicaps(size);
  std::vector<float> bests(size);
  for (std::uint32_t vacancy = 0; vacancy < size; ++vacancy) {
    const std::span list(&of_vacancies[vacancy * kShortlist], listed);
    found.pairs.push_back({vacancy, vacancy, own_product(vacancies, words, vacancy)});
    for (const Choice& choice : list) {
      if (choice.column != vacancy) found.pairs.push_back({vacancy, choice.column, choice.score});
    }
    bests[vacancy] = std::abs(list.front().score);
    handicaps[vacancy] = -list.back().score;
  }
  std::ranges::nth_element(bests, bests.begin() + static_cast<std::ptrdiff_t>(size / 2));
  found.typical_best = bests[size / 2];
  if (size == listed) return found;

  // Vacancies in small groups count for far more than those in large ones, and would fill every
  // word's list. So a word judges a vacancy against the last word on that vacancy's own list, and
  // one that scores above it is a candidate already.
  const std::vector<Choice> of_words = backend.shortlist(words, vacancies, handicaps);
  for (std::uint32_t word = 0; word < size; ++word) {
    for (const auto [score, vacancy] : std::span(&of_words[word * kShortlist], listed)) {
      if (vacancy != word && score < 0)
        found.pairs.push_back({vacancy, word, score - handicaps[vacancy]});
    }
  }
  return found;
}

}  // namespace

std::vector<std::uint32_t> VacancyFiller::fill(std::span<const std::uint32_t> words,
                                               const Describe& describe) {
  const std::size_t size = words.size();
  on_start_(size);
  if (size == 1) return {0};
  const CentredCodes word_codes(size, vectors_.dimensions(), team_,
                                [&](std::size_t i, float* values) {
                                  for (const std::int32_t value : vectors_.direction(words[i]))
                                    *values++ = static_cast<float>(value) * 0x1p-30F;
                                });
  const CentredCodes vacancy_codes(size, vectors_.dimensions(), team_, describe);
  const Candidates candidates =
      list_candidates(vacancy_codes.view(), word_codes.view(),
                      size < kLeastLargeLayer ? backends_.for_small : backends_.for_large);

  float largest = 0x1p-80F;
  for (const auto& pair : candidates.pairs) largest = std::max(largest, std::abs(pair.product));
  const auto worth = [&](float product) {
    return static_cast<std::int32_t>(product * (0x1p24F / largest));
  };
  std::vector<Bid> bids;
  bids.reserve(candidates.pairs.size());
  for (const auto [vacancy, word, product] : candidates.pairs)
    bids.push_back({vacancy, word, worth(product)});
  return auction(size, bids, 1 + worth(candidates.typical_best) / 100);
}

}  // namespace divgroup
