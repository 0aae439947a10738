#pragma once

#include <cstdint>
#include <cstring>

#include "support/host_device.hpp"

// Logarithms made of +, -, * and / alone. Those of glibc, musl and CUDA differ in the last bit,
// which would be enough to change a grouping. These are the same everywhere, within 4 ulp of true.
namespace divgroup {

inline constexpr double kLn2 = 0.693147180559945309417232121458;

/// ln((1 + z) / (1 - z)) for |z| <= 0.1716, where the series' next term is below 2^-60 of it.
DIVGROUP_HOST_DEVICE inline double log_series(double z) {
  const double w = z * z;
  const double w2 = w * w;
  const double odd = 1.0 / 3 + w2 * (1.0 / 7 + w2 * (1.0 / 11 + w2 * (1.0 / 15 + w2 * (1.0 / 19))));
  const double even =
      1.0 / 5 + w2 * (1.0 / 9 + w2 * (1.0 / 13 + w2 * (1.0 / 17 + w2 * (1.0 / 21))));
  return 2 * (z + z * (w * odd + w2 * even));
}

/// ln(x) for a positive, normal x.
DIVGROUP_HOST_DEVICE inline double natural_log(double x) {
  constexpr std::int64_t kSqrtHalfBits = 0x3fe6a09e667f3bcd;
  std::int64_t bits = 0;
  memcpy(&bits, &x, sizeof bits);
  const std::int64_t exponent = (bits - kSqrtHalfBits) >> 52;
  bits -= exponent * (std::int64_t{1} << 52);
  double mantissa = 0;  // from sqrt(1/2) to sqrt(2)
  memcpy(&mantissa, &bits, sizeof mantissa);
  return static_cast<double>(exponent) * kLn2 + log_series((mantissa - 1) / (mantissa + 1));
}

/// ln(1 + extra / base) for extra >= 0 and base > 0, accurate however small the ratio is.
DIVGROUP_HOST_DEVICE inline double log_growth(double base, double extra) {
  if (extra < 0.414 * base) return log_series(extra / (2 * base + extra));
  return natural_log((base + extra) / base);
}

}  // namespace divgroup
