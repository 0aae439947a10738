#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "corpus/tokens.hpp"
#include "divgroup/encode.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {

struct Encoder::Tables {
  explicit Tables(Grouping from);

  /// Appends the group of each token, or kNoGroup.
  void look_up(const Tokens& tokens, std::vector<std::uint32_t>& groups) const;

  /// The id of a word that the grouping lacks.
  [[nodiscard]] std::uint32_t unknown_id(std::string_view word, UnknownWords unknown) const;

  Grouping grouping;
  WordIndex index;
  std::vector<std::uint32_t>
      shared_groups;  ///< Those with several words, or all if there are none.
};

}  // namespace divgroup
