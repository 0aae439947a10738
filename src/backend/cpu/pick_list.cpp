#include "backend/cpu/pick_list.hpp"

#include <algorithm>
#include <atomic>
#include <ranges>

#include "support/prefetch.hpp"

namespace divgroup::cpu {
namespace {

constexpr std::size_t kSetSize = kPanel / kSetsInPanel;

/// A block's codes are read again for each panel, so they should stay in the second-level cache.
constexpr std::size_t kBlockBytes = 200'000;

/// Where a place in the list lies: those next to each other are in one set.
std::size_t slot_of(std::size_t place) {
  return place / kPanel * kPanel + place % kPanel / kSetSize + place % kSetSize * kSetsInPanel;
}

}  // namespace

void PickList::add(std::span<const Pick> picks) {
  for (const Pick& pick : picks) {
    if (lift_.admit(pick.position)) lowest_ = pick;
  }
  const ListLayout::Change change = layout_.add(
      picks, [&](std::uint32_t pick) { return lift_.of_pick(pick, points_.coded(pick)); });
  panels_.resize(divide_up(layout_.size(), kPanel));
  slots_.resize(panels_.size() * kPanel);
  const std::size_t first = change.first_panel * kPanel;
  const auto set_balls = [&](std::size_t place, std::size_t end) {
    for (; place < end; ++place)
      panels_.set_ball(slot_of(place), ball_of(lifted(slot_of(place)), 0));
  };
  team_.run_ranges(change.picks.size(), kPanel, [&](std::size_t begin, std::size_t end, unsigned) {
    pack(change.first_panel + begin / kPanel, std::span(change.picks).subspan(begin, end - begin));
    set_balls(first + begin, first + end);
  });
  if (points_.noisy()) set_balls(0, first);  // new picks may lift the old ones higher
}

/// Codes the members of each set again, at the greatest of their scales.
void PickList::pack(std::size_t panel, std::span<const Pick> picks) {
  CodeTable recoded(picks.size(), points_.stride());
  EncodingRoom room = points_.encoding_room();
  std::uint32_t row_in_lane[kPanel] = {};
  for (std::uint32_t first = 0; first < picks.size(); first += kSetSize) {
    const auto set = picks.subspan(first, std::min(kSetSize, picks.size() - first));
    for (std::size_t i = first + kSetSize; i < std::min(picks.size(), first + 2 * kSetSize); ++i) {
      points_.prefetch(picks[i].position);
    }
    float scale = 0;
    for (const Pick& pick : set) scale = std::max(scale, points_.coded(pick.position).scale);
    for (std::uint32_t i = first; i < first + set.size(); ++i) {
      points_.encode(picks[i].position, scale, room, recoded, i);
      row_in_lane[slot_of(i)] = i;
    }
  }
  panels_.pack(panel, recoded.rows(row_in_lane));
  for (std::size_t i = 0; i < picks.size(); ++i) {
    slots_[panel * kPanel + slot_of(i)] = {picks[i], recoded.coded[i]};
  }
}

/// Some rows on their way through the list. Measuring a pair waits on memory, so it is put off: the
/// codes alone shrink a row's ball, and only the picks that still touch it at the end are measured.
class PickList::Block {
 public:
  explicit Block(const PickList& list) : list_(list), points_(list.points_), lift_(list.lift_) {}

  void load(std::span<const std::uint32_t> positions, const Horizon& horizon,
            Standings& standings) {
    standings_ = &standings;
    codes_.resize(positions.size() * points_.stride());
    touches_.resize(positions.size());
    items_.clear();
    rows_.clear();
    const CodeTable& table = points_.table();
    constexpr std::size_t kLookAhead = 8;
    for (std::size_t i = 0; i < positions.size(); ++i) {
      if (i + kLookAhead < positions.size()) {
        const std::uint32_t later = positions[i + kLookAhead];
        prefetch(table.codes(later), std::min<std::size_t>(points_.stride(), 256));
        __builtin_prefetch(&table.coded[later]);
        __builtin_prefetch(&standings.owners[later]);
      }
      const std::uint32_t position = positions[i];
      std::uint8_t* codes = &codes_[i * points_.stride()];
      std::copy_n(table.codes(position), points_.stride(), codes);
      const float reach = lift_.reach(position, standings.gaps[position]);
      const float asleep =
          std::sqrt(static_cast<float>(lift_.above_base(position, horizon.of(position)))) *
          (1 - 0x1p-20F);
      items_.push_back({codes, ball_of(table.coded[position], reach), position});
      rows_.push_back({table.coded[position], reach, asleep,
                       static_cast<std::uint32_t>(standings.seen[position] / kPanel)});
    }
  }

