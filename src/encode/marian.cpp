#include "encode/marian.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>

#include "data/word_index.hpp"
#include "divgroup/encode.hpp"
#include "divgroup/error.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace marian {
namespace {

std::string_view escape_of(char byte) {
  switch (byte) {
    case '#':
      return "&htg;";
    case ':':
      return "&cln;";
    case '_':
      return "&usc;";
    case '\\':
      return "&esc;";
    case '|':
      return "&ppe;";
    default:
      return {};
  }
}

}  // namespace

std::vector<std::string> factor_names(std::string_view prefix, std::size_t per_word) {
  constexpr std::size_t kLetters = 26;
  std::size_t choices = 1;
  while (choices < per_word) choices *= kLetters;
  std::vector names(per_word, std::string(prefix.empty() ? "g" : prefix));
  for (std::size_t place = 0; place < per_word; ++place) {
    for (std::size_t step = choices / kLetters; step > 0; step /= kLetters) {
      names[place] += static_cast<char>('a' + place / step % kLetters);
    }
  }
  const auto is_plain = [](char byte) { return !is_blank(byte) && escape_of(byte).empty(); };
  if (std::ranges::count(names, "lemma") > 0 || !std::ranges::all_of(prefix, is_plain)) {
    throw InputError(fmt::format("Marian cannot name a factor {}; give {}", excerpt(prefix),
                                 option::kPrefix.set_to("g")));
  }
  return names;
}

void append_lemma(std::string_view word, fmt::memory_buffer& out) {
  for (const char byte : word) {
    const std::string_view escape = escape_of(byte);
    escape.empty() ? out.push_back(byte) : out.append(escape);
  }
}

}  // namespace marian

void write_marian_vocabulary(const Grouping& grouping, std::string_view prefix, OutputFile& file,
                             const Execution& execution) {
  if (!file.temporary_path().empty() && file.path().extension() != ".fsv") {
    throw OptionError(
        fmt::format("{}: Marian reads factors only from a file whose name ends in .fsv; name it so",
                    file.path().string()));
  }
  std::string text = "_lemma\n\n";
  std::string has_factors;
  for (const std::string& factor : marian::factor_names(prefix, grouping.per_word())) {
    text += fmt::format("_{}\n", factor);
    for (std::size_t id = 0; id <= grouping.groups(); ++id) {  // the last is for unknown words
      fmt::format_to(std::back_inserter(text), "{0}{1} : _{0}\n", factor, id);
    }
    text += fmt::format("_has_{}\n\n", factor);
    has_factors += fmt::format(" _has_{}", factor);
  }
  text += "</s> : _lemma\n<unk> : _lemma\n";

  WordList lemmas;  // `#` and `&htg;` are one lemma, and Marian refuses to see it twice
  WordIndex index;
  fmt::memory_buffer escaped;
  for (std::size_t word = 0; word < grouping.size(); ++word) {
    escaped.clear();
    marian::append_lemma(grouping.words()[word], escaped);
    const std::string_view lemma(escaped.data(), escaped.size());
    if (!marian::takes_factor(lemma) || std::ranges::any_of(lemma, is_blank)) continue;
    const std::size_t known = lemmas.size();
    if (index.find_or_append(lemmas, lemma) < known) continue;
    fmt::format_to(std::back_inserter(text), "{} : _lemma{}\n", lemma, has_factors);
  }

  // Marian numbers every pair of a lemma and a factor in 32 bits, with a spare value for each. It
  // spells each pair out on loading, and its authors expect some 200,000 of them.
  constexpr std::uint64_t kMostPairs = std::numeric_limits<std::uint32_t>::max();
  constexpr std::uint64_t kPairsThatStall = 10'000'000;
  std::uint64_t pairs = lemmas.size() + 3;
  for (std::size_t place = 0; place < grouping.per_word() && pairs <= kMostPairs; ++place) {
    pairs *= grouping.groups() + 2;
  }
  const std::string size = fmt::format(
      "{} words with {} groups{}", lemmas.size(), grouping.groups(),
      grouping.per_word() > 1 ? fmt::format(" in each of {} factors", grouping.per_word()) : "");
  if (pairs > kMostPairs) {
    throw InputError(fmt::format(
        "Marian cannot number {}, as it allows 2^32 pairs; use subwords or fewer groups", size));
  }
  if (pairs > kPairsThatStall) {
    warn(execution, fmt::format("Marian will stall on {}, as it lists all {} million pairs on "
                                "loading; use subwords or fewer groups",
                                size, pairs / 1'000'000));
  }
  file.write(text);
}

}  // namespace divgroup
