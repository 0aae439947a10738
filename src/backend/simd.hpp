#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "backend/ball.hpp"
#include "backend/column_cost.hpp"
#include "backend/direct_kernels.hpp"
#include "backend/neighbours.hpp"
#include "backend/shortlist.hpp"

// The inner loops of farthest-first, the diverse method, the costs of columns and the selectors'
// similarities, one set for each instruction set.
//
// Codes are stored in *quads* of four dimensions, which is what a dot-product instruction takes. A
// *panel* holds one row in each SIMD lane, and is multiplied by other rows one at a time. x86
// multiplies unsigned bytes by signed ones, so one side is shifted up by Kernels::code_offset.
namespace divgroup::cpu {

inline constexpr std::size_t kLanesInPanel = 64;

/// Lanes that are this far apart form a *set*.
inline constexpr std::size_t kSetsInPanel = 16;

/// Float arrays are padded with zeros to a multiple of this, and so many codes may be read past the
/// end of a row.
inline constexpr std::size_t kFloatStep = 16;

struct alignas(64) LaneBalls {
  float scales[kLanesInPanel];
  float radii[kLanesInPanel];
  float offsets[kLanesInPanel];
};

/// What Kernels::pack() wrote, and the lanes' balls.
struct BallPanel {
  const std::uint32_t* words;
  const LaneBalls* balls;
  std::size_t quads;
  const std::uint32_t*
      next_words;  ///< Those of the next panel, to be fetched meanwhile, or the same.
};

/// A ball that panels are multiplied by.
struct Item {
  const std::uint8_t* codes;  ///< Shifted.
  Ball ball;
  std::uint32_t id;
};

/// The items at these indices.
struct ItemList {
  const Item* items;
  const std::uint32_t* indices;
  std::size_t size;
};

/// An item that may touch some of a panel's balls.
struct alignas(64) Touch {
  std::int32_t products[kLanesInPanel];
  std::uint32_t index;  ///< Of the item.
  std::uint32_t nearest_lane;
};

/// The arguments of coded_from() that an encoder finds.
struct Rounded {
  float scale;
  std::int32_t codes_squared;
  float error_squared;
};

/// Some rows of a table of shifted codes.
struct CodeRows {
  const std::uint8_t* table;
  std::size_t stride;
  const std::uint32_t* rows;
  std::size_t size;
};

struct OrderLoops {
  /// A panel has one more word in each lane for every run of this many quads.
  std::size_t run_quads;

  /// values[i] = float(direction[i]) * factor - centre[i]
  void (*shift)(const std::int32_t* direction, float factor, const float* centre,
                std::size_t stride, float* values);

  /// Writes shifted codes, at the least scale that suits the loops and is no less than the one
  /// given. It overwrites `values`.
  Rounded (*encode)(float* values, std::size_t stride, float least_scale, std::uint8_t* codes);

  /// Lays out at most kLanesInPanel rows as a panel.
  void (*pack)(const CodeRows& rows, std::uint32_t* words);

  /// Writes, for each item of the list, the lanes for which may_touch() holds.
  void (*touch_each)(const BallPanel& panel, const ItemList& list, std::uint64_t* lanes);

  /// For a panel in which each set has one scale: tests a set at a time. Writes the items that may
  /// touch a set, and returns the end of them.
  Touch* (*touch_sets)(const BallPanel& panel, const ItemList& list, Touch* touches);

  /// The lanes that an item touches, given its products.
  std::uint64_t (*touch_again)(const LaneBalls& balls, const Ball& item,
                               const std::int32_t* products);

  /// Writes each row's dot product with `axis`.
  void (*project)(const CodeRows& rows, const float* axis, float* products);

  /// Writes the sum of the rows, each times its weight.
  void (*blend)(const CodeRows& rows, const float* weights, float* sum);

