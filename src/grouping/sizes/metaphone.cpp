#include "divgroup/metaphone.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "data/word_index.hpp"
#include "divgroup/error.hpp"
#include "support/options.hpp"
#include "support/progress.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kBytesBetweenReports = 1 << 16;

/// Stands before and after a word in the rules below.
constexpr char kEdge = '*';

/// Stands for any character that is not ASCII.
constexpr char kOther = '?';

char letter_of(utf8proc_int32_t character) {
  if (character >= 0x80) return kOther;
  return static_cast<char>(character >= 'a' && character <= 'z' ? character - 'a' + 'A'
                                                                : character);
}

/// For a word that is not UTF-8, whose ASCII letters still sound.
std::string spell_bytes(std::string_view word) {
  std::string letters(1, kEdge);
  for (const unsigned char byte : word) {
    if ((byte & 0xc0) != 0x80) letters += letter_of(byte);
  }
  return letters + kEdge;
}

/// One byte for each character of the decomposed word, in capitals, between two edges. An accent
/// stays as a character of its own, so it parts the letters around it. The accents are not sorted,
/// which would take the square of their number, since they are all alike here.
std::string spell(std::string_view word) {
  if (std::ranges::all_of(word, [](unsigned char byte) { return byte < 0x80; })) {
    return spell_bytes(word);
  }
  constexpr auto kForm =
      static_cast<utf8proc_option_t>(UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD);
  std::array<utf8proc_int32_t, 32> parts = {};  // Unicode promises at most 18
  std::string letters(1, kEdge);
  for (std::string_view rest = word; !rest.empty();) {
    utf8proc_int32_t character = 0;
    const utf8proc_ssize_t bytes = utf8proc_iterate(
        reinterpret_cast<const utf8proc_uint8_t*>(rest.data()), std::ssize(rest), &character);
    if (bytes < 0) return spell_bytes(word);
    rest.remove_prefix(bytes);
    const utf8proc_ssize_t size =
        utf8proc_decompose_char(character, parts.data(), parts.size(), kForm, nullptr);
    for (utf8proc_ssize_t at = 0; at < size; ++at) letters += letter_of(parts.at(at));
  }
  return letters + kEdge;
}

bool is_one_of(char letter, std::string_view set) { return set.find(letter) != set.npos; }
bool is_vowel(char letter) { return is_one_of(letter, "AEIOU"); }
bool softens(char letter) { return is_one_of(letter, "EIY"); }

struct Sound {
  std::string_view code;
  std::size_t letters = 1;  ///< How many it uses up.
};

/// The sound at the start of `rest`, which ends with an edge.
Sound sound_of(std::string_view rest, char before, bool first) {
  const std::string_view itself = rest.substr(0, 1);
  const char next = rest[1];
  const char third = rest.size() > 2 ? rest[2] : kEdge;
  const bool before_io_or_ia = next == 'I' && is_one_of(third, "OA");
  const auto only_if = [&](bool heard) { return Sound{heard ? itself : ""}; };

  if (rest[0] == next && next != 'C') return {};
  if (is_vowel(rest[0])) return only_if(first || before == ' ');
  switch (rest[0]) {
    case 'B':
      return only_if(before != 'M' || next != kEdge);
    case 'C':
      if (next == 'H' || rest.starts_with("CIA")) return {"X", 2};
      return softens(next) ? Sound{"S", 2} : Sound{"K"};
    case 'D':
      return next == 'G' && softens(third) ? Sound{"J", 3} : Sound{"T"};
    case 'G':
      if (softens(next)) return {"J"};
      if (next == 'H' && third != kEdge && !is_vowel(third)) return {"", 2};
      return next == 'N' && third == kEdge ? Sound{"", 2} : Sound{"K"};
    case 'H':
      return only_if(first || is_vowel(next) || !is_vowel(before));
    case 'K':
      return only_if(before != 'C');
    case 'P':
      return next == 'H' ? Sound{"F", 2} : Sound{"P"};
    case 'Q':
      return {"K"};
    case 'S':
      if (next == 'H') return {"X", 2};
      return before_io_or_ia ? Sound{"X", 3} : Sound{"S"};
    case 'T':
      if (before_io_or_ia) return {"X"};
      return next == 'H' ? Sound{"0", 2} : only_if(!rest.starts_with("TCH"));
    case 'V':
      return {"F"};
    case 'W':
      return first && next == 'H' ? Sound{"W", 2} : only_if(is_vowel(next));
    case 'X':
      if (!first) return {"KS"};
      return {next == 'H' || before_io_or_ia ? "X" : "S"};
    case 'Y':
      return only_if(is_vowel(next));
    case 'Z':
      return {"S"};
    default:
      return only_if(is_one_of(rest[0], "FJLMNR "));
  }
}

}  // namespace

std::string metaphone(std::string_view word) {
  std::string letters = spell(word);
  // Judged on the first two bytes, so an accented letter, as in "aérien", silences nothing.
  const std::string start = spell(word.substr(0, 2));
  constexpr std::array kSilentFirst = {"*KN*", "*GN*", "*PN*", "*WR*", "*AE*"};
  if (std::ranges::find(kSilentFirst, start) != kSilentFirst.end()) letters.erase(1, 1);
  std::string code;
  for (std::size_t at = 1; at + 1 < letters.size();) {
    const Sound sound = sound_of(std::string_view(letters).substr(at), letters[at - 1], at == 1);
    if (sound.code != " " || (!code.empty() && code.back() != ' ')) code += sound.code;
    at += sound.letters;
  }
  return code;
}

std::vector<std::uint32_t> metaphone_sizes(const WordList& words, const Execution& execution) {
  WordList codes;
  WordIndex index;
  std::vector<std::uint32_t> sizes;
  std::size_t without_code = 0;
  std::size_t unreported = 0;
  for (std::size_t word = 0; word < words.size(); ++word) {
    if (unreported += words[word].size() + 1; unreported >= kBytesBetweenReports) {
      report_progress(execution, "sounding words", word, words.size());
      unreported = 0;
    }
    const std::string code = metaphone(words[word]);
    if (code.empty()) ++without_code;
    const std::uint32_t group = index.find_or_append(codes, code.empty() ? words[word] : code);
    if (group == sizes.size()) sizes.push_back(0);
    ++sizes[group];
  }
  if (2 * without_code > words.size()) {
    throw InputError(
        fmt::format("{} of the {} words have no Metaphone code, which needs Latin letters, so it "
                    "cannot set the number of groups; give that number with {}",
                    without_code, words.size(), option::kGroups.name()));
  }
  return sizes;
}

}  // namespace divgroup
