#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "data/directions.hpp"
#include "support/host_device.hpp"
#include "support/prefetch.hpp"

// The heavy step of the diverse method. A *layer* is some vacancies in different groups, and as
// many words. Both sides are shifted by their mean, which adds the same to every assignment's cost,
// and become 8-bit codes of about one length. Each vacancy then lists the word of the highest
// product in each *bucket*, and each word does the same with the vacancies. So the product is
// reduced by taking maxima alone, in any order.
namespace divgroup {

/// The buckets. Place i of a layer is in bucket i % kShortlist.
inline constexpr std::size_t kShortlist = 8;

inline constexpr int kPlaceBits = 12;  ///< For a place within its bucket.
inline constexpr std::size_t kMostPlaces = kShortlist << kPlaceBits;

/// As many as every instruction set multiplies exactly.
inline constexpr int kShortlistLevels = 90;

/// A side's mean is that of this many rows, evenly spaced, or of all if there are fewer.
inline constexpr std::size_t kCentreSamples = 128;

/// A row's squares are added in this many sums, each taking every so-manieth. Those are then folded
/// in halves.
inline constexpr std::size_t kSquareSums = 32;

/// A row leaves a group, and another takes its place.
struct Replacement {
  std::uint32_t group;
  std::uint32_t leaving;
  std::uint32_t coming;
};

/// One place of a layer: the vacancy that `leaving` makes in `group`, and one of the words.
struct LayerEntry {
  std::uint32_t group;
  std::uint32_t leaving;
  std::uint32_t word;
  float weight;  ///< What a cosine counts for in the group.
};

/// Rows of `stride` values: the words' directions, stand-ins that are numbered after them, and each
/// group's sum of those.
struct SumsView {
  Directions words;  ///< From zero.
  const std::int32_t* stand_ins = nullptr;
  const std::int64_t* sums = nullptr;
  std::size_t word_count = 0;
  std::size_t stand_in_count = 0;
  std::size_t groups = 0;
  std::size_t stride = 0;

  /// Whether row() has it. Others are worked out from `words`.
  [[nodiscard]] bool holds(std::size_t index) const {
    return words.in_place == nullptr || index >= word_count;
  }
  [[nodiscard]] const std::int32_t* row(std::size_t index) const {
    return index < word_count ? words.held + index * stride
                              : stand_ins + (index - word_count) * stride;
  }
  [[nodiscard]] std::int32_t value(std::size_t index, std::size_t at) const {
    return holds(index) ? row(index)[at] : words.at(index, at);
  }
  [[nodiscard]] const std::int64_t* sum(std::size_t group) const { return sums + group * stride; }

  void prefetch(std::size_t index) const {
    holds(index) ? prefetch_row(row(index), stride) : words.prefetch(index);
  }
};

enum Side : unsigned { kVacancySide, kWordSide };

/// A word for a vacancy should point against the rest of its group. `row(index)` and `sum(group)`
/// give their values in one dimension.
template <class Row, class Sum>
DIVGROUP_HOST_DEVICE float side_value(const LayerEntry& entry, Side side, const Row& row,
                                      const Sum& sum) {
  if (side == kWordSide) return static_cast<float>(row(entry.word));
  return static_cast<float>(row(entry.leaving) - sum(entry.group)) * entry.weight;
}

/// The length of a row of codes. Rounding adds at most 128, so a product stays within 2^19.
inline float code_length(std::size_t stride) {
  return std::fmin(27 * std::sqrt(static_cast<float>(stride)), 590.0F);
}

/// What a row's values are multiplied by, given the sum of their squares and their largest size.
DIVGROUP_HOST_DEVICE inline float code_factor(float squares, float largest, float length) {
  return squares < 0x1p-100F ? 0 : fminf(length / sqrtf(squares), kShortlistLevels / largest);
}

DIVGROUP_HOST_DEVICE inline std::int8_t code_of(float value, float factor) {
  return static_cast<std::int8_t>(static_cast<int>(value * factor + 128.5F) - 128);
}

/// A product and a place in one number. A bucket's greatest has the highest product, then the
/// lowest place.
DIVGROUP_HOST_DEVICE inline std::int32_t list_key(std::int32_t product, std::size_t place) {
  return product * (1 << kPlaceBits) +
         static_cast<std::int32_t>((kMostPlaces - 1 - place) / kShortlist);
}
inline std::int32_t product_in(std::int32_t key) { return key >> kPlaceBits; }
inline std::uint32_t place_in(std::int32_t key, std::size_t bucket) {
  return (~key * kShortlist + bucket) % kMostPlaces;
}

/// The key of an empty bucket.
inline constexpr std::int32_t kNoListKey = INT32_MIN;

/// What is found for an entry. Each array has its vacancy's part, and then its word's.
struct Listing {
  std::int32_t keys[2][kShortlist];  ///< The best of the other side.
  float factors[2];
  std::int32_t own_product;  ///< Of its vacancy and its word.

  bool operator==(const Listing&) const = default;
};

/// Layers that share no group.
struct Wave {
  std::span<const LayerEntry> entries;
  std::span<const std::uint32_t> starts;  ///< Of each layer, and then the end. None is empty.

  [[nodiscard]] std::size_t layers() const { return starts.size() - 1; }
  [[nodiscard]] std::span<const LayerEntry> layer(std::size_t index) const {
    return entries.subspan(starts[index], starts[index + 1] - starts[index]);
  }
};

struct ShortlistTask {
  /// What is still as it was in the back end's last task, so that a GPU can keep its copy.
  enum class Kept { kNothing, kWords, kAllButReplaced };

  SumsView view;
  Wave wave;
  Kept kept = Kept::kNothing;
  std::span<const Replacement> replaced = {};
};

}  // namespace divgroup
