#include "kernels/grouping/tile_words.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace divgroup::gpu {
namespace {

BusWord sum_of_words(std::span<const BusWord> words) {
  BusWord sum = 0;
  for (std::size_t at = 0; at < words.size(); ++at) sum += weighed(words[at], at);
  return sum;
}

BusWord word_of_halves(std::size_t low, std::size_t high) { return BusWord{high} << 32 | low; }

}  // namespace

void TileWords::write_state(const LoadsView& view, std::size_t first, std::size_t count,
                            std::byte* bytes) {
  const std::size_t cells = view.columns * view.stride;
  BusWord sum = first == 0 ? 0 : state_sum_;
  const auto write = [&](std::size_t at, BusWord word) {
    sum += weighed(word, at);
    std::memcpy(bytes + (at - first) * sizeof word, &word, sizeof word);
  };
  const double* loads = view.loads;
  std::size_t at = first;
  for (const std::size_t end = std::min(first + count, cells); at < end; ++at)
    write(at, static_cast<BusWord>(static_cast<std::int64_t>(loads[at])));
  for (; at < first + count; ++at) {
    const std::size_t past = at - cells;
    write(at, std::bit_cast<BusWord>(past < view.columns ? view.weights[past]
                                                         : view.small_costs[past - view.columns]));
  }
  state_sum_ = sum;
}

std::span<const BusWord> TileWords::input_of(const TileCostTask& task) {
  const auto add_terms = [&](std::span<const Term> terms) {
    for (const auto [column, count] : terms) {
      input_.push_back(column);
      input_.push_back(count);
    }
  };
  input_.assign(1, 0);
  listed_tiles_ = 0;
  for (std::size_t row = 0, terms = 0; row < task.rows.size(); ++row) {
    input_.push_back(word_of_halves(terms += task.rows[row].size(), task.list_starts[row + 1]));
    listed_tiles_ += task.listed_tiles(row);
  }
  for (const CountRow row : task.rows) add_terms(row);
  if (task.is_first) return input_;
  add_terms(task.changed_terms);
  BusWord change_of_sum = 0;
  for (const auto [group, first_term] : task.changes) {
    input_.push_back(word_of_halves(group, first_term));
    for (const Term* term = &task.changed_terms[first_term]; term->count != 0; ++term)
      change_of_sum += weighed(term->count, term->column * task.loads.stride + group);
  }
  state_sum_ += change_of_sum;
  return input_;
}

bool TileWords::read(std::span<const BusWord> output, std::span<ListWord> lists) const {
  const std::span<const BusWord> listed = output.subspan(kVerdictWords);
  std::memcpy(lists.data(), listed.data(), lists.size_bytes());
  return output[kSumOfWords] == state_sum_ + sum_of_words(input_) + sum_of_words(listed) &&
         output[kWrongTiles] == 0 && output[kTilesUpToLast] == listed_tiles_;
}

}  // namespace divgroup::gpu
