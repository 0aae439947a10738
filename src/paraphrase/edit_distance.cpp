#include "paraphrase/edit_distance.hpp"
#include "support/progress.hpp"

namespace divgroup::selection {
namespace {

/// Myers' bit-parallel algorithm (1999). A column of the usual table is held as the differences
/// between neighbouring cells, one bit for each token of the pattern, 64 to a block.
class Pattern {
 public:
  Pattern(const Sequence& pattern, std::size_t vocabulary)
      : size_(pattern.size()), blocks_((size_ + 63) / 64), matches_(vocabulary * blocks_.size()) {
    for (std::size_t at = 0; at < size_; ++at) {
      matches_[pattern[at] * blocks_.size() + at / 64] |= std::uint64_t{1} << (at % 64);
    }
  }

  std::size_t distance_to(const Sequence& text) {
    std::ranges::fill(blocks_, Steps{~std::uint64_t{0}, 0});
    std::size_t distance = size_;
    for (const std::uint32_t token : text) {
      Steps carry = {1, 0};  // the table's top row counts up
      Steps across;
      for (std::size_t block = 0; block < blocks_.size(); ++block) {
        across = advance(blocks_[block], matches_[token * blocks_.size() + block], carry);
        carry = {across.up >> 63, across.down >> 63};
      }
      const std::size_t last = (size_ - 1) % 64;
      distance = distance + (across.up >> last & 1) - (across.down >> last & 1);
    }
    return distance;
  }

 private:
  /// The cells that are one more, and one less, than their neighbour.
  struct Steps {
    std::uint64_t up = 0;
    std::uint64_t down = 0;
  };

  /// Moves a block on by one column, and returns the steps from the old column to the new.
  static Steps advance(Steps& column, std::uint64_t match, Steps carry) {
    const std::uint64_t vertical = match | column.down;
    match |= carry.down;
    const std::uint64_t horizontal = (((match & column.up) + column.up) ^ column.up) | match;
    const Steps across = {column.down | ~(horizontal | column.up), column.up & horizontal};
    const Steps above = {across.up << 1 | carry.up, across.down << 1 | carry.down};
    column = {above.down | ~(vertical | above.up), above.up & vertical};
    return across;
  }

  std::size_t size_;
  std::vector<Steps> blocks_;
  std::vector<std::uint64_t> matches_;  // where each token is in the pattern
};

}  // namespace

Table edit_closeness(const Problem& problem, const Execution& execution) {
  const std::vector<Sequence>& candidates = problem.candidates;
  Table closeness(candidates.size(), candidates.size());
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    report_progress(execution, "comparing candidates", i * i, closeness.values().size());
    Pattern pattern(candidates[i], problem.rows.size());
    for (std::size_t j = 0; j <= i; ++j) {
      const auto edits = static_cast<double>(pattern.distance_to(candidates[j]));
      const auto tokens = static_cast<double>(candidates[i].size() + candidates[j].size());
      closeness[i][j] = closeness[j][i] = 1 - edits / tokens;
    }
  }
  return closeness;
}

}  // namespace divgroup::selection
