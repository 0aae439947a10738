#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <string_view>
#include <vector>

#include "divgroup/evaluate.hpp"
#include "divgroup/sweep.hpp"
#include "report/figures.hpp"
#include "report/html_page.hpp"
#include "report/source_loads.hpp"
#include "report/svg_plots.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kSampleGroups = 12;
constexpr std::size_t kWordsShown = 14;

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
    cell += fmt::format("<span><bdi>{}</bdi><wbr><small>{}</small></span> ",
                        shown_word(evaluation.joined.words[member]),
                        Report::number(evaluation.joined.counts[member]));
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
  return "<table class=samples>\n" + rows + "</table>";
}

}  // namespace

std::string html_report(const Sweep& sweep, std::string_view title) {
  std::string rows = number_row(
      "th", {"groups", "bits", "share kept", "tokens alone", "words in the largest group"});
  for (const SweepRow& row : sweep.rows) {
    rows += number_row("td", {Report::number(row.groups), fmt::format("{:.6f}", row.entropy_bits),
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
{sources}<div class="plots">
<section><h2>Group loads</h2>{loads}
<p>At the bound, only groups of a single frequent word rise above a level line.</p></section>
<section><h2>Group sizes</h2>{sizes}</section>
</div>
<h2>Sample groups</h2>
<p>Evenly spaced from the heaviest group to the lightest.</p>
{samples}
)html",

      fmt::arg("notes", notes_on_figures(evaluation)),
      fmt::arg("figures", figures_table(evaluation.report)),
      fmt::arg("sources", source_loads(evaluation)), fmt::arg("loads", plot_loads(loads)),
      fmt::arg("sizes", plot_sizes(evaluation.balance.sizes)),
      fmt::arg("samples", samples_table(evaluation, heaviest_first)));
  return page("Grouping", title, body);
}

}  // namespace divgroup
