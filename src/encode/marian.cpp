#include "encode/marian.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>

#include "divgroup/encode.hpp"
#include "divgroup/error.hpp"
#include "io/text.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"
#include "vocabulary/word_index.hpp"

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

std::string_view factor_name(std::string_view prefix) {
  const auto is_plain = [](char byte) { return !is_blank(byte) && escape_of(byte).empty(); };
  if (prefix == "lemma" || !std::ranges::all_of(prefix, is_plain)) {
    throw InputError(fmt::format("Marian cannot name a factor {}; give {}", excerpt(prefix),
                                 option::kPrefix.set_to("g")));
  }
  return prefix.empty() ? "g" : prefix;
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
  const std::string_view factor = marian::factor_name(prefix);
  std::string text = fmt::format("_lemma\n\n_{}\n", factor);
  for (std::size_t id = 0; id <= grouping.groups(); ++id) {  // the last is for unknown words
    fmt::format_to(std::back_inserter(text), "{0}{1} : _{0}\n", factor, id);
  }
  text += fmt::format("_has_{}\n\n</s> : _lemma\n<unk> : _lemma\n", factor);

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
    fmt::format_to(std::back_inserter(text), "{} : _lemma _has_{}\n", lemma, factor);
  }
  file.write(text);

  // Marian numbers every pair of a lemma and a factor in 32 bits, with a spare value for each. It
  // spells each pair out on loading, and its authors expect some 200,000 of them.
  constexpr std::uint64_t kMostPairs = std::numeric_limits<std::uint32_t>::max();
  constexpr std::uint64_t kPairsThatStall = 10'000'000;
  const std::uint64_t pairs = (lemmas.size() + 3) * (grouping.groups() + 2);
  if (pairs > kPairsThatStall) {
    warn(execution,
         fmt::format(
             "Marian will {} {} words with {} groups, as it {}; use subwords or fewer groups",
             pairs > kMostPairs ? "refuse" : "stall on", lemmas.size(), grouping.groups(),
             pairs > kMostPairs
                 ? "allows 2^32 pairs"
                 : fmt::format("lists all {} million pairs on loading", pairs / 1'000'000)));
  }
  if (!file.temporary_path().empty() && file.path().extension() != ".fsv") {
    warn(execution,
         fmt::format("{}: Marian reads factors only from a file whose name ends in .fsv; "
                     "rename it",
                     file.path().string()));
  }
}

}  // namespace divgroup
