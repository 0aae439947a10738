#include "paraphrase/similarity.hpp"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "support/large_vector.hpp"
#include "support/progress.hpp"
#include "support/rounding.hpp"
#include "support/thread_team.hpp"

#include "data/directions.hpp"

namespace divgroup::selection {
namespace {

using cpu::kTokenRows;
using cpu::kTokensInPanel;
using cpu::kTokenSums;

/// The nearness of a token to itself. Its negative is that of others, if one lacks a vector.
constexpr double kSameToken = std::numeric_limits<double>::infinity();

/// Fewer multiply-adds, as in a step of decoding, are not worth starting threads.
constexpr std::size_t kLeastSharedProducts = 1 << 27;

double dot(std::span<const double> a, std::span<const double> b) {
  std::array<double, kTokenSums> sums = {};
  for (std::size_t at = 0; at < a.size(); ++at) sums[at % kTokenSums] += a[at] * b[at];
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace

Similarity::Similarity(const Problem& problem, const Vectors& vectors, const SelectOptions& options,
                       const cpu::Kernels& kernels)
    : problem_(problem),
      loops_(kernels.tokens),
      kind_(options.similarity),
      sigma_(options.sigma),
      directions_(problem.rows.size() + kTokensInPanel, round_up(vectors.dimensions(), kTokenSums)),
      lengths_(directions_.rows()) {
  std::vector<std::int32_t> room(vectors.stride());
  constexpr double kUnit = 1.0 / (1 << Vectors::kFractionBits);
  for (std::size_t token = 0; token < problem.rows.size(); ++token) {
    const std::uint32_t row = problem.rows[token];
    if (row == kNoWord) continue;
    lengths_[token] = kind_ == TokenSimilarity::kRawGaussian ? vectors.length(row) : 1;
    std::ranges::transform(
        std::span(directions_of(vectors).of(row, room.data()), vectors.dimensions()),
        directions_[token].begin(), [](std::int32_t value) { return value * kUnit; });
  }
  vectors.check_unchanged();
}

double Similarity::nearness(double product, std::size_t a, std::size_t b) const {
  if (lengths_[a] == 0 || lengths_[b] == 0) return -kSameToken;
  if (kind_ != TokenSimilarity::kRawGaussian) return product;
  // The law of cosines. It is NaN only if the lengths overflow.
  const double gap = lengths_[a] - lengths_[b];
  const double squared = gap * gap + 2 * (1 - std::min(product, 1.0)) * lengths_[a] * lengths_[b];
  return squared >= 0 ? -squared : -kSameToken;
}

double Similarity::psi(double nearness) const {
  if (std::isinf(nearness)) return nearness > 0 ? 1 : 0;
  if (kind_ == TokenSimilarity::kRawGaussian) return std::exp(nearness / (sigma_ * sigma_));
  const double cosine = std::min(nearness, 1.0);
  if (kind_ == TokenSimilarity::kCosine) return std::max(cosine, 0.0);
  return std::exp(-2 * (1 - cosine) / (sigma_ * sigma_));
}

double Similarity::of_tokens(std::uint32_t a, std::uint32_t b) const {
  return psi(a == b ? kSameToken : nearness(dot(directions_[a], directions_[b]), a, b));
}

std::vector<double> Similarity::to_source(const Execution& execution) const {
  const Table column = best_matches({&problem_.source, 1}, execution);
  return {column.values().begin(), column.values().end()};
}

void Similarity::pack_panel(std::size_t first, std::span<double> panel) const {
  const std::size_t stride = directions_[0].size();
  const double* rows = directions_.values().data();
  auto next = panel.begin();
  for (std::size_t part = 0; part < kTokenSums; ++part) {
    for (std::size_t at = part; at < stride; at += kTokenSums) {
      for (std::size_t a = first; a < first + kTokensInPanel; ++a) *next++ = rows[a * stride + at];
    }
  }
}

void Similarity::compare_panel(std::size_t first, const double* panel, std::size_t begin,
                               std::size_t end, double* nearnesses) const {
  loops_.multiply(panel, directions_[begin].data(), end - begin, directions_[0].size(),
                  nearnesses + begin * kTokensInPanel);
  const auto lengths = std::span(lengths_).subspan(first, kTokensInPanel);
  const bool are_cosines = kind_ != TokenSimilarity::kRawGaussian && std::ranges::min(lengths) > 0;
  for (std::size_t b = begin; b < end; ++b) {
    double* row = nearnesses + b * kTokensInPanel;
    if (!are_cosines || lengths_[b] == 0) {
      for (std::size_t lane = 0; lane < kTokensInPanel; ++lane) {
        row[lane] = nearness(row[lane], first + lane, b);
      }
    }
    if (b - first < kTokensInPanel) row[b - first] = kSameToken;
  }
}

// A panel of tokens at a time, so that no table of all pairs is kept. Only a target's best match
// is turned into psi.
Table Similarity::best_matches(std::span<const Sequence> targets,
                               const Execution& execution) const {
  const std::vector<Sequence>& candidates = problem_.candidates;
  std::vector<std::vector<std::uint32_t>> occurs_in(problem_.rows.size());
  for (std::uint32_t i = 0; i < candidates.size(); ++i) {
    for (const std::uint32_t token : candidates[i]) occurs_in[token].push_back(i);
  }
  std::size_t target_tokens = 0;  // few for the source, whose tokens are numbered first
  for (const Sequence& target : targets) {
    target_tokens = std::max<std::size_t>(target_tokens, std::ranges::max(target) + 1);
  }

  Table sums(candidates.size(), targets.size());
  Table best(targets.size(), kTokensInPanel);
  std::vector<double> alike(targets.size());
  // Never empty, as it would be without vectors: the loops add offsets to its address.
  LargeVector<double> panel(std::max<std::size_t>(directions_[0].size(), 1) * kTokensInPanel);
  LargeVector<double> nearnesses(round_up(target_tokens, kTokenRows) * kTokensInPanel);
  const bool is_large =
      occurs_in.size() * target_tokens * directions_[0].size() >= kLeastSharedProducts;
  ThreadTeam team(is_large ? execution.threads : 1);
  for (std::size_t first = 0; first < occurs_in.size(); first += kTokensInPanel) {
    report_progress(execution, "comparing tokens", first, occurs_in.size());
    pack_panel(first, panel);
    team.run_ranges(target_tokens, 16 * kTokenRows, [&](auto begin, auto end, unsigned) {
      compare_panel(first, panel.data(), begin, end, nearnesses.data());
    });
    team.run_ranges(targets.size(), 64, [&](std::size_t begin, std::size_t end, unsigned) {
      for (std::size_t j = begin; j < end; ++j) {
        std::ranges::fill(best[j], -kSameToken);
        loops_.raise(nearnesses.data(), targets[j].data(), targets[j].size(), best[j].data());
      }
      for (std::size_t a = first; a < std::min(first + kTokensInPanel, occurs_in.size()); ++a) {
        for (std::size_t j = begin; j < end; ++j) alike[j] = psi(best[j][a - first]);
        for (const std::uint32_t i : occurs_in[a]) {
          double* row = sums[i].data();
          for (std::size_t j = begin; j < end; ++j) row[j] += alike[j];
        }
      }
    });
  }
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    for (double& sum : sums[i]) sum /= static_cast<double>(candidates[i].size());
  }
  return sums;
}

}  // namespace divgroup::selection
