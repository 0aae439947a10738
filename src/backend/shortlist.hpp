#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/entropy_gain.hpp"
#include "support/host_device.hpp"

// The matrix product of the diverse method, and its reduction to each row's best columns.
namespace divgroup {

inline constexpr std::size_t kShortlist = 6;

/// As many as every instruction set multiplies exactly.
inline constexpr int kShortlistLevels = 90;

/// Rows of codes from -kShortlistLevels to kShortlistLevels, padded with zeros to a multiple of 4.
/// Every scale is a power of two. So shortlist_score() rounds only when it converts the product and
/// when it adds the offset, and gives the same bits with or without a fused multiply-add.
struct CodedRows {
  std::span<const std::int8_t> codes;
  std::span<const float> scales;

  [[nodiscard]] std::size_t size() const { return scales.size(); }
  [[nodiscard]] std::size_t stride() const { return codes.size() / scales.size(); }
};

/// A column's scale, and what is added to its scores.
struct ColumnTerms {
  float scale = 0;
  float offset = 0;
};

DIVGROUP_HOST_DEVICE inline float shortlist_score(std::int32_t code_product, float row_scale,
                                                  ColumnTerms column) {
  return static_cast<float>(code_product) * column.scale * row_scale + column.offset;
}

/// An entry of a row's shortlist. Unused entries have no column.
struct Choice {
  float score = -__builtin_huge_valf();
  std::uint32_t column = kNone;

  bool operator==(const Choice&) const = default;
};

/// The higher score wins, then the lower column.
DIVGROUP_HOST_DEVICE inline bool better(const Choice& a, const Choice& b) {
  return a.score > b.score || (a.score == b.score && a.column < b.column);
}

}  // namespace divgroup
