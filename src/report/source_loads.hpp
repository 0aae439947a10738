#pragma once

#include <string>

#include "divgroup/evaluate.hpp"

namespace divgroup {

/// The part of a page that sets each source's loads beside round-robin's. Empty without such loads.
std::string source_loads(const Evaluation& evaluation);

}  // namespace divgroup
