#include "report/source_loads.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "data/total_count.hpp"
#include "report/html_page.hpp"
#include "report/svg_parts.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kSourcesDrawn = 64;

/// A bar for each group in the order of ids, as a multiple of the mean.
std::string plot_against_mean(std::span<const std::uint64_t> loads, const LinearAxis& y,
                              std::string_view style, std::string_view name, double busiest) {
  const double mean = static_cast<double>(total_count(loads)) / static_cast<double>(loads.size());
  const double step = (kRight - kLeft) / static_cast<double>(loads.size());
  const double width = step > 4 ? 0.8 * step : step;
  std::size_t stride = 1;
  while (loads.size() > 8 * stride) stride *= 2;
  std::string body = y.grid();
  std::string bars;
  for (std::size_t group = 0; group < loads.size(); ++group) {
    const double middle = kLeft + step * (static_cast<double>(group) + 0.5);
    bars += fmt::format("M{:.2f} {}V{:.1f}h{:.2f}V{}z", middle - width / 2, kBottom,
                        y.at(static_cast<double>(loads[group]) / mean), width, kBottom);
    if (group % stride == 0) body += label(middle, kBottom + 18, "middle", Report::number(group));
  }
  body += fmt::format(R"(<path class="bar {}" d="{}"/><path class="mean" d="M{} {:.1f}H{}"/>)",
                      style, bars, kLeft, y.at(1), kRight);
  body += label(kLeft, 12, "start", fmt::format("{}: busiest {:.3f}", name, busiest));
  return picture("group (expert)", "load over the mean", body);
}

std::string loads_of_source(const SourceBalance& source) {
  const LinearAxis y(0, 1.05 * std::max(source.busiest, source.round_robin_busiest));
  std::string rows = number_row("th", {"group", "this table", "round-robin"});
  for (std::size_t group = 0; group < source.loads.size(); ++group) {
    rows += number_row("td", {Report::number(group), Report::number(source.loads[group]),
                              Report::number(source.round_robin_loads[group])});
  }
  return fmt::format(
      R"html(<h3>{}</h3>
<div class="plots"><section>{}</section><section>{}</section></div>
<details><summary>The tokens of each group</summary><table>
{}</table></details>
)html",
      escape(source.name),
      plot_against_mean(source.loads, y, "first", "this table", source.busiest),
      plot_against_mean(source.round_robin_loads, y, "second", "round-robin",
                        source.round_robin_busiest),
      rows);
}

}  // namespace

std::string source_loads(const Evaluation& evaluation) {
  std::vector<const SourceBalance*> sources;
  sources.reserve(evaluation.sources.size() + 1);
  for (const SourceBalance& source : evaluation.sources) sources.push_back(&source);
  if (evaluation.lone_source) sources.push_back(&*evaluation.lone_source);
  std::erase_if(sources, [](const SourceBalance* source) { return source->loads.empty(); });
  if (sources.empty()) return "";

  std::string part =
      "<h2>Loads in each source</h2>\n<p>Where groups are experts, a step waits for the busiest. "
      "The dashed line is an even load. Round-robin sends token i to group i, then i + 1 and so "
      "on, modulo the number of groups. Words that are not ids go by their rows.</p>\n";
  if (sources.size() > kSourcesDrawn) {
    part += fmt::format("<p>These are the {} least even of the {} sources.</p>\n", kSourcesDrawn,
                        Report::number(sources.size()));
    std::ranges::stable_sort(sources, std::greater<>(), &SourceBalance::busiest);
    sources.resize(kSourcesDrawn);
  }
  for (const SourceBalance* source : sources) part += loads_of_source(*source);
  return part;
}

}  // namespace divgroup
