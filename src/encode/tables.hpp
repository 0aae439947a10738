#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "data/repeats.hpp"
#include "data/word_index.hpp"
#include "divgroup/encode.hpp"

namespace divgroup {

struct __attribute__((visibility("hidden"))) Encoder::Tables {
  explicit Tables(Grouping from);

  /// Fills in the ids of a word that the grouping lacks.
  void unknown_ids(std::string_view word, UnknownWords unknown, std::span<std::uint32_t> ids) const;

  Grouping grouping;
  WordIndex index;
  bool only_token_ids = true;

  /// Those with several words, or all if they are too few for a word.
  std::vector<std::uint32_t> shared_groups;
};

/// The groups of a chunk's tokens, with the buffers that one thread reuses.
class alignas(64) ChunkGroups {
 public:
  void look_up(const Tokens& tokens, const Encoder::Tables& tables);

  /// kNoGroup in every place for an unknown word.
  [[nodiscard]] std::span<const std::uint32_t> operator[](std::size_t token) const {
    return {groups_.data() + repeats_.entry_of(token) * per_word_, per_word_};
  }

 private:
  Repeats repeats_;
  std::vector<std::uint32_t> found_;
  std::vector<std::uint32_t> groups_;
  std::size_t per_word_ = 1;
};

}  // namespace divgroup
