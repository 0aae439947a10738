#pragma once

#include "commands/inputs.hpp"

// What order and medoids share for their page.
namespace divgroup::commands {

inline void check_rows_on_host(const Inputs& inputs) {
  if (inputs.loaded.on_gpu == nullptr) return;
  throw OptionError("coverage is measured on the host; copy the DeviceMatrix to Vectors");
}

/// The picks' coverage, under the command's summary.
inline Coverage coverage_of(const InputVectors& vectors, std::span<const std::uint32_t> picks,
                            CoverageOptions options, const Report& summary,
                            const Execution& execution) {
  options.words = vectors.words;
  Coverage coverage = measure_coverage(*vectors.rows, picks, options, execution);
  coverage.report = summary;
  return coverage;
}

}  // namespace divgroup::commands
