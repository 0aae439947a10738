#include "backend/cpu/farthest_first.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "backend/cpu/batch.hpp"
#include "backend/cpu/packed_codes.hpp"
#include "backend/similarity_bound.hpp"

namespace divgroup::cpu {
namespace {

/// Hits are settled after this many picks, so that the next ones meet higher thresholds.
constexpr std::size_t kPicksPerPass = 16 * kBlockPicks;

/// A round's picks are read once for each panel, so they should stay in the second-level cache.
constexpr std::size_t kBatchBytes = 400'000;

/// Whole cache lines of both a panel and a block of picks.
constexpr std::size_t kCopiesPerTask = 48;

class Ordering {
 public:
  Ordering(const UnitRows& rows, const Kernels& kernels, const Tuning& tuning, ThreadTeam& team)
      : rows_(rows),
        kernels_(kernels),
        tuning_(tuning),
        team_(team),
        quads_(rows.stride / 4),
        centre_(sample_centre(rows)),
        coding_(choose_coding(rows, centre_, kernels.levels)),
        live_(quads_),
        candidates_(quads_),
        picks_(quads_, kernels.code_offset),
        hits_(team.size()) {}

  std::vector<std::uint32_t> run(std::uint32_t first, std::size_t limit, const Tick& tick) {
    std::vector<std::uint32_t> order = {first};
    const auto keep_in_touch = [&] { tick(order.size(), limit); };
    encode_rows(keep_in_touch);
    set_picks(live_, {first});
    drop_rows({first});

    while (order.size() < limit) {
      apply_picks(keep_in_touch);
      const Batch batch = choose_batch(live_, batch_size(), team_);
      std::vector<std::uint32_t> accepted = resolve_batch(batch, find_conflicts(batch));
      accepted.resize(std::min(accepted.size(), limit - order.size()));
      set_picks(candidates_, accepted);
      order.insert(order.end(), picks_.positions.begin(), picks_.positions.end());
      for (std::uint32_t& index : accepted) index = batch.candidates[index].slot;
      drop_rows(std::move(accepted));
    }
    return order;
  }

 private:
  /// Early on most candidates conflict, so the batch grows with the number that were accepted. The
  /// product of a batch with itself is extra work, so it stays a small part of the live rows.
  [[nodiscard]] std::size_t batch_size() const {
    if (tuning_.batch != 0) return tuning_.batch;
    const std::size_t most = std::min(kBatchBytes / rows_.stride, live_.size() / 24);
    return std::min(2 * picks_.size() + 32, std::max(most, kPicksPerPass));
  }

  /// Short enough to share out evenly and to stop soon, long enough to be worth handing out.
  [[nodiscard]] std::size_t panels_per_task(std::size_t picks) const {
    if (tuning_.tile != 0) return std::max<std::size_t>(1, tuning_.tile / kPanelRows);
    return 1 + (1 << 17) / ((picks + kBlockPicks) * rows_.stride);
  }

  void encode_rows(const std::function<void()>& keep_in_touch) {
    live_.resize(rows_.size());
    team_.run_ranges(rows_.size(), 4 * kPanelRows, [&](auto begin, auto end, unsigned thread) {
      if (thread == 0) keep_in_touch();
      std::vector<std::uint32_t> quads(quads_);
      for (std::size_t slot = begin; slot < end; ++slot) {
        const RowBound bound =
            encode_row(rows_[slot], coding_, reinterpret_cast<std::int8_t*>(quads.data()));
        for (std::size_t quad = 0; quad < quads_; ++quad) {
          live_.quad(slot, quad) = shift_codes(quads[quad], kernels_.code_offset);
        }
        live_.positions[slot] = static_cast<std::uint32_t>(slot);
        live_.scales[slot] = bound.scale;
        live_.offsets[slot] = bound.offset;
        live_.set_nearest(slot, kNoSimilarity, coding_);
      }
    });
  }

  void set_picks(const Panels& from, const std::vector<std::uint32_t>& slots) {
    picks_.resize(slots.size());
    team_.run_ranges(slots.size(), kCopiesPerTask, [&](auto begin, auto end, unsigned) {
      for (std::size_t pick = begin; pick < end; ++pick) picks_.set(pick, from, slots[pick]);
    });
  }

  /// Fills the slots with rows from the end.
  void drop_rows(std::vector<std::uint32_t> slots) {
    std::ranges::sort(slots);
    const std::size_t kept = live_.size() - slots.size();
    std::vector<std::uint32_t> movers;
    auto dropped = std::ranges::lower_bound(slots, kept);
    for (auto slot = static_cast<std::uint32_t>(kept); slot < live_.size(); ++slot) {
      if (dropped != slots.end() && *dropped == slot) {
        ++dropped;
      } else {
        movers.push_back(slot);
      }
    }
    team_.run_ranges(movers.size(), kCopiesPerTask, [&](auto begin, auto end, unsigned) {
      for (std::size_t i = begin; i < end; ++i) live_.copy(slots[i], live_, movers[i]);
    });
    live_.resize(kept);
  }

