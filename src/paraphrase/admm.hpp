#pragma once

#include <cstddef>
#include <vector>

#include "paraphrase/problem.hpp"

namespace divgroup::selection {

struct Relaxation {
  std::vector<double> row_maxima;  ///< Of Z: how far each candidate is a representative.
  double cost = 0;
  bool converged = false;
};

/// Minimises the sum of D[i][j] * Z[i][j] over Z >= 0 whose columns sum to 1 and whose row maxima
/// sum to at most k (Elhamifar et al. 2016). D is square and not negative.
Relaxation relax_by_admm(const Table& dissimilarity, std::size_t k, const Execution& execution);

}  // namespace divgroup::selection
