#pragma once

#include <vector>

#include "backend/backend.hpp"
#include "support/random.hpp"
#include "support/thread_team.hpp"

namespace divgroup::test {

/// Layers of these sizes, over random rows and sums. With few levels, most products tie.
struct RandomWave {
  RandomWave(const std::vector<std::uint32_t>& sizes, std::size_t row_stride, int levels = 1000)
      : stride(row_stride), starts(1) {
    for (const std::uint32_t size : sizes) starts.push_back(starts.back() + size);
    const std::uint32_t count = starts.back();
    const auto value = [&] {
      return (static_cast<int>(random.below(2 * levels + 1)) - levels) * ((1 << 30) / (levels + 1));
    };
    for (std::size_t at = 0; at < count * stride; ++at) {
      words.push_back(value());
      sums.push_back(std::int64_t{value()} * 77);
    }
    for (std::size_t at = 0; at < 2 * stride; ++at) stand_ins.push_back(value());
    for (std::uint32_t at = 0; at < count; ++at) {
      entries.push_back(
          {count - 1 - at, any_row(), at, 0.3F * static_cast<float>(random.below(3))});
    }
  }

  std::uint32_t any_row() { return static_cast<std::uint32_t>(random.below(starts.back() + 2)); }

  std::vector<Listing> on(Backend& backend, ShortlistTask::Kept kept = {},
                          std::span<const Replacement> replaced = {}) const {
    const SumsView view = {
        words.data(), stand_ins.data(), sums.data(), entries.size(), 2, entries.size(), stride};
    std::vector<Listing> listings(entries.size());
    ThreadTeam team(3);
    backend.shortlist({view, {entries, starts}, kept, replaced}, listings, team);
    return listings;
  }

  Random random{1};
  std::size_t stride;
  std::vector<std::uint32_t> starts;
  std::vector<std::int32_t> words;
  std::vector<std::int32_t> stand_ins;
  std::vector<std::int64_t> sums;
  std::vector<LayerEntry> entries;
};

}  // namespace divgroup::test
