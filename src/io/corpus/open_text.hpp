#pragma once

#include <filesystem>
#include <vector>

#include "data/text_stream.hpp"
#include "divgroup/corpus.hpp"
#include "io/corpus/other_text.hpp"

namespace divgroup {

/// The files and then the lines, if there are any, which must outlive the stream. Throws FileError
/// at once if one of the files is missing.
TextStream open_text(const std::vector<std::filesystem::path>& paths, const LineSource& lines,
                     const CorpusOptions& options, Company company);

/// The lines as a file of them would be read, for a WordCounter or a NeighbourCounter.
LineSource corpus_lines(LineSource lines, const CorpusOptions& options);

}  // namespace divgroup
