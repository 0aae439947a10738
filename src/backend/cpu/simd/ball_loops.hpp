#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// The loops that multiply a panel by items, and test their balls as may_touch() does.
template <class Isa>
struct BallLoops : Lanes<Isa> {
  using L = Lanes<Isa>;
  using typename L::Floats;
  using typename L::Ints;
  static constexpr std::size_t kLanes = L::kLanes;
  static constexpr std::size_t kVectors = Isa::kVectors;
  static constexpr std::size_t kItems = Isa::kItems;
  using Products = std::int32_t[kLanesInPanel];

  static Ints ints(const void* from) { return L::template load<Ints>(from); }
  static Floats floats(const void* from) { return L::template load<Floats>(from); }

  static auto no_sums() {
    if constexpr (L::kShortSums) {
      return typename Isa::Shorts{};
    } else {
      return Ints{};
    }
  }
  using Sums = decltype(no_sums());

  static Sums step(Sums sums, Ints shifted, Ints lanes) {
    if constexpr (L::kShortSums) {
      return Isa::short_dot(sums, shifted, lanes);
    } else {
      return Isa::dot(sums, shifted, lanes);
    }
  }

  /// Each run of quads follows the sums that it starts from, which cancel the items' shift.
  static void pack(const CodeRows& rows, std::uint32_t* words) {
    // NOLINTNEXTLINE(modernize-use-using): GCC drops a dependent attribute from an alias
    typedef std::uint8_t Bytes __attribute__((vector_size(sizeof(Ints))));
    const Bytes shift = Bytes{} + static_cast<std::uint8_t>(Isa::kCodeOffset);
    const std::size_t quads = rows.stride / 4;
    for (std::size_t first = 0; first < quads; first += L::kRunQuads) {
      const std::size_t run = L::lesser(L::kRunQuads, quads - first);
      for (std::size_t lane = 0; lane < kLanesInPanel; ++lane) {
        const std::uint8_t* codes =
            rows.table + rows.rows[lane < rows.size ? lane : 0] * rows.stride;
        for (std::size_t quad = 0; quad < run; ++quad) {
          words[(1 + quad) * kLanesInPanel + lane] =
              L::template load<std::uint32_t>(codes + 4 * (first + quad));
        }
      }
      for (std::size_t lane = 0; lane < kLanesInPanel; lane += kLanes) {
        Sums start = {};
        for (std::size_t quad = 0; quad < run; ++quad) {
          std::uint32_t* at = words + (1 + quad) * kLanesInPanel + lane;
          const Bytes codes = Bytes(ints(at)) - shift;
          L::store(at, codes);
          start = step(start, Ints(shift), Ints(-codes));
        }
        L::store(words + lane, start);
      }
      words += (1 + run) * kLanesInPanel;
    }
  }

  /// A prefetch that creeps on with every quad. A burst of them would stall the multiplying.
  struct Fetch {
    std::uintptr_t address;
    std::size_t step;
  };

