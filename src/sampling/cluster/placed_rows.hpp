#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backend/points.hpp"
#include "sampling/cluster/message.hpp"
#include "support/large_vector.hpp"

namespace divgroup {

/// What turns any row of a cluster's matrix into the same point on every machine.
struct RowFormat {
  NumberType type = NumberType::kFloat32;
  std::size_t columns = 0;
  bool euclidean = false;
  bool centred = false;        ///< Whether the first row is the origin.
  int exponent = 0;            ///< As in Ruler.
  std::string first_row = {};  ///< Only under the Euclidean metric.

  [[nodiscard]] std::size_t row_bytes() const { return columns * size_of(type); }

  /// Of rows that lie end to end.
  [[nodiscard]] MatrixView view_of(std::string_view rows) const {
    return {rows.data(), type, rows.size() / row_bytes(), columns,
            static_cast<std::ptrdiff_t>(columns)};
  }

  void write(MessageWriter& to) const;
  static RowFormat read(MessageReader& from);
};

/// Points of some rows where they lie, followed by *guests*: copies of rows from other machines.
class PlacedRows {
 public:
  /// `lengths` are the chunks' rows', from the origin. The chunks must outlive this.
  PlacedRows(RowFormat format, std::span<const MatrixView> chunks, std::span<const double> lengths,
             std::size_t guests);

  /// Of these guests alone.
  PlacedRows(const RowFormat& format, std::string_view rows);

  PlacedRows(const PlacedRows&) = delete;
  PlacedRows& operator=(const PlacedRows&) = delete;

  [[nodiscard]] const RowFormat& format() const { return format_; }

  /// Puts rows, which lie end to end, in place of the guests from this one on.
  void admit(std::size_t guest, std::string_view rows);

  [[nodiscard]] const Points& points() const { return points_; }

  /// The same, in which the guests are points like any other.
  [[nodiscard]] Points all_alike() const {
    Points all = points_;
    all.guests = 0;
    return all;
  }

  /// A point's row, as it is stored.
  [[nodiscard]] std::string_view row_of(std::uint32_t position) const {
    return {static_cast<const char*>(in_place_.row(rows_[position]).data), format_.row_bytes()};
  }

 private:
  RowFormat format_;
  std::vector<double> origin_;
  LargeVector<char> guests_;
  RowsInPlace in_place_;
  std::vector<double> lengths_;
  std::vector<std::uint32_t> rows_;
  std::vector<double> factors_;
  Points points_;
};

}  // namespace divgroup
