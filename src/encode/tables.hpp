#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "corpus/repeats.hpp"
#include "divgroup/encode.hpp"
#include "vocabulary/word_index.hpp"

namespace divgroup {

struct __attribute__((visibility("hidden"))) Encoder::Tables {
  explicit Tables(Grouping from);

  /// The id of a word that the grouping lacks.
  [[nodiscard]] std::uint32_t unknown_id(std::string_view word, UnknownWords unknown) const;

  Grouping grouping;
  WordIndex index;
  std::vector<std::uint32_t>
      shared_groups;  ///< Those with several words, or all if there are none.
};

/// The groups of a chunk's tokens, with the buffers that one thread reuses.
class alignas(64) ChunkGroups {
 public:
  void look_up(const Tokens& tokens, const Encoder::Tables& tables);

  /// kNoGroup for an unknown word.
  [[nodiscard]] std::uint32_t operator[](std::size_t token) const {
    return groups_[repeats_.entry_of(token)];
  }

 private:
  Repeats repeats_;
  std::vector<HashedWord> words_;
  std::vector<std::uint32_t> groups_;
};

}  // namespace divgroup
