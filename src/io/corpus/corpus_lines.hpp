#pragma once

#include "divgroup/corpus.hpp"
#include "io/corpus/other_text.hpp"

namespace divgroup {

/// corpus_lines() for a call that may read other text too.
LineSource corpus_lines(LineSource lines, const CorpusOptions& options, Company company);

}  // namespace divgroup
