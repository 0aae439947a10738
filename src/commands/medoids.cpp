#include <fmt/format.h>

#include <algorithm>

#include "commands/picked_from.hpp"

namespace divgroup::commands {

Picked medoids(const Inputs& inputs, const MedoidsRequest& request, const Execution& execution) {
  MedoidsOptions options = request.options;
  options.check();
  if (request.coverage) PickedFrom::check_coverage(inputs);
  const std::optional<Scores> scores = scores_in(inputs, execution);
  PickedFrom matrix("medoids", inputs, request.options.metric, execution);
  InputVectors& vectors = matrix.vectors;
  const std::size_t rows = matrix.rows();
  if (scores) options.scores = scores_for(vectors.words, rows, *scores);
  Medoids found = matrix.medoids(options);

  Report report;
  report.lines = {{"words picked", Report::share(found.picks.size(), rows)},
                  {"dimensions", Report::number(matrix.dimensions())}};
  if (const std::size_t missing = matrix.missing(); missing > 0)
    report.lines.push_back({"without vectors", Report::number(missing) + ", which are left out"});
  report.lines.push_back(
      {"mean distance", fmt::format("about {:.3g}, against {:.3g} for random picks (on {} rows)",
                                    found.estimated_distance, found.random_distance,
                                    Report::number(found.sampled_rows))});
  if (found.cover) {
    const auto [least, most] = std::ranges::minmax(found.cover->sizes);
    report.lines.push_back({"over all rows", fmt::format("{:.6g}", found.cover->mean_distance)});
    report.lines.push_back(
        {"rows for a pick", fmt::format("{} to {}", Report::number(least), Report::number(most))});
  }
  std::optional<Coverage> coverage;
  if (request.coverage) {
    coverage = matrix.coverage(found.picks, {options.metric, options.seed}, report);
  }
  return {std::move(vectors.own.words), std::move(found), std::move(report), std::move(coverage)};
}

}  // namespace divgroup::commands
