#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "backend/backend.hpp"
#include "backend/simd.hpp"
#include "grouping/entropy/many_columns/column_loads.hpp"

namespace divgroup {

struct Offer {
  double cost = 0;
  std::uint32_t group = 0;
};

/// A *run* of words with the same row.
struct EqualRows {
  CountRow row;
  std::span<const std::uint32_t> words;
  std::size_t picks = 0;  ///< The groups that will be asked for, in all.
};

/// Finds the cheapest groups for one row after another, under the loads as they are at the time.
/// Every kind gives the same answers.
class Chooser {
 public:
  Chooser() = default;
  Chooser(const Chooser&) = delete;
  Chooser& operator=(const Chooser&) = delete;
  virtual ~Chooser() = default;

  /// How many rows are best announced at once.
  [[nodiscard]] virtual std::size_t batch() const { return 64; }

  /// Names the rows that will be asked about once this returns. It first calls `meanwhile`, which
  /// may still ask about the rows before.
  virtual void announce(std::span<const EqualRows> /*runs*/,
                        const std::function<void()>& meanwhile) {
    meanwhile();
  }

  /// Turns to the announced row of this index.
  virtual void begin_row(CountRow row, std::size_t index) = 0;

  /// Appends the `count` cheapest groups outside `excluded`, by rising id. A tie goes to the
  /// lowest.
  virtual void cheapest(std::span<const std::uint32_t> excluded, std::size_t count,
                        std::vector<std::uint32_t>& groups) = 0;

  /// Appends the group of each of up to `most` copies of the row, and of one at least, if each in
  /// turn were added to its cheapest. Adding them must be the next change.
  virtual void cheapest_in_turn(std::size_t /*most*/, std::vector<std::uint32_t>& groups) {
    cheapest({}, 1, groups);
  }

  /// Writes the row's cost in each of the groups.
  virtual void price(std::span<const std::uint32_t> groups, double* costs) = 0;

  /// Appends the lowest groups that cost no more than `limit`, up to `most` of them.
  virtual void affordable(double limit, std::size_t most, std::vector<Offer>& offers) = 0;

  /// Must follow every change of the loads: the row was added to the groups, or removed.
  virtual void changed(CountRow row, std::span<const std::uint32_t> groups, bool removed) = 0;
};

using ChooserMaker = std::function<std::unique_ptr<Chooser>(const ColumnLoads&)>;

/// Tries every group, one at a time.
std::unique_ptr<Chooser> make_plain_chooser(const ColumnLoads& loads);

/// For one column, where it keeps the groups in order of load.
std::unique_ptr<Chooser> make_lightest_chooser(const ColumnLoads& loads);

/// What a chooser uses of a back end.
struct Screening {
  std::function<void(const TileCostTask&, std::span<ListWord>)> list;
  ScreenPace pace;
};

inline Screening screening_by(Backend& backend) {
  return {std::bind_front(&Backend::least_tile_costs, &backend), backend.screen_pace()};
}

/// Works a tile at a time. With a `screen`, that first lists the best tiles for a batch of rows.
std::unique_ptr<Chooser> make_tile_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels,
                                           const Screening& screen = {});

/// Rules groups out in single precision, and works a tile at a time where that fails.
std::unique_ptr<Chooser> make_sieve_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels);

/// With no more groups than this, a row is quicker to sieve than to screen.
inline constexpr std::size_t kMostUnscreenedGroups = 1024;

}  // namespace divgroup
