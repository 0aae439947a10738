#include <fmt/format.h>

#include <algorithm>

#include "commands/coverage.hpp"
#include "commands/inputs.hpp"

namespace divgroup::commands {

Picked medoids(const Inputs& inputs, const MedoidsRequest& request, const Execution& execution) {
  MedoidsOptions options = request.options;
  options.check();
  if (request.coverage) check_rows_on_host(inputs);
  const std::optional<Scores> scores = scores_in(inputs, execution);
  const DeviceMatrix* on_gpu = inputs.loaded.on_gpu;
  InputVectors vectors(inputs, execution);
  if (on_gpu == nullptr && vectors.rows == nullptr) throw OptionError("medoids needs vectors");
  const std::size_t rows = on_gpu != nullptr ? on_gpu->view.rows : vectors.rows->size();
  if (scores) options.scores = scores_for(vectors.words, rows, *scores);
  Medoids found = on_gpu != nullptr ? medoids_on_gpu(*on_gpu, options, execution)
                                    : divgroup::medoids(*vectors.rows, options, execution);

  Report report;
  report.lines = {{"words picked", Report::share(found.picks.size(), rows)},
                  {"dimensions", Report::number(on_gpu != nullptr ? on_gpu->view.columns
                                                                  : vectors.rows->dimensions())}};
  const std::size_t missing = on_gpu != nullptr ? 0 : vectors.rows->count_missing();
  if (options.metric == Metric::kCosine && missing > 0)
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
    coverage = coverage_of(vectors, found.picks, {options.metric, options.seed}, report, execution);
  }
  return {std::move(vectors.own.words), std::move(found), std::move(report), std::move(coverage)};
}

}  // namespace divgroup::commands
