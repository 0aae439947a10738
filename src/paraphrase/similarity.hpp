#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/simd.hpp"
#include "divgroup/select.hpp"
#include "paraphrase/problem.hpp"

namespace divgroup::selection {

/// The paper's similarities, for one problem, which must outlive the object.
class Similarity {
 public:
  Similarity(const Problem& problem, const Vectors& vectors, const SelectOptions& options,
             const cpu::Kernels& kernels = cpu::chosen_kernels());

  /// psi: how alike two tokens are, from 0 to 1. The tables below have the bits that it would give.
  [[nodiscard]] double of_tokens(std::uint32_t a, std::uint32_t b) const;

  /// phi: at [i][j], the mean over candidate i's tokens of the best match in candidate j.
  [[nodiscard]] Table between_candidates(const Execution& execution = {}) const {
    return best_matches(problem_.candidates, execution);
  }

  /// q: the same, from each candidate to the source.
  [[nodiscard]] std::vector<double> to_source(const Execution& execution = {}) const;

 private:
  /// Rises with psi, and is cheaper: the cosine, or the raw vectors' squared distance, negated.
  [[nodiscard]] double nearness(double product, std::size_t a, std::size_t b) const;
  [[nodiscard]] double psi(double nearness) const;

  void pack_panel(std::size_t first, std::span<double> panel) const;

  /// Writes, at [b][lane], the nearness of token `first + lane` to each b from `begin` to `end`.
  void compare_panel(std::size_t first, const double* panel, std::size_t begin, std::size_t end,
                     double* nearnesses) const;
  [[nodiscard]] Table best_matches(std::span<const Sequence> targets,
                                   const Execution& execution) const;

  const Problem& problem_;
  const cpu::TokenKernels& loops_;
  TokenSimilarity kind_;
  double sigma_;
  Table directions_;             // a unit vector for each token, then padding
  std::vector<double> lengths_;  // 0 without a vector
};

}  // namespace divgroup::selection
