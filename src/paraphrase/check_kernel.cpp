#include "paraphrase/check_kernel.hpp"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cfloat>
#include <cmath>

#include "divgroup/error.hpp"
#include "paraphrase/problem.hpp"
#include "support/large_vector.hpp"
#include "support/progress.hpp"

namespace divgroup::selection {
namespace {

/// By a Cholesky factorisation of the lower triangle, in place, in steps that can be cancelled.
bool is_positive_definite(Eigen::Map<Eigen::MatrixXd>& matrix, const Execution& execution) {
  constexpr Eigen::Index kStep = 128;
  const Eigen::Index size = matrix.rows();
  for (Eigen::Index at = 0; at < size; at += kStep) {
    report_progress(execution, "checking", at, size);
    const Eigen::Index width = std::min(kStep, size - at);
    const Eigen::Index rest = size - at - width;
    const Eigen::LLT<Eigen::MatrixXd> corner(matrix.block(at, at, width, width));
    if (corner.info() != Eigen::Success || !corner.matrixLLT().allFinite()) return false;
    if (rest == 0) break;
    auto below = matrix.block(at + width, at, rest, width);
    corner.matrixU().solveInPlace<Eigen::OnTheRight>(below);
    matrix.bottomRightCorner(rest, rest).selfadjointView<Eigen::Lower>().rankUpdate(below, -1);
  }
  return true;
}

}  // namespace

void check_kernel(std::span<const double> kernel, std::size_t size, double epsilon,
                  const Execution& execution) {
  LargeVector<double> copy(kernel.begin(), kernel.end());
  const auto rows = static_cast<Eigen::Index>(size);
  Eigen::Map<Eigen::MatrixXd> matrix(copy.data(), rows, rows);
  if (!matrix.allFinite()) throw InputError("the kernel holds NaN or infinity");
  const double largest = matrix.cwiseAbs().maxCoeff();
  if (largest == 0) return;

  // With a diagonal of ones, an entry is off by its own rounding and by that of the sums behind it,
  // which are taken in float32 at least.
  matrix /= largest;
  const Eigen::VectorXd scales = matrix.diagonal().cwiseMax(kTie).cwiseSqrt().cwiseInverse();
  for (Eigen::Index i = 0; i < rows; ++i) matrix.col(i).array() *= scales.array() * scales[i];
  const double error = std::max(kTie, epsilon + 15 * std::min<double>(epsilon, FLT_EPSILON));
  for (Eigen::Index i = 0; i < rows; ++i) {
    for (Eigen::Index j = 0; j < i; ++j) {
      if (std::abs(matrix(j, i) - matrix(i, j)) <= 4 * error) continue;
      throw InputError(fmt::format(
          "the kernel is not symmetric: it has {0} at [{2}, {3}] and {1} at [{3}, {2}]; give the "
          "mean of it and its transpose",
          kernel[i * size + j], kernel[j * size + i], i, j));
    }
  }
  matrix.diagonal().array() += error * matrix.norm();  // the most that rounding moves an eigenvalue
  if (is_positive_definite(matrix, execution)) return;
  throw InputError(
      "the kernel is not positive semidefinite, so it defines no DPP; set its negative eigenvalues "
      "to 0, or, if it was computed in a narrower type, give it in that type");
}

}  // namespace divgroup::selection
