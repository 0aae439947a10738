#include "data/matrix_rows.hpp"

namespace divgroup {

void load_row(const MatrixView& matrix, std::size_t row, double* values) {
  with_values_of(matrix, [row, values, columns = matrix.columns](const auto& value) {
    for (std::size_t column = 0; column < columns; ++column) values[column] = value(row, column);
  });
}

double normalise(std::span<double> values, double squares, std::int32_t* direction) {
  const RowLength length =
      length_of(values.size(), [&](std::size_t i) { return values[i]; }, squares);
  if (std::isnan(length.scaled) || direction == nullptr) return length.length();
  if (length.exponent != 0) {
    for (double& value : values) value = std::ldexp(value, -length.exponent);
  }
  const double scale = length.scale();
  for (std::size_t i = 0; i < values.size(); ++i) direction[i] = direction_of(values[i], scale);
  return length.length();
}

}  // namespace divgroup
