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

/// Finds the cheapest groups for one row after another, under the loads as they are at the time.
/// Every kind gives the same answers.
class Chooser {
 public:
  Chooser() = default;
  Chooser(const Chooser&) = delete;
  Chooser& operator=(const Chooser&) = delete;
  virtual ~Chooser() = default;

  /// How many rows are best announced at once.
  [[nodiscard]] virtual std::size_t batch() const = 0;

  /// The rows that will be asked about next. They must last until the next call.
  virtual void announce(std::span<const CountRow> rows) = 0;

  /// Turns to one of those rows.
  virtual void begin_row(std::size_t index) = 0;

  /// Appends the `count` cheapest groups outside `excluded`, by rising id. A tie goes to the
  /// lowest.
  virtual void cheapest(std::span<const std::uint32_t> excluded, std::size_t count,
                        std::vector<std::uint32_t>& groups) = 0;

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

/// Works a tile at a time. With a `screen`, that back end first finds each tile's least cost for a
/// batch of rows.
std::unique_ptr<Chooser> make_tile_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels,
                                           Backend* screen = nullptr, std::size_t batch = 64);

/// Rules groups out in single precision, and leaves the rows for which that fails to `fallback`.
std::unique_ptr<Chooser> make_sieve_chooser(const ColumnLoads& loads, const cpu::Kernels& kernels,
                                            std::unique_ptr<Chooser> fallback);

/// With no more groups than this, a row is quicker to sieve than to screen.
inline constexpr std::size_t kMostUnscreenedGroups = 1024;

}  // namespace divgroup
