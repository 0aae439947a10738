#include "backend/reference/reference_backend.hpp"

#include <algorithm>
#include <limits>

#include "backend/similarity_bound.hpp"

namespace divgroup {
namespace {

/// Lines 5 to 8 of Algorithm 4 for one word: try every update with every group.
Nomination best_operation(const ScanInput& input, std::size_t word) {
  const std::uint64_t count = input.counts[word];
  Nomination best;
  if (count == 0) return best;  // such a word changes no load

  const bool assigned = input.partner_of[word] != kNone;
  const std::uint64_t rest = assigned ? input.partners[input.partner_of[word]].rest : 0;
  if (assigned && input.rules.may_remove) {
    const Nomination removal{remove_gain(count, rest, input.rules.total), kNone};
    if (better(removal, best)) best = removal;
  }
  for (std::uint32_t index = 0; index < input.partners.size(); ++index) {
    const Partner& partner = input.partners[index];
    const double gain = assigned ? trade_gain(count, rest, partner.count, partner.rest)
                                 : place_gain(count, partner, input.rules);
    if (better({gain, index}, best)) best = {gain, index};
  }
  return best;
}

std::int64_t similarity(const UnitRows& rows, std::size_t a, std::size_t b) {
  std::int64_t sum = 0;
  for (std::size_t i = 0; i < rows.stride; ++i) sum += std::int64_t{rows[a][i]} * rows[b][i];
  return sum;
}

class ReferenceBackend final : public Backend {
 public:
  std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) override {
    std::vector<Nomination> nominations;
    for (std::size_t word = 0; word < input.counts.size(); ++word) {
      tick(word, input.counts.size());
      nominations.push_back(best_operation(input, word));
    }
    return nominations;
  }

  /// Lines 3 to 13 of Algorithm 3. The least distance to the picks is the greatest similarity.
  std::vector<std::uint32_t> farthest_first(const UnitRows& rows, std::uint32_t first,
                                            std::size_t limit, const Tick& tick) override {
    std::vector<std::uint32_t> order = {first};
    std::vector<bool> picked(rows.size());
    std::vector<std::int64_t> nearest(rows.size(), std::numeric_limits<std::int64_t>::min());
    while (order.size() < limit) {
      tick(order.size(), limit);
      picked[order.back()] = true;
      std::uint32_t farthest = kNone;
      for (std::uint32_t row = 0; row < rows.size(); ++row) {
        if (picked[row]) continue;
        nearest[row] = std::max(nearest[row], similarity(rows, row, order.back()));
        if (farthest == kNone || nearest[row] < nearest[farthest]) farthest = row;
      }
      order.push_back(farthest);
    }
    return order;
  }

  std::vector<Choice> shortlist(const CodedRows& rows, const CodedRows& columns,
                                std::span<const float> offsets) override {
    const std::size_t stride = rows.stride();
    std::vector<Choice> lists;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      std::vector<Choice> all(kShortlist);
      for (std::uint32_t column = 0; column < columns.size(); ++column) {
        std::int32_t product = 0;
        for (std::size_t i = 0; i < stride; ++i) {
          product += rows.codes[row * stride + i] * columns.codes[column * stride + i];
        }
        all.push_back(
            {filter_score(product, rows.scales[row], {columns.scales[column], offsets[column]}),
             column});
      }
      const auto last = all.begin() + kShortlist;
      std::ranges::partial_sort(all, last, [](Choice a, Choice b) { return better(a, b); });
      lists.insert(lists.end(), all.begin(), last);
    }
    return lists;
  }
};

}  // namespace

std::unique_ptr<Backend> make_reference_backend() { return std::make_unique<ReferenceBackend>(); }

}  // namespace divgroup
