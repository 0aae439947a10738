#include "sampling/farthest_first/tree_shape.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "support/large_vector.hpp"
#include "support/rounding.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kBins = 128;

/// Sorts the rows into bins along their direction, and returns where to cut them: after whole
/// leaves, not too near an end, and where the two sides' means lie farthest apart for their sizes.
/// That finds the space between two clusters, where halving would leave a leaf astride it.
std::size_t cut(std::span<std::uint32_t> rows, std::span<const float> along) {
  const auto [low, high] = std::ranges::minmax(along);
  const float per_bin = high > low ? (kBins - 1) / std::max(high - low, 0x1p-60F) : 0;
  const auto bin_of = [&, least = low](float x) {
    return static_cast<std::size_t>((x - least) * per_bin);
  };
  std::array<std::uint32_t, kBins + 1> starts = {};
  for (const float x : along) ++starts[bin_of(x) + 1];
  double total = 0;
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    total += static_cast<double>(bin) * starts[bin + 1];
    starts[bin + 1] += starts[bin];
  }

  const std::size_t leaves = divide_up(rows.size(), kPanel);
  const std::size_t margin = std::max<std::size_t>(1, leaves / 8);
  const auto size = static_cast<double>(rows.size());
  std::size_t best = leaves / 2 * kPanel;
  double best_score = 0;
  double passed = 0;  // the sum over the bins that are wholly on the left
  for (std::size_t leaf = margin, bin = 0; leaf <= leaves - margin; ++leaf) {
    const auto left = static_cast<double>(leaf * kPanel);
    for (; starts[bin + 1] <= leaf * kPanel; ++bin) {
      passed += static_cast<double>(bin) * (starts[bin + 1] - starts[bin]);
    }
    const double lead =
        passed + static_cast<double>(bin) * (left - starts[bin]) - total * left / size;
    if (const double score = lead * lead / (left * (size - left)); score > best_score) {
      best_score = score;
      best = leaf * kPanel;
    }
  }

  // Only the bin that holds the cut needs an order within it.
  std::vector<std::pair<float, std::uint32_t>> sorted(rows.size());
  const auto after = std::ranges::upper_bound(starts, best);
  const std::array<std::size_t, 2> split_bin = {after[-1], after[0]};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    sorted[starts[bin_of(along[i])]++] = {along[i], rows[i]};
  }
  std::nth_element(sorted.data() + split_bin[0], sorted.data() + best,
                   sorted.data() + split_bin[1]);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = sorted[i].second;
  return best;
}

}  // namespace

TreeShape shape_tree(std::vector<std::uint32_t> rows, std::size_t branch_rows, OrderEngine& engine,
                     ThreadTeam& team) {
  branch_rows = std::clamp(branch_rows, kPanel, kPanel * kPanel);
  TreeShape shape{std::move(rows), {}};
  std::vector<Part> level;
  const auto add = [&](Part part, std::size_t parent_size) {
    if (part.size() <= branch_rows && parent_size > branch_rows) shape.branches.push_back(part);
    if (part.size() > kPanel) level.push_back(part);
  };
  if (!shape.rows.empty()) add({0, static_cast<std::uint32_t>(shape.rows.size())}, SIZE_MAX);

  LargeVector<float> along(shape.rows.size());
  while (!level.empty()) {
    const std::vector<Part> parts = std::exchange(level, {});
    engine.project(shape.rows, parts, along);
    std::vector<std::uint32_t> cuts(parts.size());
    team.run_ranges(parts.size(), 1 + parts.size() / 256, [&](auto begin, auto end, unsigned) {
      for (std::size_t i = begin; i < end; ++i) {
        const Part part = parts[i];
        cuts[i] = part.begin + cut(std::span(shape.rows).subspan(part.begin, part.size()),
                                   std::span(along).subspan(part.begin, part.size()));
      }
    });
    for (std::size_t i = 0; i < parts.size(); ++i) {
      add({parts[i].begin, cuts[i]}, parts[i].size());
      add({cuts[i], parts[i].end}, parts[i].size());
    }
  }
  std::ranges::sort(shape.branches, {}, &Part::begin);
  return shape;
}

}  // namespace divgroup
