#include "backend/cpu/shortlist.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/large_vector.hpp"
#include "support/rounding.hpp"

namespace divgroup::cpu {
namespace {

constexpr std::size_t kLongestPass = 32 * kBlockColumns;

std::uint32_t quad_of(const CodedRows& rows, std::size_t row, std::size_t quad) {
  std::uint32_t codes = 0;
  std::memcpy(&codes, &rows.codes[row * rows.stride() + 4 * quad], sizeof codes);
  return codes;
}

/// Adds `offset` to each byte of a quad, modulo 256.
std::uint32_t shift_codes(std::uint32_t quad, int offset) {
  const std::uint32_t offsets = static_cast<std::uint8_t>(offset) * 0x01010101U;
  return ((quad & 0x7f7f7f7fU) + (offsets & 0x7f7f7f7fU)) ^ ((quad ^ offsets) & 0x80808080U);
}

struct PackedColumns {
  PackedColumns(const CodedRows& columns, std::span<const float> column_offsets, int code_offset,
                ThreadTeam& team)
      : corrections(round_up(columns.size(), kBlockColumns)),
        codes(corrections.size() * columns.stride() / 4),
        scales(corrections.size()),
        offsets(corrections.size(), -INFINITY) {
    std::ranges::copy(columns.scales, scales.begin());
    std::ranges::copy(column_offsets, offsets.begin());
    const std::size_t quads = columns.stride() / 4;
    team.run_ranges(columns.size(), kLongestPass, [&](auto begin, auto end, unsigned) {
      for (std::size_t column = begin; column < end; ++column) {
        std::uint32_t* out =
            &codes[column / kBlockColumns * kBlockColumns * quads + column % kBlockColumns];
        std::int32_t sum = 0;
        for (std::size_t quad = 0; quad < quads; ++quad) {
          const std::uint32_t four = out[quad * kBlockColumns] = quad_of(columns, column, quad);
          for (int shift = 0; shift < 32; shift += 8)
            sum += static_cast<std::int8_t>(four >> shift);
        }
        corrections[column] = -code_offset * sum;
      }
    });
  }

  [[nodiscard]] ColumnsView view() const {
    return {codes.data(), corrections.data(), scales.data(), offsets.data()};
  }

  std::vector<std::int32_t> corrections;
  std::vector<std::uint32_t> codes;
  std::vector<float> scales;
  std::vector<float> offsets;
};

/// The rows from `begin` to `end`, padded with rows that no score passes.
struct PackedRows {
  PackedRows(const CodedRows& rows, std::size_t begin, std::size_t end, int code_offset)
      : codes(kLanesInPanel * rows.stride() / 4, 0) {
    std::ranges::fill(thresholds, INFINITY);
    for (std::size_t lane = 0; lane < end - begin; ++lane) {
      for (std::size_t quad = 0; quad < rows.stride() / 4; ++quad) {
        codes[quad * kLanesInPanel + lane] =
            shift_codes(quad_of(rows, begin + lane, quad), code_offset);
      }
      scales[lane] = rows.scales[begin + lane];
      thresholds[lane] = Choice().score;
    }
  }

  [[nodiscard]] RowsView view() const { return {codes.data(), scales, thresholds}; }

  alignas(64) float scales[kLanesInPanel] = {};
  alignas(64) float thresholds[kLanesInPanel];
  LargeVector<std::uint32_t> codes;
};

/// A row's hits come by rising column, so among equal scores the earlier stays ahead.
void insert(std::span<Choice, kShortlist> list, Choice choice) {
  std::size_t at = kShortlist - 1;
  if (choice.score <= list[at].score) return;
  for (; at > 0 && choice.score > list[at - 1].score; --at) list[at] = list[at - 1];
  list[at] = choice;
}

}  // namespace

std::vector<Choice> shortlist(const CodedRows& rows, const CodedRows& columns,
                              std::span<const float> offsets, const Kernels& kernels,
                              ThreadTeam& team) {
  const PackedColumns packed(columns, offsets, kernels.code_offset, team);
  std::vector<Choice> lists(rows.size() * kShortlist);
  team.run_ranges(rows.size(), kLanesInPanel, [&](std::size_t begin, std::size_t end, unsigned) {
    PackedRows panel(rows, begin, end, kernels.code_offset);
    LargeVector<Hit> hits(kLanesInPanel * std::min(kLongestPass, packed.scales.size()));
    // Passes start short, while the thresholds are low and nearly every score is a hit.
    for (std::size_t first = 0, last = 0; first < columns.size(); first = last) {
      last = std::min(columns.size(), first + std::clamp(first, kBlockColumns, kLongestPass));
      Hit* hits_end =
          kernels.filter(panel.view(), packed.view(), rows.stride() / 4, first, last, hits.data());
      for (const Hit& hit : std::span(hits.data(), hits_end)) {
        const auto list =
            std::span(lists).subspan((begin + hit.row) * kShortlist).first<kShortlist>();
        insert(list, {hit.score, hit.column});
        panel.thresholds[hit.row] = list.back().score;
      }
    }
  });
  return lists;
}

}  // namespace divgroup::cpu
