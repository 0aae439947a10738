#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "divgroup/select.hpp"
#include "selection/problem.hpp"

namespace divgroup::selection {

/// The paper's similarities, for one problem, which must outlive the object.
class Similarity {
 public:
  Similarity(const Problem& problem, const Vectors& vectors, const SelectOptions& options);

  /// psi: how alike two tokens are, from 0 to 1.
  [[nodiscard]] double of_tokens(std::uint32_t a, std::uint32_t b) const;

  /// phi: at [i][j], the mean over candidate i's tokens of the best match in candidate j.
  [[nodiscard]] Table between_candidates() const { return best_matches(problem_.candidates); }

  /// q: the same, from each candidate to the source.
  [[nodiscard]] std::vector<double> to_source() const;

 private:
  [[nodiscard]] Table best_matches(std::span<const Sequence> targets) const;

  const Problem& problem_;
  TokenSimilarity kind_;
  double sigma_;
  Table directions_;             // a unit vector for each token
  std::vector<double> lengths_;  // 0 without a vector
};

}  // namespace divgroup::selection
