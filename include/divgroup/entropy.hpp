#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/values.hpp"

// Grouping for the highest entropy of the groups' shares of all tokens: Algorithms 4 and 5 of the
// paper. `counts[i]` is how often word i occurs, and a group's load is the sum of its counts. Each
// function throws InputError if the counts add up to more than limits::kTotalCount.
namespace divgroup {

inline constexpr double kDefaultTolerance = 1e-9;

struct EntropyOptions {
  std::size_t groups = 0;  ///< From 1 to the number of words.

  /// The search ends when the bound is this close, or when neither an operation that is left nor
  /// the whole last round gains more bits than this.
  double tolerance = kDefaultTolerance;

  /// A group, or kNoGroup, for every word, to start from. Empty starts from the greedy pass.
  Values<std::uint32_t> initial = {};
};

struct EntropyResult {
  std::vector<std::uint32_t> group_of;  ///< Ids are 0..groups-1, and no group is empty.
  double entropy_bits = 0;
  double bound_bits = 0;  ///< No grouping into this many groups has more entropy.
  std::size_t scans = 0;  ///< 0 if the start already met the bound.
};

DIVGROUP_API EntropyResult group_by_entropy(std::span<const std::uint64_t> counts,
                                            const EntropyOptions& options,
                                            const Execution& execution = {});

/// The entropy of a grouping. Words in kNoGroup count towards the total and add no term.
DIVGROUP_API double entropy_bits(std::span<const std::uint64_t> counts,
                                 std::span<const std::uint32_t> group_of, std::size_t groups);

/// No complete grouping of these counts into `groups` groups has more entropy than this.
DIVGROUP_API double entropy_bound_bits(std::span<const std::uint64_t> counts, std::size_t groups);

enum class OperationKind {
  kAdd,       ///< `word`, which has no group, joins `group`.
  kSwap,      ///< `word`, which has no group, joins `group`, and `other_word` leaves its own.
  kMove,      ///< `word` goes from its group to `group`.
  kExchange,  ///< `word` and `other_word`, which is in `group`, trade groups.
};

struct Operation {
  OperationKind kind = OperationKind::kMove;
  std::uint32_t word = kNoWord;
  std::uint32_t group = kNoGroup;
  std::uint32_t other_word = kNoWord;
  double gain_bits = 0;

  bool operator==(const Operation&) const = default;
};

/// The best operations left. Each is empty if none of its kind gains.
struct ScanResult {
  std::optional<Operation> best_move_or_exchange;
  std::optional<Operation> best_add_or_swap;

  bool operator==(const ScanResult&) const = default;
};

/// Evaluates every (word, group) pair of a grouping, which may leave words in kNoGroup.
DIVGROUP_API ScanResult scan(std::span<const std::uint64_t> counts,
                             std::span<const std::uint32_t> group_of, std::size_t groups,
                             const Execution& execution = {});

}  // namespace divgroup
