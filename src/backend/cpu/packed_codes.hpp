#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "backend/cpu/simd/kernels.hpp"
#include "backend/similarity_bound.hpp"
#include "support/large_vector.hpp"
#include "support/rounding.hpp"

// Rows of 8-bit codes in the two layouts that Kernels::filter multiplies. Different threads may
// write different slots.
namespace divgroup::cpu {

/// Rows that are not picked yet, in panels, with what is known of each.
class Panels {
 public:
  explicit Panels(std::size_t quads) : quads_(quads) {}

  /// Keeps the first slots. New ones are undefined until they are set.
  void resize(std::size_t rows) {
    const std::size_t slots = round_up(rows, kPanelRows);
    codes_.resize(slots * quads_);
    positions.resize(rows);
    nearest.resize(rows);
    offsets.resize(rows);
    scales.resize(slots);
    thresholds.resize(slots);
    for (std::size_t padding = rows; padding < slots; ++padding) {
      for (std::size_t quad = 0; quad < quads_; ++quad) this->quad(padding, quad) = 0;
      scales[padding] = 0;
      thresholds[padding] = std::numeric_limits<float>::infinity();
    }
  }

  [[nodiscard]] std::size_t size() const { return positions.size(); }
  [[nodiscard]] std::size_t panels() const { return scales.size() / kPanelRows; }

  [[nodiscard]] PanelView view(std::size_t panel) const {
    const std::size_t slot = panel * kPanelRows;
    return {&codes_[slot * quads_], &scales[slot], &thresholds[slot]};
  }

  std::uint32_t& quad(std::size_t slot, std::size_t quad) { return codes_[index(slot, quad)]; }
  [[nodiscard]] std::uint32_t quad(std::size_t slot, std::size_t quad) const {
    return codes_[index(slot, quad)];
  }

  void set_nearest(std::size_t slot, std::int64_t similarity, const Coding& coding) {
    nearest[slot] = similarity;
    thresholds[slot] =
        filter_threshold(similarity, {scales[slot], offsets[slot]}, coding.centre_squared);
  }

  void copy(std::size_t slot, const Panels& from, std::size_t from_slot) {
    for (std::size_t i = 0; i < quads_; ++i) quad(slot, i) = from.quad(from_slot, i);
    positions[slot] = from.positions[from_slot];
    nearest[slot] = from.nearest[from_slot];
    scales[slot] = from.scales[from_slot];
    offsets[slot] = from.offsets[from_slot];
    thresholds[slot] = from.thresholds[from_slot];
  }

  LargeVector<std::uint32_t> positions;  ///< In UnitRows.
  LargeVector<std::int64_t> nearest;     ///< The similarity to the nearest pick.
  LargeVector<float> scales;
  LargeVector<float> offsets;
  LargeVector<float> thresholds;

 private:
  [[nodiscard]] std::size_t index(std::size_t slot, std::size_t quad) const {
    return (slot / kPanelRows * quads_ + quad) * kPanelRows + slot % kPanelRows;
  }

  std::size_t quads_;
  LargeVector<std::uint32_t> codes_;
};

/// Adds `offset` to each byte of a quad, modulo 256.
inline std::uint32_t shift_codes(std::uint32_t quad, int offset) {
  const std::uint32_t offsets = static_cast<std::uint8_t>(offset) * 0x01010101U;
  return ((quad & 0x7f7f7f7fU) + (offsets & 0x7f7f7f7fU)) ^ ((quad ^ offsets) & 0x80808080U);
}

/// The rows that panels are multiplied by.
class Picks {
 public:
  Picks(std::size_t quads, int code_offset) : quads_(quads), code_offset_(code_offset) {}

  void resize(std::size_t picks) {
    const std::size_t slots = round_up(picks, kBlockPicks);
    positions.resize(picks);
    codes_.resize(slots * quads_);
    corrections_.resize(slots);
    scales_.resize(slots);
    offsets_.assign(slots, -std::numeric_limits<float>::infinity());
  }

  [[nodiscard]] std::size_t size() const { return positions.size(); }

  [[nodiscard]] PicksView view() const {
    return {codes_.data(), corrections_.data(), scales_.data(), offsets_.data()};
  }

  /// `quad_at(i)` gives quad i of the pick's codes, with no offset.
  template <class QuadAt>
  void set(std::size_t pick, RowBound bound, const QuadAt& quad_at) {
    std::uint32_t* out = &codes_[pick / kBlockPicks * kBlockPicks * quads_ + pick % kBlockPicks];
    std::int32_t sum = 0;
    for (std::size_t quad = 0; quad < quads_; ++quad) {
      const std::uint32_t codes = quad_at(quad);
      out[quad * kBlockPicks] = codes;
      for (int shift = 0; shift < 32; shift += 8) sum += static_cast<std::int8_t>(codes >> shift);
    }
    corrections_[pick] = -code_offset_ * sum;
    scales_[pick] = bound.scale;
    offsets_[pick] = bound.offset;
  }

  void set(std::size_t pick, const Panels& from, std::size_t slot) {
    set(pick, {from.scales[slot], from.offsets[slot]},
        [&](std::size_t quad) { return shift_codes(from.quad(slot, quad), -code_offset_); });
    positions[pick] = from.positions[slot];
  }

  std::vector<std::uint32_t> positions;  ///< In UnitRows.

 private:
  std::size_t quads_;
  int code_offset_;
  std::vector<std::uint32_t> codes_;
  std::vector<std::int32_t> corrections_;
  std::vector<float> scales_;
  std::vector<float> offsets_;
};

}  // namespace divgroup::cpu
