#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "data/tokens.hpp"
#include "divgroup/execution.hpp"

namespace divgroup {

/// The words of some sources, one after another, to be read once.
struct TextStream {
  using OnChunk = std::function<void(const Tokens& tokens, std::size_t source)>;

  std::vector<std::string> names;  ///< Of the sources.

  /// A line may go on in the next chunk, but each source ends with a line feed.
  std::function<void(std::string_view stage, const Execution&, const OnChunk&)> read;
};

}  // namespace divgroup
