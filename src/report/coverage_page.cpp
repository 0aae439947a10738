#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

#include "divgroup/coverage.hpp"
#include "report/figures.hpp"
#include "report/html_page.hpp"
#include "report/svg_parts.hpp"

namespace divgroup {
namespace {

using Measure = double Coverage::Distances::*;
using Series = Coverage::Distances Coverage::Step::*;

constexpr std::size_t kPicksListed = 30;
constexpr std::size_t kPicksLabelled = 10;
constexpr std::size_t kLabelBytes = 16;
constexpr std::size_t kFewRows = 300;

std::string plot_distances(std::span<const Coverage::Step> steps, Measure measure) {
  const std::size_t last = steps.back().picks;
  const auto x_at = [&](std::size_t picks) {
    return kLeft + (kRight - kLeft) * std::log(static_cast<double>(picks)) /
                       std::log(static_cast<double>(std::max<std::size_t>(last, 2)));
  };
  const LinearAxis y(std::min(steps.back().picked.*measure, steps.back().random.*measure),
                     std::max(steps.front().picked.*measure, steps.front().random.*measure));
  std::string body = y.grid();
  const double taken = room_for(short_number(last)) + 16;
  for (std::size_t power = 1; x_at(power) < x_at(last) - taken; power *= 10) {
    body += label(x_at(power), kBottom + 18, "middle", short_number(power));
  }
  body += label(x_at(last) + 8, kBottom + 18, "end", short_number(last));

  const auto add_curve = [&](std::string_view style, Series series, double key_x,
                             std::string_view name) {
    constexpr std::string_view kDot = R"(<circle class="bar" cx="{:.1f}" cy="{:.1f}" r="3"/>)";
    std::string points;
    for (const Coverage::Step& step : steps) {
      points += fmt::format("{:.1f},{:.1f} ", x_at(step.picks), y.at(step.*series.*measure));
    }
    body += fmt::format(R"(<g class="{}"><polyline class="curve" points="{}"/>{}{}{}</g>)", style,
                        points, fmt::format(kDot, x_at(last), y.at(steps.back().*series.*measure)),
                        fmt::format(kDot, key_x, 7.0), label(key_x + 8, 11, "start", name));
  };
  add_curve("second", &Coverage::Step::random, kRight - 80, "random rows");
  add_curve("first", &Coverage::Step::picked, kRight - 145, "picks");
  return picture("picks", y.title("distance"), body);
}

/// Puts dots in a picture of this width, at one scale both ways, and as high as they need.
class DotFrame {
 public:
  static constexpr double kWidth = 480;

  explicit DotFrame(const Coverage& coverage) {
    // The sample's mean is at 0.
    for (const auto* dots : {&coverage.sample, &coverage.picks}) {
      for (const Coverage::Dot& dot : *dots) {
        x_ = {std::min(x_.first, dot.x), std::max(x_.second, dot.x)};
        y_ = {std::min(y_.first, dot.y), std::max(y_.second, dot.y)};
      }
    }
    const double widest = std::max(x_.second - x_.first, y_.second - y_.first);
    scale_ = widest > 0 ? (kWidth - 2 * kMargin) / widest : 0;
  }

  [[nodiscard]] double height() const { return (y_.second - y_.first) * scale_ + 2 * kMargin; }

  [[nodiscard]] std::pair<double, double> place(const Coverage::Dot& dot) const {
    return {kWidth / 2 + (dot.x - (x_.first + x_.second) / 2) * scale_,
            kMargin + (y_.second - dot.y) * scale_};
  }

 private:
  static constexpr double kMargin = 20;

