#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "divgroup/count_table.hpp"
#include "divgroup/distance.hpp"
#include "divgroup/diverse.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/report.hpp"
#include "divgroup/values.hpp"
#include "divgroup/vectors.hpp"
#include "divgroup/words.hpp"

// One call for every method.
namespace divgroup {

enum class Method {
  kEntropy,   ///< Groups that are equally frequent: group_by_entropy.
  kDistance,  ///< Runs of the farthest-first order: group_by_distance. It needs vectors.
  kRandom,    ///< A shuffled vocabulary, dealt into the default sizes.
  kPoisson,   ///< The same, with sizes drawn from a Poisson distribution.
  kGaussian,  ///< The same, with sizes drawn from a Gaussian distribution.
  kDiverse,   ///< The most diverse of the entropy groupings: group_by_diversity. It needs vectors.
  kContext,   ///< Words with the same neighbours go to different groups. It needs a table of those.
};

/// What is known of each word, in the same order. Nothing is copied.
struct GroupInput {
  Values<std::uint64_t> counts;
  const Vectors* vectors = nullptr;
  const WordList* words = nullptr;  ///< Needed only to take the number of groups from Metaphone.

  /// The counts by source, for GroupOptions::balance_each, or by neighbour, for Method::kContext.
  /// tabulate() makes either.
  const CountTable* table = nullptr;
};

struct GroupOptions {
  Method method = Method::kEntropy;

  /// Pinned words' groups included. Without it, metaphone_sizes gives the groups and their sizes.
  std::optional<std::size_t> groups = {};

  std::uint64_t seed = 0;

  /// Words that get a group of their own: the first gets id 0, the next 1, and so on.
  Values<std::uint32_t> pinned = {};

  double tolerance = kDefaultTolerance;  ///< See EntropyOptions.
  Values<std::uint32_t> initial = {};    ///< See EntropyOptions.

  /// See DiverseOptions. With a table or several groups a word, the rounds of moves and exchanges.
  unsigned effort = kDefaultEffort;

  double entropy_slack = 0;         ///< See DiverseOptions.
  Metric metric = Metric::kCosine;  ///< Only Method::kDistance takes another.

  /// Makes the loads even within each source, and not only in their sum.
  bool balance_each = false;

  /// How many different groups each word gets. Without it, 1. `initial` has as many for each word
  /// in turn, and a pinned word takes as many groups.
  std::optional<std::size_t> per_word = {};

  /// In place of `groups`: the fewest whose bound is this share of the words' own entropy, but no
  /// fewer than `initial` has.
  std::optional<double> keep_entropy = {};

  /// Moves no word that has groups in `initial`, whose groups are then the default. New words
  /// fill empty groups, and never join one that holds one word there. A pinned word must be alone
  /// there already, or be new and take an empty group. put_first() keeps the old words' rows.
  bool freeze = false;

  std::size_t dropped_words = 0;  ///< Those of the start that the input lacks, for the report.

  /// Without `freeze`: rising ids below `groups` that `initial` skips, and that only pins may take.
  Values<std::uint32_t> gaps = {};
};

/// How a grouping differs from the one that it started from.
struct Changes {
  std::size_t new_words = 0;
  std::size_t moved_words = 0;
  double moved_share = 0;  ///< Of all tokens.
  std::size_t dropped_words = 0;
};

struct GroupResult {
  std::vector<std::uint32_t> group_of;  ///< Ids are 0..groups-1. Only a start's gaps stay empty.
  std::size_t groups = 0;
  double entropy_bits = 0;
  double bound_bits = 0;  ///< No grouping with these groups and pins has more entropy.
  std::size_t scans = 0;  ///< Those of the entropy search, which some methods lack.
  std::optional<double> mean_intra_distance = {};  ///< With vectors, as evaluate.hpp defines it.

  /// `group_of` has this many ids for each word in turn, and entropy is over as many times the
  /// tokens.
  std::size_t per_word = 1;

  /// With a table: the entropy of a group given its column, which is what was raised, and its
  /// bound.
  std::optional<double> conditional_entropy_bits = {};
  std::optional<double> conditional_bound_bits = {};

  std::optional<Changes> changes = {};  ///< With GroupOptions::initial.

  /// With GroupOptions::freeze: what the same options reach without a start.
  std::optional<double> fresh_entropy_bits = {};
  std::optional<double> fresh_conditional_entropy_bits = {};
};

/// Whether the method reads a table of neighbours.
DIVGROUP_API bool needs_neighbours(Method method);

/// Sets `initial` to the groups that `start` gives `words`, `dropped_words`, and `groups` and
/// `per_word`, if unset, to its own; with its `groups` come its `gaps`. Under `freeze` it is an
/// InputError if a word would be dropped.
DIVGROUP_API void start_from(const Grouping& start, const WordList& words, GroupOptions& options,
                             const Execution& execution = {});

/// Throws InputError if the input or the options cannot be used, or do not suit the method.
DIVGROUP_API GroupResult group(const GroupInput& input, const GroupOptions& options = {},
                               const Execution& execution = {});

/// The summary that `divgroup group` prints.
DIVGROUP_API Report group_report(const GroupInput& input, const GroupOptions& options,
                                 const GroupResult& result, Terms terms = Terms::kFields);

}  // namespace divgroup