  /// One tile over one run of quads. Its sums stay in registers until the end.
  template <bool kFirstRun>
  [[gnu::always_inline]] static void multiply_tile(const std::uint32_t* words,
                                                   const std::uint8_t* const* items,
                                                   std::size_t first, std::size_t end,
                                                   std::size_t lane, Products* products,
                                                   Fetch& fetch) {
    words += lane;
    Sums sums[kItems][kVectors];
#pragma GCC unroll 24
    for (std::size_t i = 0; i < kItems * kVectors; ++i) {
      sums[i / kVectors][i % kVectors] = L::template load<Sums>(words + i % kVectors * kLanes);
    }
    std::size_t at = 4 * first;
    do {
      words += kLanesInPanel;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): it may pass the end, which a pointer must not
      __builtin_prefetch(reinterpret_cast<const void*>(fetch.address += fetch.step), 0, 2);
#pragma GCC unroll 24
      for (std::size_t i = 0; i < kItems * kVectors; ++i) {
        Sums& sum = sums[i / kVectors][i % kVectors];
        sum = step(sum, Ints{} + L::template load<std::int32_t>(items[i / kVectors] + at),
                   ints(words + i % kVectors * kLanes));
      }
    } while ((at += 4) != 4 * end);
#pragma GCC unroll 24
    for (std::size_t i = 0; i < kItems * kVectors; ++i) {
      std::int32_t* out = &products[i / kVectors][lane + i % kVectors * kLanes];
      auto sum = Ints(sums[i / kVectors][i % kVectors]);
      if constexpr (L::kShortSums) sum = Isa::widen(sums[i / kVectors][i % kVectors]);
      L::store(out, kFirstRun ? sum : sum + ints(out));
    }
  }

  /// Some tiles over one run, which stays in the first-level cache meanwhile.
  template <bool kFirstRun>
  [[gnu::always_inline]] static void multiply_run(const BallPanel& panel, std::size_t first,
                                                  const std::uint8_t* const* items,
                                                  std::size_t count, Products* products,
                                                  Fetch& fetch) {
    const std::uint32_t* words = panel.words + (first + first / L::kRunQuads) * kLanesInPanel;
    const std::size_t end = L::lesser(first + L::kRunQuads, panel.quads);
#pragma GCC unroll 1
    for (std::size_t item = 0; item < count; item += kItems) {
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < kLanesInPanel; lane += kVectors * kLanes) {
        multiply_tile<kFirstRun>(words, items + item, first, end, lane, products + item, fetch);
      }
    }
  }

  template <std::size_t kTiles, class Use>
  static void multiply_in_strips(const BallPanel panel, const ItemList list, const Use& use) {
    constexpr std::size_t kStrip = kTiles * kItems;
    alignas(64) Products products[kStrip];
    // The next panel has 256 bytes for each quad, and should arrive before this one is done.
    const std::size_t tiles = (list.size / kItems + 1) * (kLanesInPanel / (kVectors * kLanes));
    Fetch fetch = {
        reinterpret_cast<std::uintptr_t>(panel.next_words),
        panel.next_words == panel.words ? 0 : L::template lesser<std::size_t>(64, 288 / tiles + 1)};
    for (std::size_t place = 0; place < list.size; place += kStrip) {
      const std::size_t count = L::lesser(kStrip, list.size - place);
      const Item* items[kStrip];
      const std::uint8_t* codes[kStrip];
#pragma GCC unroll 6
      for (std::size_t i = 0; i < kStrip; ++i) {
        items[i] = &list.items[list.indices[place + (i < count ? i : 0)]];
        codes[i] = items[i]->codes;
      }
      const std::size_t runs = kTiles == 1 ? 1 : (panel.quads - 1) / L::kRunQuads + 1;
      multiply_run<true>(panel, 0, codes, kTiles == 1 ? 1 : count, products, fetch);
      for (std::size_t run = 1; run < runs; ++run) {
        multiply_run<false>(panel, run * L::kRunQuads, codes, count, products, fetch);
      }
#pragma GCC unroll 6
      for (std::size_t i = 0; i < kStrip; ++i) {
        if (i < count) use(place + i, *items[i], products[i]);
      }
    }
  }

  /// Calls `use(place in the list, item, its products)` for each item.
  template <class Use>
  static void multiply(const BallPanel& panel, const ItemList& list, const Use& use) {
    panel.quads <= L::kRunQuads ? multiply_in_strips<1>(panel, list, use)
                                : multiply_in_strips<4>(panel, list, use);
  }

  /// The left side of may_touch(), for the balls from `lane` on.
  static Floats score(Ints products, const LaneBalls& balls, std::size_t lane, const Ball& item) {
    const Floats rest = Isa::multiply_add(floats(balls.radii + lane), L::all(item.radius),
                                          -floats(balls.offsets + lane));
    return Isa::multiply_add(
        __builtin_convertvector(products, Floats) * floats(balls.scales + lane), L::all(item.scale),
        rest);
  }

  static std::uint64_t touched(const LaneBalls& balls, const Ball& item,
                               const std::int32_t* products) {
    std::uint64_t lanes = 0;
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < kLanesInPanel; lane += kLanes) {
      const Floats scores = score(ints(products + lane), balls, lane, item);
      lanes |= std::uint64_t{Isa::at_least(scores, L::all(item.offset))} << lane;
    }
    return lanes;
  }

  static void touch_each(const BallPanel& panel, const ItemList& list, std::uint64_t* lanes) {
    const LaneBalls balls = *panel.balls;  // a copy, which the stores cannot change
    multiply(panel, list, [&](std::size_t place, const Item& item, const std::int32_t* products) {
      lanes[place] = touched(balls, item.ball, products);
    });
  }

  /// The lane whose ball reaches deepest into the item's.
  static std::uint32_t nearest_lane(const LaneBalls& balls, const Ball& item,
                                    const std::int32_t* products) {
    Floats scores[kLanesInPanel / kLanes];
    Floats highest = L::all(-__builtin_huge_valf());
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < kLanesInPanel; lane += kLanes) {
      scores[lane / kLanes] = score(ints(products + lane), balls, lane, item);
      highest = L::greater(highest, scores[lane / kLanes]);
    }
    highest = L::all(L::greatest(highest));
    std::uint64_t nearest = 0;
#pragma GCC unroll 16
    for (std::size_t lane = 0; lane < kLanesInPanel; lane += kLanes) {
      nearest |= std::uint64_t{Isa::at_least(scores[lane / kLanes], highest)} << lane;
    }
    return __builtin_ctzll(nearest);
  }

  static Touch* touch_sets(const BallPanel& panel, const ItemList& list, Touch* touches) {
    LaneBalls sets;  // in its first lanes
    for (std::size_t set = 0; set < kSetsInPanel; set += kLanes) {
      Floats radius = floats(panel.balls->radii + set);
      Floats offset = floats(panel.balls->offsets + set);
      for (std::size_t lane = set + kSetsInPanel; lane < kLanesInPanel; lane += kSetsInPanel) {
        radius = L::greater(radius, floats(panel.balls->radii + lane));
        offset = L::lesser(offset, floats(panel.balls->offsets + lane));
      }
      L::store(sets.scales + set, floats(panel.balls->scales + set));
      L::store(sets.radii + set, radius);
      L::store(sets.offsets + set, offset);
    }
    Touch* end = touches;
    multiply(panel, list, [&](std::size_t place, const Item& item, const std::int32_t* products) {
      unsigned touched = 0;
#pragma GCC unroll 4
      for (std::size_t set = 0; set < kSetsInPanel; set += kLanes) {
        const auto member = [&](std::size_t i) { return ints(products + set + i * kSetsInPanel); };
        const Ints top =
            L::greater(L::greater(member(0), member(1)), L::greater(member(2), member(3)));
        touched |= Isa::at_least(score(top, sets, set, item.ball), L::all(item.ball.offset));
      }
      if (touched == 0) [[likely]] {
        return;
      }
#pragma GCC unroll 16
      for (std::size_t lane = 0; lane < kLanesInPanel; lane += kLanes) {
        L::store(end->products + lane, ints(products + lane));
      }
      end->index = list.indices[place];
      ++end;
    });
    for (Touch* touch = touches; touch != end; ++touch) {
      touch->nearest_lane =
          nearest_lane(*panel.balls, list.items[touch->index].ball, touch->products);
    }
    return end;
  }
};

}  // namespace divgroup::cpu
