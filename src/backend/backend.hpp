#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "backend/entropy_gain.hpp"
#include "backend/shortlist.hpp"

// The heavy steps of the methods. The back ends in reference/, cpu/ and kernels/ implement them,
// and give the same bytes.
namespace divgroup {

/// Told of each step's advance, on the calling thread. It throws to cancel.
using Tick = std::function<void(std::uint64_t done, std::uint64_t total)>;

/// A grouping, complete or not, laid out for a scan.
struct ScanInput {
  std::span<const std::uint64_t> counts;      ///< For each word.
  std::span<const std::uint32_t> partner_of;  ///< For each word: its entry in `partners`, or kNone.

  /// One entry of count 0 for every group, and one for each other count that occurs in a group.
  /// Sorted by count, then rest, then group.
  std::span<const Partner> partners;

  ScanRules rules;
};

/// Directions as Vectors holds them.
struct UnitRows {
  const std::int32_t* data = nullptr;
  std::size_t stride = 0;  ///< A multiple of 4, at least the dimensions. The padding is zero.

  /// The rows that take part, rising. Everything else counts positions in this list.
  std::span<const std::uint32_t> rows;

  [[nodiscard]] std::size_t size() const { return rows.size(); }
  [[nodiscard]] const std::int32_t* operator[](std::size_t position) const {
    return data + rows[position] * stride;
  }
};

/// Settings that change speed and never results. Tests vary them; 0 lets the back end choose.
struct Tuning {
  std::size_t batch = 0;  ///< The most candidates in a round of farthest-first.
  std::size_t tile = 0;   ///< The most rows in a piece of a round's matrix product.
};

/// One thread at a time may use a back end.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Each word's best operation over all groups, by the rule of better().
  virtual std::vector<Nomination> scan(const ScanInput& input, const Tick& tick) = 0;

  /// The first `limit` positions, 1 <= limit <= rows.size(), of the farthest-first order: each next
  /// pick has the lowest similarity to its most similar earlier pick, then the lowest position.
  /// Ticks count picks.
  virtual std::vector<std::uint32_t> farthest_first(const UnitRows& rows, std::uint32_t first,
                                                    std::size_t limit, const Tick& tick) = 0;

  /// kShortlist choices for each row, best first: the columns of the highest filter_score(), with
  /// an offset for each column. Neither side may be empty.
  virtual std::vector<Choice> shortlist(const CodedRows& rows, const CodedRows& columns,
                                        std::span<const float> offsets) = 0;
};

}  // namespace divgroup