  Gap (*cosine_gap)(const std::int32_t* a, const std::int32_t* b, std::size_t stride);
  Gap (*euclidean_gap)(const std::int32_t* a, double a_factor, const std::int32_t* b,
                       double b_factor, std::size_t stride);
};

inline constexpr std::size_t kBlockColumns = 12;

/// A column's best keys are kept for this many lanes, each of which lies in one bucket.
inline constexpr std::size_t kListLanes = 16;

/// A panel of a layer's vacancies. A *tag* is the list_key() of a product of 0.
struct ListPanel {
  const std::uint32_t* quads;  ///< [quad][row], shifted.
  const std::int32_t* tags;
  std::int32_t* best;  ///< [bucket][row]
  std::size_t rows;
};

/// A layer's words, followed by kBlockColumns of padding.
struct ListColumns {
  const std::int8_t* codes;
  const std::int32_t* corrections;  ///< What the rows' shift adds to a product, negated.
  const std::int32_t* tags;
  std::int32_t* best;  ///< [column][lane]
  std::size_t size;
  std::size_t width;
  std::size_t quads;
};

struct Scaled {
  float factor;
  std::int32_t sum;  ///< Of the codes.
};

/// These give the same bits on every instruction set.
struct DiverseKernels {
  /// Each writes side_value(), less the centre.
  void (*load_word)(const std::int32_t* word, const float* centre, std::size_t stride,
                    float* values);
  void (*load_vacancy)(const std::int32_t* leaving, const std::int64_t* sum, float weight,
                       const float* centre, std::size_t stride, float* values);

  /// Rows are padded with zeros to a multiple of kSquareSums.
  Scaled (*encode)(const float* values, std::size_t padded, float length, std::int8_t* codes);
  std::int32_t (*code_product)(const std::int8_t* a, const std::int8_t* b, std::size_t padded);

  /// Raises both sides' best keys by all their pairs.
  void (*list)(const ListPanel& panel, const ListColumns& columns);

  void (*add)(const std::int32_t* row, std::size_t stride, std::int64_t* sum);
  void (*replace)(const std::int32_t* leaving, const std::int32_t* coming, std::size_t stride,
                  std::int64_t* sum);

  /// The product of sum - leaving and leaving - coming.
  double (*cosines_lost)(const std::int32_t* leaving, const std::int32_t* coming,
                         const std::int64_t* sum, std::size_t stride);

  float (*along)(const std::int32_t* row, const float* axis, std::size_t stride);
  void (*add_times)(const std::int32_t* row, float factor, std::size_t stride, float* sum);
};

/// A panel of a NeighbourFinder's columns.
struct NeighbourPanel {
  const std::uint32_t* words;  ///< [quad][place] of shifted codes, or [dimension][place] of floats.
  const float* scales;
  const float* squares;
};

/// Points, as codes or as floats.
struct NeighbourRows {
  const std::int8_t* values;
  const RowScale* scales;
  const std::int32_t* corrections;  ///< What the columns' shift adds to a product, negated.
  NeighbourKey* best;               ///< [row][place]
  std::size_t width;                ///< In bytes.
  std::size_t stride;
};

/// A row that meets a panel, and which of its probes that is.
struct Probe {
  std::uint16_t row;
  std::uint16_t index;
};

inline constexpr std::size_t kListedRows = 4;

/// These give the same bits on every instruction set.
struct NeighbourKernels {
  /// Writes each coordinate(), seen_from() the centre.
  void (*load_point)(const std::int32_t* direction, double factor, const double* centre,
                     std::size_t stride, float* values);
  void (*add_codes)(const std::int8_t* codes, std::int32_t weight, std::size_t padded,
                    std::int64_t* sum);

  /// Each lowers the best keys of the rows that probe a panel.
  void (*meet_codes)(const NeighbourPanel& panel, const NeighbourRows& rows, const Probe* probes,
                     std::size_t size);
  void (*meet_floats)(const NeighbourPanel& panel, const NeighbourRows& rows, const Probe* probes,
                      std::size_t size);

  /// Writes the lists of kListedRows rows.
  void (*list_least)(const NeighbourKey* best, std::size_t length, NeighbourKey* keys);
};

/// A term of an estimate: its column's heights, and the factors of them and of their squares.
struct Heights {
  const float* of_groups;
  float factor;
  float error;
};

/// Some groups by rising id, with their estimates.
struct KeptGroups {
  static constexpr std::size_t kRoom = 3 * kTileGroups;

  std::uint32_t groups[kRoom];
  float low[kRoom];
  float high[kRoom];
  std::size_t size;
};

/// Which of them are among the cheapest so many, a bit each.
struct KeptVerdict {
  std::uint32_t surely;
  std::uint32_t perhaps;  ///< Those too.
};

/// Those on floats, and take_heights(), take whole tiles.
struct ColumnKernels {
  /// Writes the logarithm of each load over `base`, and returns the least load. 0 counts as 1.
  double (*take_heights)(const double* loads, std::size_t size, double base, double* heights);

