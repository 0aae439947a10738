#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sampling/medoids/point_tree.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

/// What a row pays if this candidate is its nearest pick.
struct CandidateOffer {
  std::uint32_t candidate;
  std::uint32_t cost;
};

/// Each row's offers, by rising cost. A list ends with what the row pays without any of them, as
/// the offer of a candidate that is numbered after the last.
struct OfferLists {
  /// With room for so many offers, at most 255, before the end.
  OfferLists(std::size_t rows, std::size_t length) : width(length + 1), offers(rows * width) {}

  std::size_t width;
  LargeVector<CandidateOffer> offers;

  [[nodiscard]] std::size_t rows() const { return offers.size() / width; }
  [[nodiscard]] CandidateOffer* of(std::size_t row) { return &offers[row * width]; }
  [[nodiscard]] const CandidateOffer* of(std::size_t row) const { return &offers[row * width]; }
};

/// Facility location on short lists. Every candidate's gain is kept exact, in whole numbers, as
/// picks come and go. Its *worth* is that gain times its weight, and the lowest wins a tie.
class Facilities {
 public:
  /// The first `picked` candidates are picks. Weights are positive.
  Facilities(const MedoidContext& context, OfferLists lists, std::vector<double> weights,
             std::size_t picked);

  /// Adds so many picks, each of the greatest worth, and returns them.
  std::vector<std::uint32_t> add_greedily(std::size_t count);

  /// Takes out each pick in turn, for the candidate that is then worth most. Returns what the cost
  /// changed by, whether up or down.
  std::uint64_t swap_each();

  [[nodiscard]] std::vector<std::uint32_t> picks() const;
  [[nodiscard]] std::uint64_t cost() const;

 private:
  struct Ranked {
    double worth;
    std::uint32_t candidate;

    bool operator<(const Ranked& other) const {
      return worth < other.worth || (worth == other.worth && candidate > other.candidate);
    }
  };

  /// A weight counts even where there is nothing to gain.
  [[nodiscard]] Ranked ranked(std::uint32_t candidate, std::int64_t gain) const {
    return {static_cast<double>(gain + 1) * weights_[candidate], candidate};
  }
  [[nodiscard]] Ranked ranked(std::uint32_t candidate) const {
    return ranked(candidate, gains_[candidate]);
  }

  [[nodiscard]] std::vector<Ranked> heap_of_others() const;

  /// The best of the heap, as far as its entries know of gains that rose.
  Ranked best_of(std::vector<Ranked>& heap) const;

  void add(std::uint32_t candidate);
  void remove(std::uint32_t pick);
  void move(std::uint32_t row, std::size_t place);

  struct Trial;
  [[nodiscard]] Trial try_without(std::uint32_t pick, std::vector<std::int64_t>& extra,
                                  std::vector<std::uint32_t>& touched) const;

  const MedoidContext& context_;
  OfferLists lists_;
  std::vector<double> weights_;
  std::vector<std::uint8_t> picked_;  // for each candidate, and the end
  std::vector<std::int64_t> gains_;
  LargeVector<std::uint8_t> taken_;  // the place of each row's best offer from a pick

  // The lists turned round: each candidate's rows, and its places in their lists.
  std::vector<std::size_t> starts_;
  LargeVector<std::uint32_t> rows_;
  LargeVector<std::uint8_t> places_;
};

}  // namespace divgroup
