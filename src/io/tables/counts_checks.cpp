#include "io/tables/counts_checks.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace divgroup {

bool is_total_row(std::string_view word, std::uint64_t count, std::uint64_t others) {
  constexpr std::string_view kCapitalised[] = {
      "Total",       "TOTAL", "Totals", "Total:", "Grand Total",
      "Grand total", "Sum",   "SUM",    "Summe",  "Gesamt"};
  // The total of a table that was cut to its first rows is larger than their sum.
  if (std::ranges::count(kCapitalised, word) > 0) return count >= others && count > 0;
  return (word == "total" || word == "All") && count == others && count > 0;
}

bool are_ids(const WordList& words, std::span<const std::uint64_t> counts) {
  return look_like_ids(counts) && !std::ranges::is_sorted(counts, std::greater()) &&
         !std::ranges::all_of(words[0], is_digit);
}

bool could_mislead(const Vocabulary& vocabulary) {
  const WordList& words = vocabulary.words();
  const auto counts = vocabulary.counts();
  const auto is_total = [&](std::size_t at) {
    return words.size() > 2 && is_total_row(words[at], counts[at], vocabulary.total() - counts[at]);
  };
  return words.size() > 1 && (is_total(0) || is_total(words.size() - 1) ||
                              (words.size() >= kFewestIds && are_ids(words, counts)) ||
                              (words[0] == "0" && counts[0] == 1 && !words.is_numerals() &&
                               std::ranges::max(counts) > 1));
}

}  // namespace divgroup
