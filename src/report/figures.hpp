#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "divgroup/report.hpp"
#include "divgroup/vectors.hpp"

// The figures that the reports of `group` and `eval` share.
namespace divgroup {

void add_count(Report& report, const std::string& key, std::uint64_t number);

/// `tokens` are those in groups. `scope` follows "optimal", where that holds only in part.
void add_entropy(Report& report, double bits, double bound_bits, std::uint64_t tokens,
                 std::string_view scope);

void add_diversity(Report& report, const Vectors& vectors, std::optional<double> distance);

}  // namespace divgroup
