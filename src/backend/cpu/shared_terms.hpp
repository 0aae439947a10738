#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "backend/tile_costs.hpp"

namespace divgroup::cpu {

/// Lays rows out as a RowBatch.
class SharedTerms {
 public:
  /// Valid until the next call.
  RowBatch of(std::span<const CountRow> rows) {
    const auto key = [](const Term& term) { return std::pair(term.column, term.count); };
    terms_.clear();
    for (const CountRow row : rows) terms_.insert(terms_.end(), row.begin(), row.end());
    std::ranges::sort(terms_, {}, key);
    terms_.erase(std::ranges::unique(terms_).begin(), terms_.end());
    term_of_.clear();
    ends_.clear();
    for (const CountRow row : rows) {
      for (const Term& term : row) {
        const auto found = std::ranges::lower_bound(terms_, key(term), {}, key);
        term_of_.push_back(static_cast<std::uint32_t>(found - terms_.begin()));
      }
      ends_.push_back(static_cast<std::uint32_t>(term_of_.size()));
    }
    return {terms_.data(), terms_.size(), term_of_.data(), ends_.data(), rows.size()};
  }

 private:
  std::vector<Term> terms_;
  std::vector<std::uint32_t> term_of_;
  std::vector<std::uint32_t> ends_;
};

}  // namespace divgroup::cpu
