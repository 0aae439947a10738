#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>
#include <vector>

#include "divgroup/evaluate.hpp"
#include "divgroup/sweep.hpp"
#include "report/figures.hpp"
#include "report/svg_plots.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kSampleGroups = 12;
constexpr std::size_t kWordsShown = 14;
constexpr std::size_t kShownWordBytes = 60;

constexpr std::string_view kStyle = R"css(
:root { color-scheme: light dark; --soft: #667085; --rule: #8884; --mark: #2f7ed8; }
@media (prefers-color-scheme: dark) { :root { --soft: #a3adbd; } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; overflow-wrap: anywhere; } h2 { font-size: 1.1rem; margin: 2rem 0 .4rem; }
p, small, th { color: var(--soft); }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .3rem 1rem .3rem 0; border-bottom: 1px solid var(--rule); }
th { font-weight: normal; white-space: nowrap; } .number { text-align: right; }
bdi { overflow-wrap: anywhere; } small { margin: 0 .7em 0 .2em; }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 0 2rem; }
svg text { font-size: 11px; fill: var(--soft); } .grid { stroke: var(--rule); } .bar { fill: var(--mark); }
.curve { fill: none; stroke: var(--mark); stroke-width: 2.5; stroke-linecap: round; }
.second { --mark: #d9772b; }
)css";

/// The text as valid UTF-8 that a browser shows and never obeys.
std::string escape(std::string_view text) {
  std::string escaped;
  for (const char byte : valid_utf8(text)) {
    if (std::string_view("<>&\"'").find(byte) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(byte));
    } else if (byte >= 0 && byte < ' ') {
      escaped += fmt::format("&#{};", 0x2400 + byte);  // the control character's picture
    } else {
      escaped += byte;
    }
  }
  return escaped;
}

std::string figures_table(const Report& report) {
  std::string rows;
  for (const auto& [label, text] : report.lines) {
    rows += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", label, escape(text));
  }
  return "<table>\n" + rows + "</table>";
}

std::string notes_on_figures(const Evaluation& evaluation) {
  std::string notes;
  if (!evaluation.sources.empty()) {
    notes +=
        "<p>Conditional entropy is the mean of the sources' own. No grouping brings a source's "
        "busiest group below the floor, which its commonest word sets.</p>\n";
  }
  if (evaluation.recovery) {
    notes +=
        "<p>Recovery error is the share of held-out words that a bigram model gets wrong when it "
        "reads only their ids.</p>\n";
  }
  return notes;
}

/// A group's most frequent words, with their counts.
std::string sample_words(const Evaluation& evaluation, std::vector<std::uint32_t> members) {
  std::ranges::stable_sort(members, std::greater<>(),
                           [&](auto word) { return evaluation.joined.counts[word]; });
  std::string cell;
  for (const std::uint32_t member :
       std::span(members).first(std::min(members.size(), kWordsShown))) {
    const std::string_view word = evaluation.joined.words[member];
    cell += fmt::format(
        "<bdi>{}{}</bdi><small>{}</small> ", escape(word.substr(0, kShownWordBytes)),
        word.size() > kShownWordBytes ? "…" : "", Report::number(evaluation.joined.counts[member]));
  }
  return members.size() > kWordsShown ? cell + "…" : cell;
}

std::string samples_table(const Evaluation& evaluation,
                          const std::vector<std::uint32_t>& heaviest_first) {
  const std::size_t shown = std::min(heaviest_first.size(), kSampleGroups);
  std::vector<std::uint32_t> samples;
  std::map<std::uint32_t, std::vector<std::uint32_t>> members;
  for (std::size_t i = 0; i < shown; ++i) {
    samples.push_back(
        heaviest_first[i * (heaviest_first.size() - 1) / std::max<std::size_t>(1, shown - 1)]);
    members[samples.back()] = {};
  }
  const CountedGrouping& joined = evaluation.joined;
  for (std::size_t at = 0; at < joined.group_of.size(); ++at) {
    const auto found = members.find(joined.group_of[at]);
    if (found == members.end()) continue;
    found->second.push_back(static_cast<std::uint32_t>(at / joined.per_word));
  }
  std::string rows =
      "<tr><th class=number>group</th><th class=number>tokens</th><th "
      "class=number>words</th><th>its most frequent words</th></tr>\n";
  for (const std::uint32_t group : samples) {
    rows += fmt::format(
        "<tr><td class=number>{}</td><td class=number>{}</td><td "
        "class=number>{}</td><td>{}</td></tr>\n",
        group, Report::number(evaluation.balance.loads[group]),
        Report::number(evaluation.balance.sizes[group]), sample_words(evaluation, members[group]));
  }
  return "<table>\n" + rows + "</table>";
}

std::string page(std::string_view heading, std::string_view title, std::string_view body) {
  return fmt::format(R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>divgroup: {1}</title>
<style>{2}</style>
</head>
<body>
<h1>{0} {1}</h1>
{3}</body>
</html>
)html",
                     heading, escape(title), kStyle, body);
}

}  // namespace

std::string html_report(const Sweep& sweep, std::string_view title) {
  std::string rows;
  const auto add_row = [&](std::string_view tag, std::initializer_list<std::string> cells) {
    rows += "<tr>";
    for (const std::string& cell : cells)
      rows += fmt::format("<{0} class=number>{1}</{0}>", tag, cell);
    rows += "</tr>\n";
  };
  add_row("th", {"groups", "bits", "share kept", "tokens alone", "words in the largest group"});
  for (const SweepRow& row : sweep.rows) {
    add_row("td", {Report::number(row.groups), fmt::format("{:.6f}", row.entropy_bits),
                   percent(row.entropy_share), percent(row.alone_share),
                   Report::number(row.largest_group)});
  }
  return page(
      "Sweep", title,
      fmt::format(
          R"html(<p>A word carries {:.3f} bits, and its group id keeps a share of those. A token that is alone in its
group has an id that only repeats the word.</p>
<div class="plots"><section>{}</section><section><table>
{}</table></section></div>
)html",
          sweep.word_entropy_bits, plot_sweep(sweep.rows), rows));
}

std::string html_report(const Evaluation& evaluation, std::string_view title) {
  std::vector<std::uint64_t> loads = evaluation.balance.loads;
  std::vector<std::uint32_t> heaviest_first(loads.size());
  std::iota(heaviest_first.begin(), heaviest_first.end(), 0);
  std::ranges::stable_sort(heaviest_first, std::greater<>(),
                           [&](auto group) { return loads[group]; });
  std::ranges::sort(loads, std::greater<>());

  const std::string body = fmt::format(
      R"html(<p>Entropy is what a group id tells about a token; no grouping into this many groups passes the upper
bound. The more sequences stay distinct after encoding, the less a model loses by reading ids.</p>
{notes}{figures}
<div class="plots">
<section><h2>Group loads</h2>{loads}
<p>At the bound, only groups of a single frequent word rise above a level line.</p></section>
<section><h2>Group sizes</h2>{sizes}</section>
</div>
<h2>Sample groups</h2>
<p>Evenly spaced from the heaviest group to the lightest.</p>
{samples}
)html",

      fmt::arg("notes", notes_on_figures(evaluation)),
      fmt::arg("figures", figures_table(evaluation.report)), fmt::arg("loads", plot_loads(loads)),
      fmt::arg("sizes", plot_sizes(evaluation.balance.sizes)),
      fmt::arg("samples", samples_table(evaluation, heaviest_first)));
  return page("Grouping", title, body);
}

}  // namespace divgroup
