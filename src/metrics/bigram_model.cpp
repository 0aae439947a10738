#include "metrics/bigram_model.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "support/logarithm.hpp"

namespace divgroup {
namespace {

std::uint32_t cost_of_chance(double probability) {
  return static_cast<std::uint32_t>(
      std::llround(-natural_log(probability) * BigramModel::kCostOfOneNat));
}

}  // namespace

template <class ListOf, class ChoiceOf>
void BigramModel::Lists::fill(std::size_t lists, std::size_t items, const ListOf& list_of,
                              const ChoiceOf& choice_of) {
  starts.assign(lists + 1, 0);
  for (std::size_t item = 0; item < items; ++item) ++starts[list_of(item)];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  choices.resize(items);
  for (std::size_t item = 0; item < items; ++item) {
    choices[--starts[list_of(item)]] = choice_of(item);
  }
  for (std::size_t list = 0; list < lists; ++list) {
    std::sort(choices.data() + starts[list], choices.data() + starts[list + 1]);
  }
}

BigramModel::BigramModel(std::span<const NeighbourPair> pairs,
                         std::span<const std::uint32_t> set_of)
    : edge_(static_cast<std::uint32_t>(set_of.size())), set_of_(set_of.begin(), set_of.end()) {
  set_of_.push_back(std::ranges::max(set_of) + 1);
  const std::size_t words = set_of_.size();
  const auto word_of = [&](std::uint32_t id) { return std::min(id, edge_); };

  struct Seen {
    double tokens = 0;
    double kinds_after = 0;
    double kinds_before = 0;
  };
  std::vector<Seen> seen(words);
  double words_seen = 0;
  for (const auto& [left, right, count] : pairs) {
    seen[word_of(left)].tokens += static_cast<double>(count);
    ++seen[word_of(left)].kinds_after;
    if (++seen[word_of(right)].kinds_before == 1) ++words_seen;
  }
  const auto backoff = [&](std::size_t word) {
    return seen[word].tokens == 0 ? 1 : kDiscount * seen[word].kinds_after / seen[word].tokens;
  };
  // What the discount takes here is shared by all words, so those never seen have a chance too.
  const auto continuation = [&](std::size_t word) {
    return (std::max(seen[word].kinds_before - kDiscount, 0.0) +
            kDiscount * words_seen / static_cast<double>(words)) /
           static_cast<double>(pairs.size());
  };

  std::vector<std::uint32_t> own_cost(words);
  backoff_.resize(words);
  for (std::size_t word = 0; word < words; ++word) {
    own_cost[word] = cost_of_chance(continuation(word));
    backoff_[word] = cost_of_chance(backoff(word));
  }
  members_.fill(
      set_of_.back() + std::size_t{1}, words, [&](std::size_t word) { return set_of_[word]; },
      [&](std::size_t word) {
        return Choice{set_of_[word], own_cost[word], static_cast<std::uint32_t>(word)};
      });
  successors_.fill(
      words, pairs.size(), [&](std::size_t at) { return word_of(pairs[at].left); },
      [&](std::size_t at) {
        const std::uint32_t left = word_of(pairs[at].left);
        const std::uint32_t right = word_of(pairs[at].right);
        const std::uint32_t cost =
            cost_of_chance((static_cast<double>(pairs[at].count) - kDiscount) / seen[left].tokens +
                           backoff(left) * continuation(right));
        // Only rounding could make the sum the smaller.
        return Choice{set_of_[right], std::min(cost, backoff_[left] + own_cost[right]), right};
      });
}

std::span<const BigramModel::Choice> BigramModel::members(std::uint32_t set,
                                                          std::size_t most) const {
  const std::span<const Choice> all = members_[set];
  return all.first(std::min(most, all.size()));
}

std::span<const BigramModel::Choice> BigramModel::successors(std::uint32_t word, std::uint32_t set,
                                                             std::size_t most) const {
  const std::span<const Choice> all = successors_[word];
  const std::span rest(std::ranges::lower_bound(all, set, {}, &Choice::set), all.end());
  std::size_t size = 0;
  while (size < std::min(most, rest.size()) && rest[size].set == set) ++size;
  return rest.first(size);
}

}  // namespace divgroup
