#pragma once

#include <cstdint>
#include <string_view>

namespace divgroup {

/// What the text of a count or a group id stands for.
struct WholeNumber {
  enum class Kind {
    kWhole,      ///< 1234, 1234.0, 1.234e3, 1 234, 1,234.00 or 1,234,567.
    kAmbiguous,  ///< 1,234 or 1.234, whose mark may be a decimal one. `value` is 1234.
    kFraction,
    kNegative,
    kNotNumber,
  };

  Kind kind = Kind::kNotNumber;
  std::uint64_t value = 0;  ///< The largest value stands for all that do not fit.
};

WholeNumber parse_whole_number(std::string_view text);

inline bool is_number(std::string_view text) {
  return parse_whole_number(text).kind != WholeNumber::Kind::kNotNumber;
}

inline bool is_minus_one(std::string_view text) { return text == "-1" || text == "-1.0"; }

}  // namespace divgroup
