#include "selection/similarity.hpp"

#include <array>
#include <cmath>
#include <numeric>

namespace divgroup::selection {
namespace {

/// Directions are padded to a multiple of this. Separate sums let the compiler use SIMD without
/// changing the order of additions.
constexpr std::size_t kLanes = 8;

double dot(std::span<const double> a, std::span<const double> b) {
  std::array<double, kLanes> sums = {};
  for (std::size_t at = 0; at < a.size(); at += kLanes) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) sums[lane] += a[at + lane] * b[at + lane];
  }
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

Similarity::Similarity(const Problem& problem, const Vectors& vectors, const SelectOptions& options)
    : problem_(problem),
      kind_(options.similarity),
      sigma_(options.sigma),
      directions_(problem.rows.size(), (vectors.dimensions() + kLanes - 1) / kLanes * kLanes),
      lengths_(problem.rows.size()) {
  constexpr double kUnit = 1.0 / (1 << Vectors::kFractionBits);
  for (std::size_t token = 0; token < lengths_.size(); ++token) {
    const std::uint32_t row = problem.rows[token];
    if (row == kNoWord) continue;
    lengths_[token] = kind_ == TokenSimilarity::kRawGaussian ? vectors.length(row) : 1;
    std::ranges::transform(vectors.direction(row), directions_[token].begin(),
                           [](std::int32_t value) { return value * kUnit; });
  }
}

double Similarity::of_tokens(std::uint32_t a, std::uint32_t b) const {
  if (a == b) return 1;
  if (lengths_[a] == 0 || lengths_[b] == 0) return 0;
  const double cosine = std::min(dot(directions_[a], directions_[b]), 1.0);
  if (kind_ == TokenSimilarity::kCosine) return std::max(cosine, 0.0);
  // The law of cosines. It is NaN only if the lengths overflow.
  const double gap = lengths_[a] - lengths_[b];
  const double squared = gap * gap + 2 * (1 - cosine) * lengths_[a] * lengths_[b];
  return squared >= 0 ? std::exp(-squared / (sigma_ * sigma_)) : 0;
}

std::vector<double> Similarity::to_source() const {
  const Table column = best_matches({&problem_.source, 1});
  return {column.values().begin(), column.values().end()};
}

// Token by token, so that each pair of tokens is compared once and no table of pairs is kept.
Table Similarity::best_matches(std::span<const Sequence> targets) const {
  const std::vector<Sequence>& candidates = problem_.candidates;
  std::vector<std::vector<std::uint32_t>> occurs_in(lengths_.size());
  for (std::uint32_t i = 0; i < candidates.size(); ++i) {
    for (const std::uint32_t token : candidates[i]) occurs_in[token].push_back(i);
  }
  std::uint32_t target_tokens = 0;  // few for the source, whose tokens are numbered first
  for (const Sequence& target : targets) {
    target_tokens = std::max(target_tokens, std::ranges::max(target) + 1);
  }

  Table sums(candidates.size(), targets.size());
  std::vector<double> alike(target_tokens);
  for (std::uint32_t a = 0; a < occurs_in.size(); ++a) {
    if (occurs_in[a].empty()) continue;
    for (std::uint32_t b = 0; b < target_tokens; ++b) alike[b] = of_tokens(a, b);
    for (std::size_t j = 0; j < targets.size(); ++j) {
      double best = 0;
      for (const std::uint32_t b : targets[j]) best = std::max(best, alike[b]);
      if (best == 0) continue;
      for (const std::uint32_t i : occurs_in[a]) sums[i][j] += best;
    }
  }
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    for (double& sum : sums[i]) sum /= static_cast<double>(candidates[i].size());
  }
  return sums;
}

}  // namespace divgroup::selection
