#include <fmt/format.h>

#include "data/group_sizes.hpp"
#include "data/total_count.hpp"
#include "divgroup/group.hpp"
#include "grouping/gaps.hpp"
#include "grouping/keep_entropy.hpp"
#include "grouping/methods.hpp"
#include "report/figures.hpp"
#include "support/options.hpp"

namespace divgroup {
namespace {

/// With this share of the tokens alone, a group id mostly repeats the word.
constexpr double kNearlyAllAlone = 0.9;

void add_metaphone_note(Report& report, const GroupInput& input, const GroupResult& result) {
  report.lines.back().text += " (from Metaphone)";
  const double alone =
      share_alone(input.counts, result.group_of, sizes_of(result.group_of, result.groups));
  report.figures.push_back({"alone_share", alone});
  if (alone < kNearlyAllAlone) return;
  report.lines.push_back(
      {"tokens alone",
       fmt::format("{} are alone in their groups, so ids mostly repeat the words; {} shows what "
                   "fewer groups keep",
                   percent(alone), in_terms("sweep()", "`divgroup sweep`", "`divgroup.sweep`"))});
}

void add_changes(Report& report, const Changes& changes, bool is_frozen) {
  report.figures.insert(report.figures.end(),
                        {{"new_words", std::uint64_t{changes.new_words}},
                         {"moved_words", std::uint64_t{changes.moved_words}},
                         {"moved_share", changes.moved_share},
                         {"dropped_words", std::uint64_t{changes.dropped_words}}});
  report.lines.push_back({"new words", Report::number(changes.new_words)});
  report.lines.push_back(
      {"old words",
       is_frozen ? "frozen"
                 : fmt::format("{} moved ({} of the tokens), {} dropped; {} keeps them all",
                               Report::number(changes.moved_words), percent(changes.moved_share),
                               Report::number(changes.dropped_words), option::kFreeze.name())});
}

void add_fresh(Report& report, const std::string& key, const std::string& label,
               std::optional<double> bits) {
  if (!bits) return;
  report.figures.push_back({key, *bits});
  report.lines.push_back({label, fmt::format("{:.6f} bits, if every word could move", *bits)});
}

/// What every method accepts, so that one call can compare them, but this one did not group by.
void add_unused(Report& report, const GroupInput& input, const GroupOptions& options,
                const GroupResult& result) {
  const MethodEntry& entry = entry_of(options.method);
  if (options.seed != 0 && !entry.takes_seed) {
    report.lines.push_back({"seed", fmt::format("unused: {} draws nothing", entry.name)});
  }
  if (input.vectors != nullptr && options.method == Method::kEntropy && result.per_word == 1 &&
      input.table == nullptr) {
    report.lines.push_back(
        {"vectors", fmt::format("only measured; {} groups by them, and keeps the entropy",
                                option::kMethod.choosing("Method", "diverse"))});
  }
}

}  // namespace

Report group_report(const GroupInput& input, const GroupOptions& options, const GroupResult& result,
                    Terms terms) {
  const std::string method(entry_of(options.method).name);
  const std::uint64_t tokens = total_count(input.counts);
  Report report = {{{"method", method}, {"seed", options.seed}}, {{"method", method}}};
  add_count(report, "words", input.counts.size());
  add_count(report, "tokens", tokens);
  add_count(report, "groups", result.groups);
  if (options.keep_entropy) {
    report.lines.back().text +=
        fmt::format(" (to keep {} of the words' entropy)", percent(*options.keep_entropy));
  } else if (!options.groups && !options.freeze) {
    add_metaphone_note(report, input, result);
  }
  const std::size_t empty =
      options.initial.empty() ? 0 : gaps_of(result.group_of, result.groups).size();
  if (empty > 0) {
    report.figures.push_back({"empty_groups", std::uint64_t{empty}});
    report.lines.push_back({"empty groups", Report::number(empty)});
  }
  if (result.per_word > 1) {
    report.figures.push_back({"per_word", std::uint64_t{result.per_word}});
    report.lines.push_back({"groups a word", Report::number(result.per_word)});
  }
  if (result.changes) add_changes(report, *result.changes, options.freeze);
  add_entropy(report, result.entropy_bits, result.bound_bits, tokens,
              empty > 0 && !options.freeze ? " with these groups empty"
              : options.pinned.empty()     ? ""
                                           : " with these pins");
  add_fresh(report, "fresh_entropy_bits", "fresh entropy", result.fresh_entropy_bits);
  if (result.conditional_entropy_bits && result.conditional_bound_bits) {
    report.figures.push_back({"conditional_entropy_bits", *result.conditional_entropy_bits});
    report.figures.push_back({"conditional_bound_bits", *result.conditional_bound_bits});
    report.lines.push_back({"conditional entropy", fmt::format("{:.6f} bits (upper bound {:.6f})",
                                                               *result.conditional_entropy_bits,
                                                               *result.conditional_bound_bits)});
  }
  add_fresh(report, "fresh_conditional_entropy_bits", "fresh conditional",
            result.fresh_conditional_entropy_bits);
  report.figures.push_back({"scans", std::uint64_t{result.scans}});
  if (input.vectors != nullptr) add_diversity(report, *input.vectors, result.mean_intra_distance);
  add_unused(report, input, options, result);
  for (Report::Line& line : report.lines) line.text = detail::spell(line.text, terms);
  return report;
}

}  // namespace divgroup
