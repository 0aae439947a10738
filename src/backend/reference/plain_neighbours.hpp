#pragma once

#include <memory>

#include "backend/neighbours.hpp"
#include "backend/points.hpp"

namespace divgroup {

std::unique_ptr<NeighbourFinder> make_plain_finder(const Points& points, Precision precision,
                                                   const Pulse& pulse);

}  // namespace divgroup
