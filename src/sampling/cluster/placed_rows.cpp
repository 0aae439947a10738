#include "sampling/cluster/placed_rows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace divgroup {

void RowFormat::write(MessageWriter& to) const {
  to.put(type, columns, euclidean, centred, exponent);
  to.put_list(first_row);
}

RowFormat RowFormat::read(MessageReader& from) {
  return {from.get<NumberType>(), from.get<std::size_t>(), from.get<bool>(),
          from.get<bool>(),       from.get<int>(),         std::string(from.get_text())};
}

PlacedRows::PlacedRows(RowFormat format, std::span<const MatrixView> chunks,
                       std::span<const double> lengths, std::size_t guests)
    : format_(std::move(format)),
      origin_(round_up(format_.columns, 4)),
      guests_(guests * format_.row_bytes()),
      lengths_(lengths.size() + guests) {
  if (format_.centred) load_row(format_.view_of(format_.first_row), 0, origin_.data());
  for (const MatrixView& chunk : chunks) in_place_.add(chunk);
  in_place_.add(format_.view_of({guests_.data(), guests_.size()}));
  std::ranges::copy(lengths, lengths_.begin());
  rows_.reserve(lengths_.size());
  for (std::uint32_t row = 0; row < lengths_.size(); ++row) {
    if (format_.euclidean) factors_.push_back(std::ldexp(lengths_[row], -format_.exponent));
    if (format_.euclidean || row >= lengths.size() || lengths[row] != 0) rows_.push_back(row);
  }
  points_ = {.directions = {.stride = origin_.size(),
                            .in_place = &in_place_,
                            .lengths = lengths_.data(),
                            .origin = format_.centred ? origin_.data() : nullptr},
             .stride = origin_.size(),
             .rows = rows_,
             .factors = factors_,
             .from_first_row = format_.centred,
             .guests = guests};
}

PlacedRows::PlacedRows(const RowFormat& format, std::string_view rows)
    : PlacedRows(format, {}, {}, rows.size() / format.row_bytes()) {
  admit(0, rows);
}

void PlacedRows::admit(std::size_t guest, std::string_view rows) {
  std::ranges::copy(rows, guests_.data() + guest * format_.row_bytes());
  const MatrixView view = format_.view_of(rows);
  std::vector<double> values(origin_.size());
  for (std::size_t at = 0; at < view.rows; ++at) {
    const std::size_t position = points_.own() + guest + at;
    load_row(view, at, values.data());
    for (std::size_t i = 0; i < view.columns; ++i) values[i] -= origin_[i];
    const double length = lengths_[rows_[position]] = normalise(values, nullptr);
    if (format_.euclidean) factors_[position] = std::ldexp(length, -format_.exponent);
  }
}

}  // namespace divgroup