  /// Writes each group's sum of factors times heights, less and plus that of errors times squares.
  void (*estimate)(const Heights* terms, std::size_t size, std::size_t groups, float* low,
                   float* high);

  /// One of the values, with at least `rank` that are no greater. `rank` is half a tile at most.
  float (*bound_rank)(const float* values, std::size_t size, std::size_t rank);

  /// Keeps the groups whose low estimate is within `limit`. It stops soon after a tile's worth.
  void (*keep_up_to)(const float* low, const float* high, std::size_t size, float limit,
                     KeptGroups& kept);

  /// For a tile's worth at most. A group surely beats those whose low estimate is above its high
  /// one, widened by `slack` and by 2^-22 of itself.
  KeptVerdict (*rank_kept)(KeptGroups& kept, std::size_t count, float slack);

  /// Writes a row's cost in each of some groups.
  void (*costs_of_groups)(const LoadsView& view, const Term* terms, std::size_t size,
                          const std::uint32_t* groups, std::size_t count, double* costs);

  /// A bit for each of the `count` least of the first `size` costs of a tile, the first on a tie.
  std::uint64_t (*cheapest_lanes)(const double* costs, std::size_t size, std::size_t count);

  /// Writes a row's cost in each group of a tile, and returns the least.
  double (*tile_costs)(const LoadsView& view, const Term* terms, std::size_t size, std::size_t tile,
                       double* costs);

  double (*least_of_tile)(const double* costs);

  /// Bit 2i is set if the tile has this cost in place i.
  std::uint64_t (*find_in_tile)(const double* costs, double cost);

  /// Writes each row's least cost in a tile, at [row * tiles + tile]. `scratch` has room for a tile
  /// of each term.
  void (*least_costs_in_tile)(const LoadsView& view, const RowBatch& batch, std::size_t tile,
                              double* scratch, double* least);
};

inline constexpr std::size_t kTokensInPanel = 32;
inline constexpr std::size_t kTokenRows = 6;

/// A product of two tokens is the sum of this many parts, which take the dimensions in turn.
inline constexpr std::size_t kTokenSums = 8;

/// Tables have a lane for each token of a panel. These give the same bits on every instruction set.
struct TokenKernels {
  /// Writes each row's products with a panel, which is laid out as [part][dimension][lane]. It
  /// takes kTokenRows at a time, also past the last.
  void (*multiply)(const double* panel, const double* rows, std::size_t count, std::size_t stride,
                   double* products);

  /// Raises each lane of `greatest` to its values in some rows of a table.
  void (*raise)(const double* table, const std::uint32_t* rows, std::size_t count,
                double* greatest);
};

struct Kernels {
  const char* name;
  int code_offset;
  OrderLoops order;
  ColumnKernels columns;
  DiverseKernels diverse;
  NeighbourKernels neighbours;
  TokenKernels tokens;
  DirectKernels direct;
};

/// Directions::of(), with these loops.
const std::int32_t* direction_of(const Kernels& kernels, const Directions& directions,
                                 std::size_t row, std::int32_t* room);

Gap gap_in_place(const Kernels& kernels, const Points& points, std::size_t a, std::size_t b);

/// plain_gap(), with these loops.
inline Gap gap_between(const Kernels& kernels, const Points& points, std::size_t a, std::size_t b) {
  if (points.directions.in_place != nullptr) return gap_in_place(kernels, points, a, b);
  const std::int32_t* x = points.directions.held + points.row(a) * points.stride;
  const std::int32_t* y = points.directions.held + points.row(b) * points.stride;
  if (!points.euclidean()) return kernels.order.cosine_gap(x, y, points.stride);
  return kernels.order.euclidean_gap(x, points.factors[a], y, points.factors[b], points.stride);
}

/// Those that this processor runs, fastest first.
std::span<const Kernels* const> supported_kernels();

/// The fastest, or the one that the environment variable DIVGROUP_ISA names.
const Kernels& chosen_kernels();

extern const Kernels kPortableKernels;
extern const Kernels kAvx2Kernels;
extern const Kernels kAvxVnniKernels;
extern const Kernels kAvx512BwKernels;
extern const Kernels kAvx512VnniKernels;
extern const Kernels kNeonDotKernels;

}  // namespace divgroup::cpu
