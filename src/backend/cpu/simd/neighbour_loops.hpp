#pragma once

#include "backend/cpu/simd/lanes.hpp"

namespace divgroup::cpu {

/// NeighbourKernels. It repeats the arithmetic of backend/neighbours.hpp.
template <class Isa>
struct NeighbourLoops : Lanes<Isa> {
  using L = Lanes<Isa>;
  using typename L::Floats;
  using typename L::Ints;
  static constexpr std::size_t kLanes = L::kLanes;
  static constexpr std::size_t kVectors = Isa::kVectors;
  static constexpr std::size_t kParts = kPanelColumns / kLanes;

  /// Widening each sum at once takes registers from the tile.
  static constexpr std::size_t kRows = L::kShortSums ? 4 : Isa::kItems;

  static void load_point(const std::int32_t* direction, double factor, const double* centre,
                         std::size_t stride, float* __restrict values) {
    for (std::size_t at = 0; at < stride; ++at) {
      values[at] =
          static_cast<float>(((direction[at] * factor + kRoundToEven) - kRoundToEven) - centre[at]);
    }
  }

  static void add_codes(const std::int8_t* codes, std::int32_t weight, std::size_t padded,
                        std::int64_t* __restrict sum) {
    for (std::size_t at = 0; at < padded; ++at)
      sum[at] += std::int64_t{std::int32_t{codes[at]}} * weight;
  }

  static Ints places_from(std::size_t first) {
    Ints places;
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      places[lane] = static_cast<std::int32_t>(first + lane);
    return places;
  }

  static void lower(const NeighbourRows& rows, Probe probe, std::size_t place, Floats squared) {
    std::int32_t* best = rows.best + probe.row * kPanelColumns + place;
    const auto tag = static_cast<std::int32_t>(probe.index * kPanelColumns + place);
    const Ints keys = (Ints(squared) & kDistanceBits) | (places_from(0) | tag);
    L::store(best, L::lesser(L::template load<Ints>(best), keys));
  }

  /// The products stay in registers from the first multiplication to the minima.
  template <std::size_t kCount>
  static void meet_tile(const NeighbourPanel& panel, const NeighbourRows& rows, const Probe* probes,
                        std::size_t place) {
    Ints sums[kVectors][kCount];
    const std::int8_t* codes[kCount];
#pragma GCC unroll 6
    for (std::size_t r = 0; r < kCount; ++r) {
      codes[r] = rows.values + probes[r].row * rows.width;
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v)
        sums[v][r] = Ints{} + rows.corrections[probes[r].row];
    }
    const std::uint32_t* words = panel.words + place;
    const std::size_t stride = rows.stride;
    std::size_t at = 0;
    do {
#pragma GCC unroll 24
      for (std::size_t i = 0; i < kVectors * kCount; ++i) {
        Ints& sum = sums[i % kVectors][i / kVectors];
        sum = Isa::dot(sum, L::template load<Ints>(words + i % kVectors * kLanes),
                       Ints{} + L::template load<std::int32_t>(codes[i / kVectors] + at));
      }
      words += kPanelColumns;
    } while ((at += 4) < stride);

    const NeighbourRows own = rows;  // the stores cannot change a copy
    const float* scales = panel.scales + place;
    const float* squares = panel.squares + place;
#pragma GCC unroll 6
    for (std::size_t r = 0; r < kCount; ++r) {
      const Probe probe = probes[r];
      const float twice = 2 * own.scales[probe.row].scale;
      const float squared = own.scales[probe.row].squared;
#pragma GCC unroll 4
      for (std::size_t v = 0; v < kVectors; ++v) {
        lower(own, probe, place + v * kLanes,
              (squared + L::template load<Floats>(squares + v * kLanes)) -
                  __builtin_convertvector(sums[v][r], Floats) *
                      L::template load<Floats>(scales + v * kLanes) * twice);
      }
    }
  }

  template <std::size_t kCount = kRows>
  static void meet_codes(const NeighbourPanel& panel, const NeighbourRows& rows,
                         const Probe* probes, std::size_t size) {
    const std::size_t whole = size / kCount * kCount;
    for (std::size_t place = 0; place < kPanelColumns; place += kVectors * kLanes) {
      for (std::size_t at = 0; at < whole; at += kCount)
        meet_tile<kCount>(panel, rows, probes + at, place);
    }
    if constexpr (kCount > 1) meet_codes<kCount / 2>(panel, rows, probes + whole, size - whole);
  }

  static void meet_floats(const NeighbourPanel& panel, const NeighbourRows& rows,
                          const Probe* probes, std::size_t size) {
    constexpr std::size_t kSums = kParts < 8 ? kParts : 8;
    for (std::size_t place = 0; place < kPanelColumns; place += kSums * kLanes) {
      for (const Probe* probe = probes; probe < probes + size; ++probe) {
        const std::int8_t* values = rows.values + probe->row * rows.width;
        Floats sums[kSums];
#pragma GCC unroll 8
        for (std::size_t v = 0; v < kSums; ++v)
          sums[v] = L::template load<Floats>(panel.squares + place + v * kLanes);
        for (std::size_t at = 0; at < rows.stride; ++at) {
          const auto value = L::template load<float>(values + at * sizeof(float));
#pragma GCC unroll 8
          for (std::size_t v = 0; v < kSums; ++v) {
            const Floats step = value - L::template load<Floats>(panel.words + at * kPanelColumns +
                                                                 place + v * kLanes);
            sums[v] += step * step;
          }
        }
#pragma GCC unroll 8
        for (std::size_t v = 0; v < kSums; ++v) lower(rows, *probe, place + v * kLanes, sums[v]);
      }
    }
  }

  /// Each next key is the least step up from the last, where a step down wraps round. Several rows
  /// take turns, since each such search waits for the one before.
  static void list_least(const std::int32_t* best, std::size_t length, std::int32_t* keys) {
    using Steps = typename VectorOf<std::uint32_t, sizeof(Ints)>::Type;
    const auto least = [](auto a, auto b) { return L::lesser(a, b); };
    std::uint32_t from[kListedRows] = {};
    for (std::size_t rank = 0; rank < length; ++rank) {
#pragma GCC unroll 4
      for (std::size_t row = 0; row < kListedRows; ++row) {
        Steps steps = kNoNeighbour - from[row] + Steps{};
#pragma GCC unroll 16
        for (std::size_t part = 0; part < kParts; ++part) {
          steps = least(steps, L::template load<Steps>(best + row * kPanelColumns + part * kLanes) -
                                   from[row]);
        }
        const std::uint32_t key = from[row] + L::fold(steps, least);
        keys[row * length + rank] = static_cast<std::int32_t>(key);
        from[row] = key + (key < kNoNeighbour ? 1 : 0);
      }
    }
  }
};

}  // namespace divgroup::cpu
