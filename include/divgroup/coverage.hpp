#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/distance.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/report.hpp"
#include "divgroup/vectors.hpp"
#include "divgroup/words.hpp"

// How well picks stand for the rows, beside as many random rows, and the page that shows it.
namespace divgroup {

struct CoverageOptions {
  Metric metric = Metric::kCosine;
  std::uint64_t seed = 0;     ///< Draws the sample, and the random picks.
  std::size_t sample = 2000;  ///< The most rows that are measured and drawn; at least 1.
  std::size_t drawn = 500;    ///< The most picks that are drawn.

  std::span<const std::uint32_t> start = {};  ///< Rows that were picked before the picks.
  const WordList* words = nullptr;            ///< Without them, rows are named by number.
};

struct Coverage {
  /// Of the sampled rows to their nearest picks.
  struct Distances {
    double mean = 0;
    double worst = 0;
    bool operator==(const Distances&) const = default;
  };
  struct Step {
    std::size_t picks = 0;  ///< So many of the first count, the start among them.
    Distances picked;
    Distances random;
    bool operator==(const Step&) const = default;
  };
  /// A row along the sample's two leading principal components, in one arbitrary unit.
  struct Dot {
    std::uint32_t row = 0;
    double x = 0;
    double y = 0;
    bool operator==(const Dot&) const = default;
  };

  Metric metric = Metric::kCosine;
  std::size_t rows = 0;     ///< Those with a vector. No others count, as rows or as picks.
  std::size_t started = 0;  ///< The different rows of the start.
  std::vector<Step> steps;  ///< From one pick to all, each about a quarter more than the last.

  std::vector<Dot> sample;
  std::vector<Dot> picks;          ///< The first ones after the start.
  std::vector<std::string> names;  ///< Of those.
  double x_share = 0;              ///< Of the sample's variance.
  double y_share = 0;

  Report report;  ///< Lines for the top of the page. A command puts its summary here.
};

/// It takes 2 * sample * picks products of rows on the CPU, however many rows there are. Throws
/// InputError for a row that the vectors or the words lack.
DIVGROUP_API Coverage measure_coverage(const Vectors& vectors, std::span<const std::uint32_t> picks,
                                       const CoverageOptions& options = {},
                                       const Execution& execution = {});

/// One self-contained page, with the curves and the picture.
DIVGROUP_API std::string html_report(const Coverage& coverage, std::string_view title);

}  // namespace divgroup
