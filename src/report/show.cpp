#include "divgroup/show.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "data/group_sizes.hpp"
#include "divgroup/error.hpp"
#include "divgroup/evaluate.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

class Shower {
 public:
  Shower(const Grouping& grouping, const ShowOptions& options)
      : grouping_(grouping), options_(options), members_(grouping) {
    if (options.counts != nullptr) counts_ = join_counts(grouping, *options.counts).counts;
  }

  Report run() && {
    WordList wanted;
    for (const std::string& word : options_.words) wanted.push_back(word);
    const std::vector<std::uint32_t> rows = grouping_.words().find_all(wanted);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      if (rows[at] == kNoWord) {
        throw InputError(
            fmt::format("the word {} is not in the grouping; give it as the corpus has it, in the "
                        "same case",
                        excerpt(wanted[at])));
      }
      add_word(fmt::format("words.{}.", at), rows[at]);
    }
    for (const std::size_t group : options_.groups) add_group(group);
    return std::move(report_);
  }

 private:
  /// Returns the word as text.
  std::string add_entry(const std::string& key, std::uint32_t row) {
    std::string word(grouping_.words()[row]);
    report_.figures.push_back({key + "word", word});
    if (counts_.empty()) return printable(word);
    report_.figures.push_back({key + "count", counts_[row]});
    return fmt::format("{} ({})", printable(word), Report::number(counts_[row]));
  }

  void add_word(const std::string& key, std::uint32_t row) {
    const std::span<const std::uint32_t> groups = grouping_.groups_of(row);
    report_.lines.push_back(
        {add_entry(key, row),
         fmt::format("group{} {}", groups.size() > 1 ? "s" : "", fmt::join(groups, ", "))});
    for (std::size_t place = 0; place < groups.size(); ++place) {
      report_.figures.push_back(
          {fmt::format("{}groups.{}", key, place), std::uint64_t{groups[place]}});
      add_group(groups[place]);
    }
  }

  void add_group(std::size_t group) {
    const std::span<const std::uint32_t> members = members_.of(group);
    const std::string key = fmt::format("groups.{}.", shown_.size());
    if (!shown_.insert(group).second) return;
    report_.figures.push_back({key + "group", std::uint64_t{group}});
    report_.figures.push_back({key + "size", std::uint64_t{members.size()}});
    std::string text = Report::number(members.size()) + (members.size() == 1 ? " word" : " words");
    std::vector<std::uint32_t> rows(members.begin(), members.end());
    if (!counts_.empty()) {
      std::ranges::stable_sort(rows, std::greater<>(), [&](auto row) { return counts_[row]; });
      std::uint64_t tokens = 0;
      for (const std::uint32_t row : rows) tokens += counts_[row];
      report_.figures.push_back({key + "tokens", tokens});
      text += fmt::format(", {} token{}", Report::number(tokens), tokens == 1 ? "" : "s");
    }
    const bool is_named = std::ranges::count(options_.groups, group) > 0;
    rows.resize(
        std::min(rows.size(), options_.limit.value_or(is_named ? SIZE_MAX : kShownForAWord)));
    for (std::size_t at = 0; at < rows.size(); ++at) {
      text += (at == 0 ? ": " : " ") + add_entry(fmt::format("{}members.{}.", key, at), rows[at]);
    }
    if (rows.size() < members.size()) {
      text += fmt::format(" ({} not shown)", Report::number(members.size() - rows.size()));
    }
    report_.lines.push_back({fmt::format("group {}", group), text});
  }

  const Grouping& grouping_;
  const ShowOptions& options_;
  Members members_;
  std::vector<std::uint64_t> counts_;
  std::set<std::size_t> shown_;
  Report report_;
};

}  // namespace

Members::Members(const Grouping& grouping)
    : sizes_(sizes_of(grouping.group_of(), grouping.groups())),
      starts_(sizes_.size()),
      rows_(grouping.group_of().size()) {
  std::inclusive_scan(sizes_.begin(), sizes_.end(), starts_.begin(), std::plus<>(), std::size_t{0});
  for (std::size_t at = rows_.size(); at-- > 0;) {
    rows_[--starts_[grouping.group_of()[at]]] =
        static_cast<std::uint32_t>(at / grouping.per_word());
  }
}

std::span<const std::uint32_t> Members::of(std::size_t group) const& {
  if (group >= sizes_.size()) {
    throw InputError(fmt::format("there is no group {}; the grouping has {}, numbered from 0",
                                 group, sizes_.size()));
  }
  return std::span(rows_).subspan(starts_[group], sizes_[group]);
}

Report show(const Grouping& grouping, const ShowOptions& options) {
  return Shower(grouping, options).run();
}

}  // namespace divgroup
