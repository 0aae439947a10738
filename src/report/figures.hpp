#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "divgroup/report.hpp"
#include "divgroup/vectors.hpp"

// The figures that several reports share.
namespace divgroup {

/// 0.25 as "25.00%".
std::string percent(double share);

void add_count(Report& report, const std::string& key, std::uint64_t number);

/// `tokens` are those in groups. `scope` follows "optimal", where that holds only in part.
void add_entropy(Report& report, double bits, double bound_bits, std::uint64_t tokens,
                 std::string_view scope);

void add_diversity(Report& report, const Vectors& vectors, std::optional<double> distance);

}  // namespace divgroup
