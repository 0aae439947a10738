#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "divgroup/evaluate.hpp"
#include "figures.hpp"

namespace divgroup::cli {

struct ReportContent {
  std::string name;
  const Grouping& grouping;
  std::span<const std::uint64_t> counts;  ///< Of the grouping's words.
  const Balance& balance;
  const Figures& figures;
};

/// One page that needs no other file and runs no script.
std::string html_report(const ReportContent& content);

}  // namespace divgroup::cli
