#include "paraphrase/ssr.hpp"

#include <cmath>
#include <limits>

#include "paraphrase/admm.hpp"
#include "support/progress.hpp"

namespace divgroup::selection {
namespace {

/// The two picks that represent a candidate best.
struct Representatives {
  std::size_t place = 0;  // of the best, among the picks
  double best = std::numeric_limits<double>::infinity();
  double second = best;
};

std::vector<Representatives> represent(const Table& d, std::span<const std::uint32_t> picks) {
  std::vector<Representatives> all(d.rows());
  for (std::size_t place = 0; place < picks.size(); ++place) {
    for (std::size_t j = 0; j < all.size(); ++j) {
      const double cost = d[picks[place]][j];
      if (cost < all[j].best) {
        all[j] = {place, cost, all[j].best};
      } else {
        all[j].second = std::min(all[j].second, cost);
      }
    }
  }
  return all;
}

/// Makes the swap that saves most, if one saves anything. The picks are sorted, and stay so.
bool make_best_swap(const Table& d, std::vector<std::uint32_t>& picks) {
  const std::vector<Representatives> now = represent(d, picks);
  Table savings(d.rows(), picks.size());  // for the row that enters and the place that it takes
  for (std::uint32_t row = 0; row < d.rows(); ++row) {
    if (std::ranges::binary_search(picks, row)) continue;
    double by_adding = 0;
    for (std::size_t j = 0; j < now.size(); ++j) {
      const double with_both = std::min(d[row][j], now[j].best);
      by_adding += now[j].best - with_both;
      savings[row][now[j].place] -= std::min(d[row][j], now[j].second) - with_both;
    }
    for (double& saving : savings[row]) saving += by_adding;
  }
  const std::size_t best = first_largest(savings.values());
  if (savings.values()[best] <= kTie) return false;
  picks[best % picks.size()] = static_cast<std::uint32_t>(best / picks.size());
  std::ranges::sort(picks);
  return true;
}

}  // namespace

Selection select_by_ssr(const Table& dissimilarity, std::size_t k, const Execution& execution) {
  Relaxation relaxation = relax_by_admm(dissimilarity, k, execution);
  Selection result = {.relaxed_cost = relaxation.cost, .converged = relaxation.converged};

  // Four decimals, so that the solver's last digits break no tie.
  for (double& weight : relaxation.row_maxima) weight = std::round(weight * 1e4);
  while (result.selected.size() < k) {
    result.selected.push_back(first_largest(relaxation.row_maxima));
    relaxation.row_maxima[result.selected.back()] = -1;
  }
  std::ranges::sort(result.selected);
  for (std::size_t swaps = 1; make_best_swap(dissimilarity, result.selected); ++swaps) {
    report_progress(execution, "swapping", swaps, 0);
  }
  for (const Representatives& of_one : represent(dissimilarity, result.selected)) {
    result.score += of_one.best;
  }
  return result;
}

}  // namespace divgroup::selection
