#include "divgroup/entropy.hpp"

#include "backend/device/choose_backend.hpp"
#include "grouping/entropy/one_column/search.hpp"
#include "support/progress.hpp"

namespace divgroup {

EntropyResult group_by_entropy(std::span<const std::uint64_t> counts, const EntropyOptions& options,
                               const Execution& execution) {
  return search_entropy(counts, options, *choose_backend(execution),
                        progress_of(execution, "scanning"));
}

ScanResult scan(std::span<const std::uint64_t> counts, std::span<const std::uint32_t> group_of,
                std::size_t groups, const Execution& execution) {
  return best_operations(counts, group_of, groups, *choose_backend(execution),
                         progress_of(execution, "scanning"));
}

}  // namespace divgroup
