#pragma once

#include "backend/cross_check.hpp"

namespace divgroup {

/// `execution` names the tested device. A baseline on the host is the CPU for a GPU, and otherwise
/// the reference.
CrossCheck check_batches;

}  // namespace divgroup
