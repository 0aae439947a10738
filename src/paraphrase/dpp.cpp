#include "paraphrase/dpp.hpp"

#include <fmt/format.h>

#include <Eigen/Eigenvalues>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "divgroup/error.hpp"
#include "divgroup/limits.hpp"
#include "paraphrase/check_kernel.hpp"
#include "support/progress.hpp"

namespace divgroup::selection {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using KernelView = Eigen::Map<const MatrixXd>;  // symmetric, so a row is a column

constexpr double kLeastEigenvalue = 1e-9;
constexpr double kLogOfZero = -std::numeric_limits<double>::infinity();

/// A Cholesky factor that grows by one pick at a time (Chen et al. 2018). A row's gain is the
/// factor by which picking it would multiply the picks' determinant.
class GrowingFactor {
 public:
  GrowingFactor(const double* kernel, Index size, std::size_t k)
      : kernel_(kernel, size, size),
        factor_(size, static_cast<Index>(k)),
        gains_(kernel_.diagonal()) {}

  /// Those of earlier picks are 0, or below it by rounding.
  [[nodiscard]] std::span<const double> gains() const {
    return {gains_.data(), static_cast<std::size_t>(gains_.size())};
  }
  [[nodiscard]] bool is_finite() const { return std::isfinite(gains_.sum()); }
  [[nodiscard]] const std::vector<std::uint32_t>& picks() const { return picks_; }
  [[nodiscard]] double log_determinant() const { return log_determinant_; }

  /// About how far the row's gain moves when each entry of the kernel is off by its own size. It
  /// grows with the weights that express the row through the picks.
  [[nodiscard]] double sensitivity(std::uint32_t row) const {
    VectorXd weights = factor_.row(row).head(std::ssize(picks_));
    double sum = kernel_(row, row);
    for (Index at = weights.size(); at-- > 0;) {
      const std::uint32_t pick = picks_[at];
      const double weight = weights[at] / factor_(pick, at);
      weights.head(at) -= weight * factor_.row(pick).head(at).transpose();
      sum += weight * weight * kernel_(pick, pick);
    }
    return sum;
  }

  void pass_over(std::uint32_t row) { gains_[row] = 0; }

  void pick(std::uint32_t row) {
    const Index done = std::ssize(picks_);
    auto column = factor_.col(done);
    column = kernel_.col(row);
    column.noalias() -= factor_.leftCols(done) * factor_.row(row).head(done).transpose();
    column *= 1 / std::sqrt(gains_[row]);
    log_determinant_ += std::log(gains_[row]);
    gains_ -= column.cwiseAbs2();
    gains_[row] = 0;
    picks_.push_back(row);
  }

 private:
  KernelView kernel_;
  MatrixXd factor_;
  VectorXd gains_;
  std::vector<std::uint32_t> picks_;
  double log_determinant_ = 0;
};

/// Stops early when no gain can be told from 0, in entries with that epsilon.
void pick_greedily(GrowingFactor& factor, std::size_t k, double epsilon,
                   const Execution& execution) {
  const double tie = kTie * std::max(std::ranges::max(factor.gains()), 0.0);
  while (factor.is_finite() && factor.picks().size() < k) {
    report_progress(execution, "picking", factor.picks().size(), k);
    const std::uint32_t row = first_largest(factor.gains(), tie);
    if (factor.gains()[row] <= tie) break;
    const double noise = 8 * epsilon;  // that of a double is far below the tie
    const bool is_noise = noise > kTie && factor.gains()[row] <= noise * factor.sensitivity(row);
    is_noise ? factor.pass_over(row) : factor.pick(row);
  }
  if (!factor.is_finite()) throw InputError("the kernel holds NaN, infinity or a huge number");
}

double log_of_sum(double log_a, double log_b) {
  const auto [low, high] = std::minmax(log_a, log_b);
  return low == kLogOfZero ? high : high + std::log1p(std::exp(low - high));
}

/// Keeps k eigenvalues, with a probability in proportion to their product (Kulesza and Taskar
/// 2012). Returns their places.
std::vector<Index> draw_eigenvalues(const VectorXd& values, Index k, Random& random) {
  // At (l, m): the log of the sum of all products of l among the first m values.
  MatrixXd sums = MatrixXd::Constant(k + 1, values.size() + 1, kLogOfZero);
  sums.row(0).setZero();
  const auto with_last = [&](Index l, Index m) {
    return std::log(values[m - 1]) + sums(l - 1, m - 1);
  };
  for (Index m = 1; m <= values.size(); ++m) {
    for (Index l = 1; l <= k; ++l) sums(l, m) = log_of_sum(sums(l, m - 1), with_last(l, m));
  }
  std::vector<Index> kept;
  for (Index m = values.size(), l = k; l > 0; --m) {  // at m = l the probability is exactly 1
    if (random.uniform() <= std::exp(with_last(l, m) - sums(l, m))) {
      kept.push_back(m - 1);
      --l;
    }
  }
  return kept;
}

/// An index, with a probability in proportion to its weight if that is positive.
std::uint32_t draw_index(std::span<const double> weights, Random& random) {
  std::vector<double> sums;
  double sum = 0;
  for (const double weight : weights) sums.push_back(sum += std::max(weight, 0.0));
  const auto drawn = std::ranges::lower_bound(sums, random.uniform() * sum);
  return static_cast<std::uint32_t>(drawn - sums.begin());
}

/// A symmetric matrix's eigenvalues, and its eigenvectors on demand, since those cost most.
class Spectrum {
 public:
  /// The solver needs the largest entry to be about 1.
  Spectrum(const MatrixXd& matrix, const Execution& execution)
      : execution_(execution), reduced_(matrix) {
    report_step();
    solve(Eigen::EigenvaluesOnly);
    values_ = solver_.eigenvalues();
  }

