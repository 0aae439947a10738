#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/report.hpp"
#include "divgroup/values.hpp"

// Choosing the number of groups.
namespace divgroup {

struct SweepOptions {
  /// The numbers of groups to try. Without any: 2, 5, 10, 20, 50 and so on, and one for each word.
  Values<std::size_t> groups = {};

  /// In place of those, the number that GroupOptions::keep_entropy gives.
  std::optional<double> keep_entropy = {};
};

/// What group_by_entropy keeps with some number of groups.
struct SweepRow {
  std::size_t groups = 0;
  double entropy_bits = 0;
  double bound_bits = 0;
  double entropy_share = 0;       ///< Of the words' own entropy; 1 if that is 0.
  double alone_share = 0;         ///< Of the tokens: those whose word is alone in its group.
  std::size_t largest_group = 0;  ///< In words.
};

struct Sweep {
  double word_entropy_bits = 0;
  std::vector<SweepRow> rows;  ///< By rising number of groups.
  Report report;               ///< What `divgroup sweep` prints.
};

/// Throws InputError unless each number of groups is from 1 to the number of words.
DIVGROUP_API Sweep sweep(std::span<const std::uint64_t> counts, const SweepOptions& options = {},
                         const Execution& execution = {});

/// One page with the rows and a plot. It needs no other file and runs no script.
DIVGROUP_API std::string html_report(const Sweep& sweep, std::string_view title);

}  // namespace divgroup
