#pragma once

#include <functional>
#include <string_view>

#include "data/tokens.hpp"
#include "divgroup/execution.hpp"
#include "io/corpus/corpus_reader.hpp"
#include "support/thread_team.hpp"

namespace divgroup {

using ChunkStep = std::function<void(const Tokens& tokens, unsigned thread)>;

/// The team's threads take turns to read a chunk, then run `in_parallel` on its words. If there is
/// an `in_order`, the same thread runs that next, once it has run for all earlier chunks.
void for_each_chunk(CorpusReader& reader, ThreadTeam& team, const Execution& execution,
                    std::string_view stage, const ChunkStep& in_parallel,
                    const ChunkStep& in_order = {});

}  // namespace divgroup
