#include "backend/cpu/shortlist.hpp"

#include <algorithm>
#include <cstring>

#include "backend/cpu/packed_codes.hpp"

namespace divgroup::cpu {
namespace {

constexpr std::size_t kLongestPass = 32 * kBlockPicks;

std::uint32_t quad_of(const CodedRows& rows, std::size_t row, std::size_t quad) {
  std::uint32_t codes = 0;
  std::memcpy(&codes, &rows.codes[row * rows.stride() + 4 * quad], sizeof codes);
  return codes;
}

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
  const std::size_t quads = rows.stride() / 4;
  Picks picks(quads, kernels.code_offset);
  picks.resize(columns.size());
  team.run_ranges(columns.size(), kLongestPass, [&](std::size_t begin, std::size_t end, unsigned) {
    for (std::size_t column = begin; column < end; ++column) {
      picks.set(column, {columns.scales[column], offsets[column]},
                [&](std::size_t quad) { return quad_of(columns, column, quad); });
    }
  });

  std::vector<Choice> lists(rows.size() * kShortlist);
  team.run_ranges(rows.size(), 2 * kPanelRows, [&](std::size_t begin, std::size_t end, unsigned) {
    Panels panels(quads);
    panels.resize(end - begin);
    for (std::size_t slot = 0; slot < panels.size(); ++slot) {
      for (std::size_t quad = 0; quad < quads; ++quad) {
        panels.quad(slot, quad) =
            shift_codes(quad_of(rows, begin + slot, quad), kernels.code_offset);
      }
      panels.scales[slot] = rows.scales[begin + slot];
      panels.thresholds[slot] = Choice().score;
    }
    LargeVector<Hit> hits(kPanelRows *
                          std::min(kLongestPass, round_up(columns.size(), kBlockPicks)));
    for (std::size_t panel = 0; panel < panels.panels(); ++panel) {
      // Passes start short, while the thresholds are low and nearly every score is a hit.
      for (std::size_t first = 0, last = 0; first < columns.size(); first = last) {
        last = std::min(columns.size(), first + std::clamp(first, kBlockPicks, kLongestPass));
        Hit* hits_end =
            kernels.filter(panels.view(panel), picks.view(), quads, first, last, hits.data());
        for (const Hit& hit : std::span(hits.data(), hits_end)) {
          const std::size_t slot = panel * kPanelRows + hit.row;
          const auto list =
              std::span(lists).subspan((begin + slot) * kShortlist).first<kShortlist>();
          insert(list, {hit.score, hit.pick});
          panels.thresholds[slot] = list.back().score;
        }
      }
    }
  });
  return lists;
}

}  // namespace divgroup::cpu
