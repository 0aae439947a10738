#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <span>
#include <string>
#include <vector>

#include "divgroup/vectors.hpp"

namespace divgroup::cli {

/// What a command has measured, for people and for programs.
struct Figures {
  struct Line {
    std::string label;
    std::string text;
  };

  void add_count(const std::string& key, std::uint64_t number);
  void add_entropy(double bits, double bound_bits);
  void add_diversity(const Vectors& vectors, std::span<const std::uint32_t> group_of,
                     std::size_t groups);

  /// Bytes that are not UTF-8 become U+FFFD.
  [[nodiscard]] std::string json_text() const;

  std::vector<Line> lines;
  nlohmann::ordered_json json;
};

}  // namespace divgroup::cli