  /// Returns the pairs multiplied.
  std::uint64_t run(const Horizon& horizon, const Pulse* pulse) {
    std::vector<std::uint32_t> awake;
    std::uint64_t pairs = 0;
    std::uint32_t next = 0;
    for (std::size_t panel = 0; panel < list_.panels_.size(); ++panel) {
      if (awake.empty() && next == rows_.size()) break;
      if (awake.empty()) panel = std::max<std::size_t>(panel, rows_[next].first_panel);
      if (pulse != nullptr && (pairs == 0 || panel % 256 == 0)) (*pulse)();
      while (next < rows_.size() && rows_[next].first_panel <= panel) awake.push_back(next++);

      const Touch* end =
          points_.loops().touch_sets(list_.panels_.before(panel, panel + 1),
                                     {items_.data(), awake.data(), awake.size()}, touches_.data());
      note(panel, {touches_.data(), end});
      if (contenders_.size() > 16 * rows_.size()) {
        drop_outdone();
        settle();
      }

      const auto seen =
          static_cast<std::uint32_t>(std::min(list_.layout_.size(), (panel + 1) * kPanel));
      pairs += awake.size() * (seen - panel * kPanel);
      // Waking costs as much as several panels, so a row stays for some, and falls farther.
      if (seen == list_.layout_.size() || horizon.meet_all || panel % 2 == 0) continue;
      std::size_t kept = 0;
      for (const std::uint32_t i : awake) {
        const bool fallen = rows_[i].reach < rows_[i].asleep;
        const bool stayed = panel > rows_[i].first_panel;
        rows_[i].seen = seen;
        awake[kept] = i;
        kept += (fallen & stayed) ? 0 : 1;
      }
      awake.resize(kept);
    }
    for (const std::uint32_t i : awake)
      rows_[i].seen = static_cast<std::uint32_t>(list_.layout_.size());
    drop_outdone();
    put_off(horizon);
    settle();
    for (const Item& item : items_) {
      if (standings_->seen[item.id] == list_.layout_.size()) standings_->check_owned(item.id);
    }
    return pairs;
  }

 private:
  struct Row {
    Coded coded;
    float reach;
    float asleep;  ///< With less reach than this, its gap is less than the horizon's.
    std::uint32_t first_panel;
    std::uint32_t seen = 0;
    std::uint32_t again = kNone;  ///< The first slot of its first contender's panel.
    bool put_off = false;
  };

  /// A pick that may be a row's nearest.
  struct Contender {
    std::uint32_t row;
    std::uint32_t slot;
    std::int32_t product;
  };

  void shrink(std::uint32_t row, float reach) {
    rows_[row].reach = std::min(rows_[row].reach, reach);
    items_[row].ball = ball_of(rows_[row].coded, rows_[row].reach);
  }

  [[nodiscard]] bool contends(const Contender& pair) const {
    return may_touch(pair.product, list_.panels_.ball(pair.slot), items_[pair.row].ball);
  }

  /// Each loop is short, so that the steps of different rows overlap.
  void note(std::size_t panel, std::span<const Touch> touches) {
    const auto first = static_cast<std::uint32_t>(panel * kPanel);
    for (const Touch& touch : touches) {
      shrink(touch.index,
             reach_covering(touch.products[touch.nearest_lane], rows_[touch.index].coded,
                            list_.lifted(first + touch.nearest_lane), lift_.noise()));
    }
    lanes_.resize(touches.size());
    const LaneBalls& balls = *list_.panels_[panel].balls;
    for (std::size_t i = 0; i < touches.size(); ++i) {
      lanes_[i] =
          points_.loops().touch_again(balls, items_[touches[i].index].ball, touches[i].products);
    }
    for (std::size_t i = 0; i < touches.size(); ++i) {
      for_each_lane(lanes_[i], [&](std::uint32_t lane) {
        contenders_.push_back({touches[i].index, first + lane, touches[i].products[lane]});
      });
    }
  }

  void drop_outdone() {
    std::size_t kept = 0;
    for (const Contender contender : contenders_) {
      contenders_[kept] = contender;
      // A row may have met its nearest pick already, before the panel was whole.
      const bool known =
          list_.slots_[contender.slot].pick.rank == standings_->owners[items_[contender.row].id];
      kept += (contends(contender) & !known) ? 1 : 0;
    }
    contenders_.resize(kept);
  }

