#pragma once

#include <filesystem>

#include "io/stream/signatures.hpp"

// What the name of an output promises. Case does not matter.
namespace divgroup {

Compression compression_named_by(const std::filesystem::path& path);

/// Whether the name ends in .npy, before any ending of a compression.
bool names_array(const std::filesystem::path& path);

}  // namespace divgroup