  /// Rising.
  [[nodiscard]] const VectorXd& values() const { return values_; }

  /// The sum of weight * v * v' over the eigenvectors v at some places.
  MatrixXd blend(const std::vector<Index>& places, const VectorXd& weights) {
    if (!std::exchange(has_vectors_, true)) solve(Eigen::ComputeEigenvectors);
    const MatrixXd chosen =
        solver_.eigenvectors()(Eigen::all, places) * weights.cwiseSqrt().asDiagonal();
    const MatrixXd vectors = reduced_.matrixQ() * chosen;
    report_step();
    return vectors * vectors.transpose();
  }

 private:
  void report_step() { report_progress(execution_, "decomposing", ++steps_, 0); }

  void solve(int what) {
    solver_.computeFromTridiagonal(reduced_.diagonal(), reduced_.subDiagonal(), what);
    if (solver_.info() != Eigen::Success) {
      throw InputError("the kernel's eigenvalues did not converge; use another method");
    }
    report_step();
  }

  const Execution& execution_;
  Eigen::Tridiagonalization<MatrixXd> reduced_;
  Eigen::SelfAdjointEigenSolver<MatrixXd> solver_;
  VectorXd values_;
  bool has_vectors_ = false;
  std::size_t steps_ = 0;
};

}  // namespace

Table dpp_kernel(const Table& similarity, std::span<const double> fidelity) {
  Table kernel(fidelity.size(), fidelity.size());
  for (std::size_t i = 0; i < fidelity.size(); ++i) {
    for (std::size_t j = 0; j < fidelity.size(); ++j) {
      kernel[i][j] = fidelity[i] * fidelity[j] * (similarity[i][j] + similarity[j][i]) / 2;
    }
  }
  return kernel;
}

Selection select_by_dpp(const Table& kernel, std::size_t k, Random* random,
                        const Execution& execution) {
  const auto size = static_cast<Index>(kernel.rows());
  MatrixXd repaired = KernelView(kernel.values().data(), size, size);
  const double scale = repaired.cwiseAbs().maxCoeff();
  if (scale > 0) {
    repaired /= scale;
  } else {
    repaired.setIdentity();
  }
  Spectrum spectrum(repaired, execution);
  const double largest = spectrum.values()[size - 1];
  const VectorXd unrepaired = spectrum.values() / largest;
  const VectorXd values = unrepaired.cwiseMax(kLeastEigenvalue);
  repaired /= largest;
  std::vector<Index> raised((unrepaired.array() < kLeastEigenvalue).count());
  std::iota(raised.begin(), raised.end(), 0);
  if (!raised.empty())
    repaired += spectrum.blend(raised, (values - unrepaired).head(std::ssize(raised)));

  GrowingFactor factor(repaired.data(), size, k);
  if (random == nullptr) {
    pick_greedily(factor, k, 0, execution);
  } else {
    const std::vector<Index> kept = draw_eigenvalues(values, static_cast<Index>(k), *random);
    const MatrixXd projection = spectrum.blend(kept, VectorXd::Ones(std::ssize(kept)));
    GrowingFactor sampler(projection.data(), size, k);
    while (sampler.picks().size() < k) {
      report_progress(execution, "picking", sampler.picks().size(), k);
      sampler.pick(draw_index(sampler.gains(), *random));
      factor.pick(sampler.picks().back());
    }
  }
  return {.selected = factor.picks(),
          .score = factor.log_determinant(),
          .smallest_eigenvalue = spectrum.values()[0] * scale};
}

}  // namespace divgroup::selection

std::vector<std::uint32_t> divgroup::greedy_map(std::span<const double> kernel, std::size_t size,
                                                std::size_t k, const Execution& execution,
                                                const KernelOptions& options) {
  if (!(options.epsilon >= 0 && options.epsilon < 1)) {
    throw OptionError(
        fmt::format("greedy_map: epsilon is {}; it must be from 0 to below 1", options.epsilon));
  }
  if (size > limits::kWords || kernel.size() != size * size) {
    throw InputError(
        fmt::format("greedy_map: {0} numbers are not a kernel of {1} by {1}", kernel.size(), size));
  }
  k = std::min(k, size);
  if (k == 0) return {};
  if (options.check) selection::check_kernel(kernel, size, options.epsilon, execution);
  selection::GrowingFactor factor(kernel.data(), static_cast<Eigen::Index>(size), k);
  selection::pick_greedily(factor, k, options.epsilon, execution);
  return factor.picks();
}