  /// A row that falls behind the horizon whichever contender wins needs no exact gap yet. It keeps
  /// its reach as a bound, and will meet the picks again from its first contender's panel on. That
  /// loses nothing, since the bound is less than its gap to any pick before that panel.
  void put_off(const Horizon& horizon) {
    constexpr std::uint32_t kMostRepeated = 3 * kPanel;
    // Which way a row goes is a toss-up, so these loops do not branch on it.
    for (const Contender& contender : contenders_ | std::views::reverse) {
      rows_[contender.row].again = contender.slot / kPanel * kPanel;
    }
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      Row& row = rows_[i];
      const std::uint32_t position = items_[i].id;
      const Gap known = standings_->gaps[position];
      const auto bound = static_cast<Gap>(std::min(double{row.reach} * row.reach, 0x1.8p62)) + 1 +
                         lift_.base(position);
      row.put_off = (bound < std::min(known, horizon.of(position))) & (row.again != kNone) &
                    (row.seen - row.again <= kMostRepeated);
      const Gap mask = -Gap{row.put_off};
      standings_->gaps[position] = known + ((bound - known) & mask);
      standings_->owners[position] |= static_cast<std::uint32_t>(mask);
      standings_->seen[position] =
          row.seen + ((row.again - row.seen) & static_cast<std::uint32_t>(mask));
    }
    std::size_t kept = 0;
    for (const Contender contender : contenders_) {
      contenders_[kept] = contender;
      kept += rows_[contender.row].put_off ? 0 : 1;
    }
    contenders_.resize(kept);
  }

  void settle() {
    std::vector<Pair> pairs;
    pairs.reserve(contenders_.size());
    for (const Contender& contender : contenders_) {
      pairs.push_back({items_[contender.row].id, list_.slots_[contender.slot].pick.position});
    }
    std::vector<Gap> gaps(pairs.size());
    points_.measure(pairs, gaps.data());
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      standings_->offer(pairs[i].a, gaps[i], list_.slots_[contenders_[i].slot].pick.rank);
      shrink(contenders_[i].row, lift_.reach(pairs[i].a, gaps[i]));
    }
    contenders_.clear();
  }

  const PickList& list_;
  const CodedPoints& points_;
  const Lift& lift_;
  Standings* standings_ = nullptr;
  LargeVector<std::uint8_t> codes_;
  std::vector<Item> items_;
  std::vector<Row> rows_;
  LargeVector<Touch> touches_;
  LargeVector<std::uint64_t> lanes_;
  std::vector<Contender> contenders_;
};

PickList::PickList(const CodedPoints& points, std::size_t picks, const Tuning& tuning,
                   ThreadTeam& team, const Pulse& pulse)
    : points_(points),
      tuning_(tuning),
      team_(team),
      pulse_(pulse),
      panels_(points),
      lift_(points),
      blocks_(team.size()) {
  panels_.reserve(divide_up(picks, kPanel));
}

PickList::~PickList() = default;

/// Where noise decides, each panel would bring every row nearer than the last did. The lowest pick
/// is nearly the nearest to all, so once they have met it, few others touch their balls.
void PickList::meet_lowest(Pick lowest, std::span<const std::uint32_t> rows,
                           Standings& standings) const {
  std::vector<Pair> pairs;
  pairs.reserve(rows.size());
  for (const std::uint32_t row : rows) pairs.push_back({row, lowest.position});
  std::vector<Gap> gaps(rows.size());
  points_.measure(pairs, gaps.data());
  for (std::size_t i = 0; i < rows.size(); ++i) standings.offer(rows[i], gaps[i], lowest.rank);
}

std::uint64_t PickList::catch_up(std::span<const std::uint32_t> rows, const Horizon& horizon,
                                 Standings& standings) {
  const std::size_t most = std::clamp<std::size_t>(kBlockBytes / points_.stride(), 48, 384);
  const std::size_t share = round_up(divide_up(rows.size(), 4 * team_.size()), 24);
  const std::size_t block = tuning_.tile != 0 ? tuning_.tile : std::min(most, share);
  std::atomic<std::uint64_t> pairs = 0;
  team_.run_ranges(rows.size(), block, [&](std::size_t begin, std::size_t end, unsigned thread) {
    if (!blocks_[thread]) blocks_[thread] = std::make_unique<Block>(*this);
    if (lowest_) meet_lowest(*lowest_, rows.subspan(begin, end - begin), standings);
    blocks_[thread]->load(rows.subspan(begin, end - begin), horizon, standings);
    pairs += blocks_[thread]->run(horizon, thread == 0 ? &pulse_ : nullptr);
  });
  return pairs;
}

}  // namespace divgroup::cpu
