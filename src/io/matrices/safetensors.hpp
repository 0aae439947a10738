#pragma once

#include <optional>
#include <string>

#include "io/stream/input_file.hpp"

namespace divgroup {

/// For a safetensors file: that it is one, and the Python that passes its embedding table.
std::optional<std::string> why_safetensors_is_refused(InputFile& file);

}  // namespace divgroup
