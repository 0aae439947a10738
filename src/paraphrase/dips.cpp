#include "paraphrase/dips.hpp"

#include <cmath>
#include <limits>
#include <numeric>
#include <unordered_map>

#include "paraphrase/edit_distance.hpp"
#include "support/progress.hpp"

namespace divgroup::selection {
namespace {

constexpr std::size_t kLongestNgram = 3;

/// Numbers n-grams in order of appearance.
class Ngrams {
 public:
  /// The sequence's different n-grams.
  std::vector<std::uint32_t> of(const Sequence& sequence) {
    static_assert(limits::kSelectionVocabulary < 1 << 16, "a token takes 16 bits of a key");
    ++sequences_;
    std::vector<std::uint32_t> found;
    for (std::size_t begin = 0; begin < sequence.size(); ++begin) {
      std::uint64_t key = 0;
      for (std::size_t n = 1; n <= kLongestNgram && begin + n <= sequence.size(); ++n) {
        key = key << 16 | (sequence[begin + n - 1] + 1);
        const auto [at, added] = seen_.try_emplace(key, static_cast<std::uint32_t>(size()), 0);
        if (added) lengths_.push_back(n);
        auto& [ngram, last_sequence] = at->second;
        if (last_sequence != sequences_) found.push_back(ngram);
        last_sequence = sequences_;
      }
    }
    return found;
  }

  [[nodiscard]] std::size_t size() const { return lengths_.size(); }

  /// base^n for one of the n-grams.
  [[nodiscard]] double weight(std::uint32_t ngram, double base) const {
    double power = base;
    for (std::size_t n = 1; n < lengths_[ngram]; ++n) power *= base;
    return power;
  }

 private:
  std::unordered_map<std::uint64_t, std::pair<std::uint32_t, std::uint32_t>> seen_;
  std::vector<std::size_t> lengths_;
  std::uint32_t sequences_ = 0;
};

double sum_of(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// A component knows its value on all candidates, and what one more would add to its value on the
// picks. Even as rounded, that gain never grows.

/// L1 and L2: the square root of the picks' summed terms.
class RootOfSum {
 public:
  explicit RootOfSum(std::span<const double> terms) : terms_(terms.begin(), terms.end()) {}

  [[nodiscard]] double of_all() const { return std::sqrt(sum_of(terms_)); }
  [[nodiscard]] double gain(std::uint32_t i) const {
    return terms_[i] == 0 ? 0 : terms_[i] / (std::sqrt(sum_ + terms_[i]) + std::sqrt(sum_));
  }
  void add(std::uint32_t i) { sum_ += terms_[i]; }

 private:
  std::vector<double> terms_;
  double sum_ = 0;
};

/// D1: the weight of the n-grams that the picks hold.
class NgramCoverage {
 public:
  NgramCoverage(const Ngrams& ngrams, std::vector<std::vector<std::uint32_t>> held, double beta)
      : held_(std::move(held)), uncovered_(ngrams.size()) {
    for (const std::vector<std::uint32_t>& list : held_) {
      for (const std::uint32_t ngram : list) uncovered_[ngram] = ngrams.weight(ngram, beta);
    }
    all_ = sum_of(uncovered_);
  }

  [[nodiscard]] double of_all() const { return all_; }
  [[nodiscard]] double gain(std::uint32_t i) const {
    double sum = 0;
    for (const std::uint32_t ngram : held_[i]) sum += uncovered_[ngram];
    return sum;
  }
  void add(std::uint32_t i) {
    for (const std::uint32_t ngram : held_[i]) uncovered_[ngram] = 0;
  }

 private:
  std::vector<std::vector<std::uint32_t>> held_;
  std::vector<double> uncovered_;
  double all_ = 0;
};

/// D2: every candidate's closeness to all picks or, as facility location, to the closest.
class EditCoverage {
 public:
  EditCoverage(const Problem& problem, bool facility_location, const Execution& execution)
      : closeness_(edit_closeness(problem, execution)),
        closest_(closeness_.rows()),
        facility_location_(facility_location) {}

  [[nodiscard]] double of_all() const {
    return facility_location_ ? static_cast<double>(closest_.size()) : sum_of(closeness_.values());
  }
  [[nodiscard]] double gain(std::uint32_t i) const {
    double sum = 0;
    for (std::size_t j = 0; j < closest_.size(); ++j) {
      sum += std::max(closeness_[i][j] - closest_[j], 0.0);
    }
    return sum;
  }
  void add(std::uint32_t i) {
    if (!facility_location_) return;
    for (std::size_t j = 0; j < closest_.size(); ++j) {
      closest_[j] = std::max(closest_[j], closeness_[i][j]);
    }
  }

 private:
  Table closeness_;
  std::vector<double> closest_;
  bool facility_location_;
};

/// A component, scaled so that its value on all candidates is `weight`.
template <class Component>
struct Weighted {
  Weighted(Component of, double weight) : component(std::move(of)) {
    if (const double all = component.of_all(); all > 0) scale = weight / all;
  }
  [[nodiscard]] double gain(std::uint32_t i) const { return scale * component.gain(i); }

  Component component;
  double scale = 0;
};

/// Maximises a sum of components. A gain from an earlier round bounds the present one, so only
/// candidates that might still win or tie are evaluated again.
template <class... Component>
Selection lazy_greedy(std::size_t candidates, std::size_t k, const Execution& execution,
                      Weighted<Component>... parts) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::vector<double> bounds(candidates, kInfinity);
  const auto refresh = [&](std::uint32_t i) { return bounds[i] = (... + parts.gain(i)); };
  Selection result;
  while (result.selected.size() < k) {
    report_progress(execution, "picking", result.selected.size(), k);
    double best = refresh(first_largest(bounds));
    for (std::uint32_t i = 0; i < candidates; ++i) {
      if (bounds[i] >= best - kTie) best = std::max(best, refresh(i));
    }
    const std::uint32_t pick = first_largest(bounds);
    result.selected.push_back(pick);
    result.score += bounds[pick];
    bounds[pick] = -kInfinity;
    (parts.component.add(pick), ...);
  }
  return result;
}

}  // namespace

Selection select_by_dips(const Problem& problem, std::span<const double> fidelity, std::size_t k,
                         const DipsOptions& options, const Execution& execution) {
  Ngrams ngrams;
  const std::size_t in_source = ngrams.of(problem.source).size();  // these are numbered first
  std::vector<std::vector<std::uint32_t>> held;
  std::vector<double> overlaps;
  for (const Sequence& candidate : problem.candidates) {
    double overlap = 0;
    for (const std::uint32_t ngram : held.emplace_back(ngrams.of(candidate))) {
      if (ngram < in_source) overlap += ngrams.weight(ngram, options.alpha);
    }
    overlaps.push_back(overlap);
  }
  const double lambda = options.lambda;
  return lazy_greedy(
      problem.candidates.size(), k, execution, Weighted(RootOfSum(overlaps), lambda * options.l1),
      Weighted(RootOfSum(fidelity), lambda * options.l2),
      Weighted(NgramCoverage(ngrams, std::move(held), options.beta), (1 - lambda) * options.d1),
      Weighted(EditCoverage(problem, options.facility_location, execution),
               (1 - lambda) * options.d2));
}

}  // namespace divgroup::selection
