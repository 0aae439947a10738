#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "divgroup/group.hpp"

namespace divgroup {

/// What a method is asked, once pinned words are set aside.
struct MethodTask {
  const GroupInput& input;
  const GroupOptions& options;
  std::span<const std::uint32_t> sizes;  ///< The default size of each group.
  const Execution& execution;
};

/// All that the library, the command line and Python know of a method.
struct MethodEntry {
  Method method;
  std::string_view name;
  GroupResult (*run)(const MethodTask&);
  bool needs_vectors = false;
  bool reads_rows_on_host = false;  ///< Even those of a matrix on a GPU, which it must copy.
  bool takes_initial = false;       ///< And a tolerance: it runs an entropy search.
  bool takes_metric = false;
  bool takes_effort = false;
  bool takes_slack = false;
  bool takes_columns = false;  ///< Sources, and several groups a word.
  bool needs_neighbours = false;
  bool takes_seed = true;

  /// What the method does once the new words of a frozen grouping are placed for entropy.
  std::vector<std::uint32_t> (*refine_new_words)(const GroupInput&, const GroupOptions&,
                                                 std::vector<std::uint32_t> group_of,
                                                 const Execution&) = nullptr;
};

std::span<const MethodEntry> methods();

/// Throws OptionError if the method has no entry.
const MethodEntry& entry_of(Method method);

/// For a check before any file is read. Throws OptionError if the method lacks vectors, cannot
/// start from a grouping, or would ignore one of the options. group() checks the same.
void check_group_options(const GroupOptions& options, bool has_vectors, bool has_initial);

/// Given the tokens of each source that is to be balanced, throws InputError if one has none.
void check_sources(std::span<const std::uint64_t> tokens, std::span<const std::string> names = {});

}  // namespace divgroup
