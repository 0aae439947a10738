#include "paraphrase/admm.hpp"

#include <cmath>
#include <numeric>

#include "support/progress.hpp"

// ADMM repeats three steps, where Z keeps the column sums and its copy C the limit on the rows:
//
//     Z = Simplex(C - U - D / rho);   C = Ball(Z + U);   U += Z - C
//
// Most cells of Z, C and U stay 0. Such a cell turns positive only once its -D / rho passes the
// level at which its column is cut, so a column takes up its cells in order of D, when they do.
// The iterates are those of the dense method.
namespace divgroup::selection {
namespace {

constexpr double kRho = 0.1;
constexpr int kMostIterations = 3000;
constexpr double kResidual = 1e-6;

struct Cell {
  std::uint32_t row = 0;
  std::uint32_t column = 0;
  double cost = 0;  // D / rho, after scaling
  double c = 0;
  double u = 0;
  double z = 0;
};

/// Where to cut values so that what lies above adds up to a given mass, and how many lie above.
struct Cut {
  double level = 0;
  double above = 0;
};

/// The cells of a row or a column, by falling value.
class Ranking {
 public:
  struct Item {
    double value = 0;
    std::uint32_t cell = 0;
  };

  void add(std::uint32_t cell) { items_.push_back({0, cell}); }
  [[nodiscard]] const std::vector<Item>& items() const { return items_; }

  /// An insertion sort, since an iteration barely changes the order.
  template <class ValueOf>
  void update(const ValueOf& value_of) {
    for (std::size_t next = 0; next < items_.size(); ++next) {
      const Item item = {value_of(items_[next].cell), items_[next].cell};
      std::size_t at = next;
      for (; at > 0 && items_[at - 1].value < item.value; --at) items_[at] = items_[at - 1];
      items_[at] = item;
    }
  }

  /// There must be a cell.
  [[nodiscard]] Cut cut(double mass) const {
    double excess = items_[0].value - mass;
    double above = 1;
    for (std::size_t at = 1; at < items_.size() && items_[at].value * above > excess; ++at) {
      excess += items_[at].value;
      ++above;
    }
    return {excess / above, above};
  }

 private:
  std::vector<Item> items_;
};

class Admm {
 public:
  Admm(const Table& dissimilarity, std::size_t k)
      : d_(dissimilarity),
        k_(static_cast<double>(k)),
        rows_(d_.rows()),
        columns_(d_.rows()),
        waiting_(d_.rows()),
        caps_(d_.rows()) {
    if (const double largest = std::ranges::max(d_.values()); largest > 0) scale_ /= largest;
    const auto size = static_cast<std::uint32_t>(d_.rows());
    std::vector<double> merits(size);
    for (std::uint32_t i = 0; i < size; ++i) {
      merits[i] = -std::accumulate(d_[i].begin(), d_[i].end(), 0.0);
    }
    const std::uint32_t medoid = first_largest(merits);
    for (std::uint32_t j = 0; j < size; ++j) {
      take_up(medoid, j).c = 1;
      for (std::uint32_t i = 0; i < size; ++i) {
        if (i != medoid) waiting_[j].emplace_back(d_[i][j] * scale_, i);
      }
      std::ranges::sort(waiting_[j], std::greater());
    }
  }

  /// One iteration. Returns the largest entry of Z - C and of the change in C.
  double step() {
    for (std::uint32_t j = 0; j < columns_.size(); ++j) project_on_simplex(j);
    find_caps();
    double residual = 0;
    for (Cell& cell : cells_) {
      const double c = std::min(cell.z + cell.u, caps_[cell.row]);
      residual = std::max({residual, std::abs(cell.z - c), std::abs(cell.c - c)});
      cell.u = cell.z + cell.u - c;  // never negative, so Ball has nothing to clip
      cell.c = c;
    }
    return residual;
  }

  [[nodiscard]] Relaxation result(bool converged) const {
    Relaxation relaxation = {std::vector<double>(rows_.size()), 0, converged};
    for (const Cell& cell : cells_) {
      relaxation.row_maxima[cell.row] = std::max(relaxation.row_maxima[cell.row], cell.z);
      relaxation.cost += d_[cell.row][cell.column] * cell.z;
    }
    return relaxation;
  }

 private:
  Cell& take_up(std::uint32_t i, std::uint32_t j) {
    rows_[i].add(static_cast<std::uint32_t>(cells_.size()));
    columns_[j].add(static_cast<std::uint32_t>(cells_.size()));
    return cells_.emplace_back(Cell{i, j, d_[i][j] * scale_});
  }

  void project_on_simplex(std::uint32_t j) {
    Ranking& column = columns_[j];
    double level = 0;
    while (true) {
      column.update(
          [&](std::uint32_t cell) { return cells_[cell].c - cells_[cell].u - cells_[cell].cost; });
      level = column.cut(1).level;
      if (waiting_[j].empty() || -waiting_[j].back().first <= level) break;
      take_up(waiting_[j].back().second, j);
      waiting_[j].pop_back();
    }
    for (const auto& [value, cell] : column.items()) cells_[cell].z = std::max(value - level, 0.0);
  }

  /// Ball caps the rows of Z + U, cutting the same mass off each, so that the caps sum to k. That
  /// sum is convex and piecewise linear in the mass. So after one step from the last iteration's
  /// mass, Newton's method is below the root, and it is there when a step stays on one piece.
  void find_caps() {
    for (Ranking& row : rows_) {
      row.update([&](std::uint32_t cell) { return cells_[cell].z + cells_[cell].u; });
    }
    for (bool first = true;; first = false) {
      double excess = -k_;
      double slope = 0;
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const Cut cut = rows_[i].items().empty() ? Cut{} : rows_[i].cut(mass_);
        caps_[i] = std::max(cut.level, 0.0);
        excess += caps_[i];
        if (cut.level > 0) slope += 1 / cut.above;
      }
      const double next = slope > 0 ? std::max(mass_ + excess / slope, 0.0) : 0;
      if (std::abs(excess) <= kTie * k_ || (!first && next <= mass_) || next == mass_) return;
      mass_ = next;
    }
  }

  const Table& d_;
  double k_;
  double scale_ = 1 / kRho;
  std::vector<Cell> cells_;
  std::vector<Ranking> rows_;
  std::vector<Ranking> columns_;
  std::vector<std::vector<std::pair<double, std::uint32_t>>> waiting_;  // cost and row, least last
  std::vector<double> caps_;
  double mass_ = 0;
};

}  // namespace

Relaxation relax_by_admm(const Table& dissimilarity, std::size_t k, const Execution& execution) {
  Admm admm(dissimilarity, k);
  for (int iteration = 0; iteration < kMostIterations; ++iteration) {
    report_progress(execution, "relaxing", iteration, kMostIterations);
    if (admm.step() <= kResidual) return admm.result(true);
  }
  return admm.result(false);
}

}  // namespace divgroup::selection
