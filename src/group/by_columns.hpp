#pragma once

#include "group/methods.hpp"

namespace divgroup {

/// The entropy of a table's columns, with any number of groups a word, on the caller's device.
GroupResult group_by_columns(const MethodTask& task, const CountTable& table);

}  // namespace divgroup
