#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace divgroup {

/// Plain loops on one thread: the definition that the other back ends are tested against.
std::unique_ptr<Backend> make_reference_backend();

}  // namespace divgroup