  std::pair<double, double> x_ = {0, 0};
  std::pair<double, double> y_ = {0, 0};
  double scale_;
};

/// The first picks' names, but for those that would cover an earlier one.
std::string label_picks(const Coverage& coverage, const DotFrame& frame) {
  std::string labels;
  std::vector<std::pair<double, double>> middles;
  for (std::size_t at = 0; at < std::min(coverage.picks.size(), kPicksLabelled); ++at) {
    const auto [x, y] = frame.place(coverage.picks[at]);
    const double inwards = x < DotFrame::kWidth / 2 ? 1 : -1;
    const std::pair middle = {x + 55 * inwards, y};
    const auto covers = [&](const auto& other) {
      return std::abs(other.first - middle.first) < 110 &&
             std::abs(other.second - middle.second) < 12;
    };
    if (std::ranges::any_of(middles, covers)) continue;
    middles.push_back(middle);
    labels += fmt::format(R"(<circle class="ring" cx="{:.1f}" cy="{:.1f}" r="3.5"/>)", x, y);
    labels += label(x + 4 * inwards, y - 6, inwards > 0 ? "start" : "end",
                    shown_word(coverage.names[at], kLabelBytes));
  }
  return labels;
}

std::string plot_dots(const Coverage& coverage) {
  const DotFrame frame(coverage);
  const double radius = coverage.sample.size() > kFewRows ? 1.8 : 3;
  std::string rows;
  for (const Coverage::Dot& dot : coverage.sample) {
    const auto [x, y] = frame.place(dot);
    rows += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"/>)", x, y, radius);
  }
  std::string picks;
  for (std::size_t at = coverage.picks.size(); at-- > 0;) {  // so the first lie on top
    const auto [x, y] = frame.place(coverage.picks[at]);
    picks += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{}</title></circle>)", x,
                         y, shown_word(coverage.names[at]));
  }
  return fmt::format(
      R"(<svg class="map" viewBox="0 0 {} {:.1f}" role="img" aria-label="the picks among the rows">)"
      R"(<g class="rows">{}</g><g class="picks">{}</g><g>{}</g></svg>)",
      DotFrame::kWidth, frame.height(), rows, picks, label_picks(coverage, frame));
}

std::string distances_section(const Coverage& coverage, std::string_view heading, Measure measure) {
  const Coverage::Step& last = coverage.steps.back();
  return fmt::format(
      "<section><h2>{}</h2>{}\n<p>It ends at {:#.3g} for the picks, and {:#.3g} for random "
      "rows.</p></section>\n",
      heading, plot_distances(coverage.steps, measure), last.picked.*measure, last.random.*measure);
}

std::string notes_on_coverage(const Coverage& coverage) {
  std::string notes = fmt::format(
      "The curves show the {} distance from a row to its nearest pick as picks are added, beside "
      "the same for rows drawn at random. Lower is better. ",
      coverage.metric == Metric::kCosine ? "cosine" : "Euclidean");
  notes +=
      coverage.sample.size() == coverage.rows
          ? "Every row with a vector is measured."
          : fmt::format(
                "They are estimates from a sample of {} of the {} rows, so a worse row may lie "
                "outside it.",
                Report::number(coverage.sample.size()), Report::number(coverage.rows));
  if (coverage.started > 0) {
    notes += fmt::format(" Up to {}, the picks are those of the start.",
                         Report::number(coverage.started));
  }
  return notes;
}

std::string picks_section(const Coverage& coverage) {
  if (coverage.picks.empty()) return "";
  const std::size_t fresh = coverage.steps.back().picks - coverage.started;
  std::string names;
  for (const std::string& name : coverage.names | std::views::take(kPicksListed)) {
    names += fmt::format("<li><bdi>{}</bdi></li>", shown_word(name));
  }
  return fmt::format(
      R"html(<h2>The picks among the rows</h2>
<p>Blue dots are the {}picks, and grey ones the measured rows. Across and up run those rows' two leading
principal components, which hold {} and {} of their variance. The picture hides the rest, so dots that touch
may be far apart.</p>
{}
<h2>The first picks</h2>
<ol>{}</ol>
)html",
      coverage.picks.size() < fresh ? "first " + Report::number(coverage.picks.size()) + " " : "",
      percent(coverage.x_share), percent(coverage.y_share), plot_dots(coverage), names);
}

}  // namespace

std::string html_report(const Coverage& coverage, std::string_view title) {
  const std::string figures = figures_table(coverage.report);
  if (coverage.steps.empty()) {
    return page(
        "Picks", title,
        figures + "\n<p>No row with a vector was picked, so there is nothing to draw.</p>\n");
  }
  return page(
      "Picks", title,
      fmt::format("{}\n<p>{}</p>\n<div class=\"plots\">\n{}{}</div>\n{}", figures,
                  notes_on_coverage(coverage),
                  distances_section(coverage, "Mean distance", &Coverage::Distances::mean),
                  distances_section(coverage, "Worst distance", &Coverage::Distances::worst),
                  picks_section(coverage)));
}

}  // namespace divgroup
