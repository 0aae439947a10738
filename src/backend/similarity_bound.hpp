#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "backend/backend.hpp"
#include "support/host_device.hpp"

// An upper bound on the similarity of two rows, from 8-bit codes. It filters, and never decides.
//
// Shift the unit vectors by any centre m, y = x - m, and round each to y' = scale * code with error
// e = y - y'. With n the greater of |y| and |y'|, and any balance b > 0,
//
//   x1.x2 = y1.y2 + m.y1 + m.y2 + |m|^2
//   y1.y2 <= y1'.y2' + |e1| n2 + n1 |e2|                                     (Cauchy-Schwarz)
//         <= y1'.y2' + (|e1|^2 / b + b n1^2) / 2 + (|e2|^2 / b + b n2^2) / 2  (AM-GM)
//
// so x1.x2 <= scale1 scale2 (code1.code2) + offset1 + offset2 + |m|^2, with one offset for each
// row. The bound is tightest with m at the mean, which matters for vectors that crowd together, and
// b near the usual |e|/n.
namespace divgroup {

/// The similarity to the nearest pick before there is any.
inline constexpr std::int64_t kNoSimilarity = std::numeric_limits<std::int64_t>::min();

struct RowBound {
  float scale = 0;
  float offset = 0;
};

/// What all rows are coded with. `centre` points to `stride` values.
struct Coding {
  const double* centre = nullptr;
  std::size_t stride = 0;
  double centre_squared = 0;
  double balance = 1;
  int levels = 127;  ///< Codes run from -levels to levels.
};

/// Writes the `coding.stride` codes of a row. The offset allows for every rounding error here, in
/// filter_threshold() and in may_pass(), whatever the order of the sums and with or without fused
/// multiply-adds: those in float are relative, and those in double stay below 2^-34.
DIVGROUP_HOST_DEVICE inline RowBound encode_row(const std::int32_t* row, const Coding& coding,
                                                std::int8_t* codes) {
  constexpr double kUnit = 0x1p-30;
  double largest = 0x1p-40;  // keeps the scale a normal float for a row at the centre
  for (std::size_t i = 0; i < coding.stride; ++i) {
    const double size = fabs(row[i] * kUnit - coding.centre[i]);
    largest = size > largest ? size : largest;
  }
  const auto scale = static_cast<float>(largest / coding.levels);
  const double inverse = 1.0 / scale;
  double along_centre = 0;
  double squared = 0;
  double error_squared = 0;
  for (std::size_t i = 0; i < coding.stride; ++i) {
    const double y = row[i] * kUnit - coding.centre[i];
    const int code = static_cast<int>(y * inverse + 128.5) - 128;
    const double error = y - static_cast<double>(scale) * code;
    codes[i] = static_cast<std::int8_t>(code);
    along_centre += coding.centre[i] * y;
    squared += y * y;
    error_squared += error * error;
  }
  const double norm = sqrt(squared) + sqrt(error_squared);
  const double slack = (error_squared / coding.balance + coding.balance * norm * norm) / 2;
  const double rounding = 0x1p-20 * (norm * norm + fabs(along_centre) + slack) + 0x1p-34;
  return {scale, static_cast<float>(along_centre + slack + rounding)};
}

/// What may_pass() compares with, for a row whose nearest pick has similarity `nearest`.
DIVGROUP_HOST_DEVICE inline float filter_threshold(std::int64_t nearest, RowBound row,
                                                   double centre_squared) {
  return static_cast<float>(static_cast<double>(nearest) * 0x1p-60 - centre_squared - row.offset);
}

/// The upper bound, less the terms that filter_threshold() holds.
DIVGROUP_HOST_DEVICE inline float filter_score(std::int32_t code_product, float row_scale,
                                               RowBound pick) {
  return static_cast<float>(code_product) * pick.scale * row_scale + pick.offset;
}

/// False only if the pick is certainly no more similar to the row than its nearest pick so far.
DIVGROUP_HOST_DEVICE inline bool may_pass(float score, float threshold) {
  return score > threshold;
}

/// The mean of an even sample of the rows.
inline std::vector<double> sample_centre(const UnitRows& rows) {
  const std::size_t samples = std::min<std::size_t>(rows.size(), 1024);
  std::vector<double> centre(rows.stride);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::int32_t* row = rows[sample * rows.size() / samples];
    for (std::size_t i = 0; i < rows.stride; ++i) centre[i] += row[i];
  }
  for (double& value : centre) value *= 0x1p-30 / static_cast<double>(samples);
  return centre;
}

/// Sets the balance from a sample: rounding to steps of s leaves an error of s * sqrt(d / 12).
inline Coding choose_coding(const UnitRows& rows, const std::vector<double>& centre, int levels) {
  const std::size_t samples = std::min<std::size_t>(rows.size(), 256);
  double peaks = 0x1p-80;
  double squares = 0x1p-80;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    const std::int32_t* row = rows[sample * rows.size() / samples];
    double peak = 0;
    for (std::size_t i = 0; i < rows.stride; ++i) {
      const double y = row[i] * 0x1p-30 - centre[i];
      peak = std::max(peak, y * y);
      squares += y * y;
    }
    peaks += peak;
  }
  Coding coding{.centre = centre.data(), .stride = rows.stride, .levels = levels};
  for (const double value : centre) coding.centre_squared += value * value;
  coding.balance = std::sqrt(peaks / squares * static_cast<double>(rows.stride) / 12) / levels;
  return coding;
}

}  // namespace divgroup
