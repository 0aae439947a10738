#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "divgroup/export.hpp"

namespace divgroup {

/// What a call has measured, for programs and for people. Callers show it without knowing its keys.
struct DIVGROUP_API Report {
  struct Figure {
    /// Dots part the levels, as in "group_size.min". A level of digits, as in "sources.0.name", is
    /// an index into an array.
    std::string key;
    std::variant<std::monostate, std::uint64_t, double, std::string> value;
  };
  struct DIVGROUP_API Line {
    std::string label;
    std::string text;

    /// With the text in a column of its own, and a line break.
    [[nodiscard]] std::string printed() const;
  };

  /// Each line, printed.
  [[nodiscard]] std::string text() const;

  /// The figures as nested JSON objects. Bytes that are not UTF-8 become U+FFFD.
  [[nodiscard]] std::string json() const;

  /// 1234567 as "1,234,567".
  static std::string number(std::uint64_t value);

  /// "5 of 20 (25.00%)".
  static std::string share(std::uint64_t part, std::uint64_t all);

  std::vector<Figure> figures;
  std::vector<Line> lines;
};

}  // namespace divgroup
