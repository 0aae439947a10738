#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "divgroup/export.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/report.hpp"
#include "divgroup/values.hpp"
#include "divgroup/vocabulary.hpp"

// Looking inside a grouping.
namespace divgroup {

/// The words of each group.
class DIVGROUP_API Members {
 public:
  explicit Members(const Grouping& grouping);

  /// Rows of the grouping, rising. Throws InputError if there is no such group.
  [[nodiscard]] std::span<const std::uint32_t> of(std::size_t group) const&;
  [[nodiscard]] Values<std::uint32_t> of(std::size_t group) const&& {
    return Values<std::uint32_t>::copy_of(of(group));
  }

  [[nodiscard]] std::span<const std::uint32_t> sizes() const& { return sizes_; }
  [[nodiscard]] Values<std::uint32_t> sizes() const&& {
    return Values<std::uint32_t>::copy_of(sizes());
  }

 private:
  std::vector<std::uint32_t> sizes_;
  std::vector<std::size_t> starts_;
  std::vector<std::uint32_t> rows_;
};

inline constexpr std::size_t kShownForAWord = 100;

struct ShowOptions {
  std::vector<std::string> words = {};  ///< Each is shown with its groups, and their members.
  std::vector<std::size_t> groups = {};
  const Vocabulary* counts = nullptr;  ///< Members then come with their counts, commonest first.

  /// The most members to list of a group. Without it: all of `groups`, and otherwise
  /// kShownForAWord.
  std::optional<std::size_t> limit = {};
};

/// What `divgroup show` prints. Throws InputError for a word or group that the grouping lacks.
DIVGROUP_API Report show(const Grouping& grouping, const ShowOptions& options);

}  // namespace divgroup
