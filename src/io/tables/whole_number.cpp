#include "io/tables/whole_number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <string>

#include "support/text.hpp"

namespace divgroup {
namespace {

using Kind = WholeNumber::Kind;

constexpr std::uint64_t kTooLarge = std::numeric_limits<std::uint64_t>::max();

/// The last three are the no-break space, its narrow form and the typographic apostrophe.
constexpr std::string_view kThousandsMarks[] = {",", ".", " ", "'", "\u00a0", "\u202f", "\u2019"};

std::size_t leading_digits(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

/// Digits, with or without a decimal mark and an exponent.
WholeNumber parse_ungrouped(std::string_view text) {
  std::uint64_t whole = kTooLarge;  // from_chars leaves it so if the digits do not fit
  const char* begin = text.data();
  const char* end = begin + text.size();
  if (std::from_chars(begin, end, whole).ptr == end) return {Kind::kWhole, whole};

  std::string decimal(text);
  std::ranges::replace(decimal, ',', '.');
  double real = 0;
  end = decimal.data() + decimal.size();
  const std::from_chars_result result = std::from_chars(decimal.data(), end, real);
  if (result.ptr != end || result.ec != std::errc() || !is_digit(text.back())) return {};
  if (real != std::floor(real)) return {Kind::kFraction};
  return {Kind::kWhole, real < 0x1p53 ? static_cast<std::uint64_t>(real) : kTooLarge};
}

/// One to three digits, then groups of a mark and three digits, then perhaps decimals.
std::optional<WholeNumber> parse_grouped(std::string_view text) {
  const std::size_t lead = leading_digits(text);
  if (lead == text.size() || lead > 3 || text.front() == '0') return std::nullopt;
  for (const std::string_view mark : kThousandsMarks) {
    std::string digits(text.substr(0, lead));
    std::string_view rest = text.substr(lead);
    while (rest.starts_with(mark) && leading_digits(rest.substr(mark.size())) == 3) {
      digits += rest.substr(mark.size(), 3);
      rest.remove_prefix(mark.size() + 3);
    }
    const bool decimals =
        (rest.starts_with('.') || rest.starts_with(',')) && !rest.starts_with(mark);
    if (digits.size() == lead || !(rest.empty() || decimals)) continue;
    const bool ambiguous = digits.size() == lead + 3 && !decimals && (mark == "," || mark == ".");
    WholeNumber number = parse_ungrouped(digits.append(rest));
    if (ambiguous) number.kind = Kind::kAmbiguous;
    return number;
  }
  return std::nullopt;
}

}  // namespace

WholeNumber parse_whole_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || !is_digit(text.front())) return {};
  const std::optional<WholeNumber> grouped = parse_grouped(text);
  const WholeNumber number = grouped ? *grouped : parse_ungrouped(text);
  return negative && number.kind != Kind::kNotNumber ? WholeNumber{Kind::kNegative} : number;
}

}  // namespace divgroup