  /// The hits of a panel with one pass of the picks, valid until the thread's next call.
  std::span<const Hit> filter(const Panels& rows, std::size_t panel, std::size_t first_pick,
                              unsigned thread) {
    LargeVector<Hit>& hits = hits_[thread];
    hits.resize(kPanelRows * kPicksPerPass);
    const std::size_t end = std::min(picks_.size(), first_pick + kPicksPerPass);
    return {hits.data(),
            kernels_.filter(rows.view(panel), picks_.view(), quads_, first_pick, end, hits.data())};
  }

  [[nodiscard]] std::int64_t similarity(std::uint32_t position, std::uint32_t pick) const {
    return kernels_.similarity(rows_[position], rows_[picks_.positions[pick]], rows_.stride);
  }

  void apply_picks(const std::function<void()>& keep_in_touch) {
    const std::size_t piece = panels_per_task(picks_.size());
    team_.run_ranges(live_.panels(), piece, [&](auto begin, auto end, unsigned thread) {
      if (thread == 0) keep_in_touch();
      for (std::size_t panel = begin; panel < end; ++panel) {
        for (std::size_t pick = 0; pick < picks_.size(); pick += kPicksPerPass) {
          settle(panel * kPanelRows, filter(live_, panel, pick, thread));
        }
      }
    });
  }

  /// Recomputes hits exactly. Each row's highest goes first, and usually rules out its others.
  void settle(std::size_t first_slot, std::span<const Hit> hits) {
    std::array<const Hit*, kPanelRows> highest = {};
    for (const Hit& hit : hits) {
      if (highest[hit.row] == nullptr) prefetch(rows_[live_.positions[first_slot + hit.row]]);
      if (highest[hit.row] == nullptr || hit.score > highest[hit.row]->score) {
        highest[hit.row] = &hit;
      }
    }
    for (const bool first_pass : {true, false}) {
      for (const Hit& hit : hits) {
        const std::size_t slot = first_slot + hit.row;
        if ((&hit == highest[hit.row]) != first_pass) continue;
        if (!may_pass(hit.score, live_.thresholds[slot])) continue;
        const std::int64_t exact = similarity(live_.positions[slot], hit.pick);
        if (exact > live_.nearest[slot]) live_.set_nearest(slot, exact, coding_);
      }
    }
  }

  void prefetch(const std::int32_t* row) const {
    for (std::size_t i = 0; i < std::min<std::size_t>(rows_.stride, 128); i += 16) {
      __builtin_prefetch(row + i);
    }
  }

  /// Multiplies the batch by itself. This leaves the batch in `candidates_`.
  std::vector<Conflict> find_conflicts(const Batch& batch) {
    const std::size_t size = batch.candidates.size();
    candidates_.resize(size);
    picks_.resize(size);
    team_.run_ranges(size, kCopiesPerTask, [&](auto begin, auto end, unsigned) {
      for (std::size_t index = begin; index < end; ++index) {
        candidates_.copy(index, live_, batch.candidates[index].slot);
        picks_.set(index, candidates_, index);
      }
    });
    const std::size_t passes = (size + kPicksPerPass - 1) / kPicksPerPass;
    std::vector<std::vector<Conflict>> found(candidates_.panels() * passes);
    team_.run(found.size(), [&](std::size_t task, unsigned thread) {
      const std::size_t panel = task / passes;
      for (const Hit& hit : filter(candidates_, panel, task % passes * kPicksPerPass, thread)) {
        const auto other = static_cast<std::uint32_t>(panel * kPanelRows + hit.row);
        if (other == hit.pick) continue;
        const std::int64_t exact = similarity(candidates_.positions[other], hit.pick);
        if (exact > candidates_.nearest[other]) found[task].push_back({hit.pick, other, exact});
      }
    });
    std::vector<Conflict> conflicts;
    for (const auto& part : found) conflicts.insert(conflicts.end(), part.begin(), part.end());
    return conflicts;
  }

  const UnitRows& rows_;
  const Kernels& kernels_;
  Tuning tuning_;
  ThreadTeam& team_;
  std::size_t quads_;
  std::vector<double> centre_;
  Coding coding_;
  Panels live_;
  Panels candidates_;
  Picks picks_;
  std::vector<LargeVector<Hit>> hits_;  // for each thread
};

}  // namespace

std::vector<std::uint32_t> farthest_first(const UnitRows& rows, std::uint32_t first,
                                          std::size_t limit, const Kernels& kernels,
                                          const Tuning& tuning, ThreadTeam& team,
                                          const Tick& tick) {
  return Ordering(rows, kernels, tuning, team).run(first, limit, tick);
}

}  // namespace divgroup::cpu
