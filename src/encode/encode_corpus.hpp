#pragma once

#include "divgroup/encode.hpp"

namespace divgroup {

/// The files that a format needs: `output` itself or, for kSockeye with several groups a word, one
/// for each factor. Throws OptionError if several are needed and `output` is no name for a file.
std::vector<std::filesystem::path> encoded_paths(const std::filesystem::path& output,
                                                 EncodeFormat format, std::size_t per_word);

/// encode_corpus() into a file for each of the encoded_paths().
EncodeSummary encode_corpus(const Encoder& encoder, const std::filesystem::path& corpus,
                            std::span<OutputFile* const> files, const EncodeOptions& options,
                            const Execution& execution);

}  // namespace divgroup
