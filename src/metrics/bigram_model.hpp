#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/vocabulary.hpp"

namespace divgroup {

/// An interpolated Kneser-Ney model of word bigrams, arranged to find the likeliest words of a set.
/// A cost is -ln p in fixed point. A pair that was never seen costs its first word's backoff_cost()
/// plus its second's cost among members(), and one that was seen costs no more than that.
class BigramModel {
 public:
  static constexpr double kDiscount = 0.75;
  static constexpr double kCostOfOneNat = 0x1p20;

  struct Choice {
    std::uint32_t set = 0;
    std::uint32_t cost = 0;
    std::uint32_t word = 0;

    auto operator<=>(const Choice&) const = default;
  };

  /// `set_of` has a set for each word. The pairs must be distinct, and there must be some.
  BigramModel(std::span<const NeighbourPair> pairs, std::span<const std::uint32_t> set_of);

  /// One more word, alone in its set, which starts and ends every line.
  [[nodiscard]] std::uint32_t edge() const { return edge_; }
  [[nodiscard]] std::uint32_t set_of(std::uint32_t word) const { return set_of_[word]; }
  [[nodiscard]] std::uint32_t backoff_cost(std::uint32_t word) const { return backoff_[word]; }

  /// The first `most` of the set's words, cheapest first.
  [[nodiscard]] std::span<const Choice> members(std::uint32_t set, std::size_t most) const;

  /// The same of those that were seen after `word`, at the cost of the pair.
  [[nodiscard]] std::span<const Choice> successors(std::uint32_t word, std::uint32_t set,
                                                   std::size_t most) const;

 private:
  /// Sorted lists, end to end.
  struct Lists {
    std::vector<std::size_t> starts;
    std::vector<Choice> choices;

    template <class ListOf, class ChoiceOf>
    void fill(std::size_t lists, std::size_t items, const ListOf& list_of,
              const ChoiceOf& choice_of);

    [[nodiscard]] std::span<const Choice> operator[](std::size_t list) const {
      return std::span(choices).subspan(starts[list], starts[list + 1] - starts[list]);
    }
  };

  std::uint32_t edge_;
  std::vector<std::uint32_t> set_of_;
  std::vector<std::uint32_t> backoff_;
  Lists members_;     // for each set
  Lists successors_;  // for each word
};

}  // namespace divgroup
