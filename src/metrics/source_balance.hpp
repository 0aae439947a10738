#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "divgroup/evaluate.hpp"

namespace divgroup {

/// Measures sources on a grouping, which must outlive it.
class SourceMeter {
 public:
  explicit SourceMeter(const Grouping& grouping);

  /// `counts` belong to `words`, which are the grouping's, or past its last for an unknown word.
  [[nodiscard]] SourceBalance balance(std::string name, std::span<const std::uint32_t> words,
                                      std::span<const std::uint64_t> counts) const;

  [[nodiscard]] bool by_token_id() const { return by_token_id_; }

 private:
  /// The first of a word's groups under round-robin.
  [[nodiscard]] std::size_t turn_of(std::uint32_t word) const;

  const Grouping& grouping_;
  bool by_token_id_;
};

}  // namespace divgroup
