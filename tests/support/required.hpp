#pragma once

#include <string_view>

// DIVGROUP_REQUIRE names what must be there: a skip for want of it becomes a failure. An unknown
// name fails the whole program. tests/conftest.py is the same for Python.
namespace divgroup::test {

/// Whether a list with commas has the name. Throws std::invalid_argument if it has an unknown one.
bool list_requires(std::string_view list, std::string_view name);

/// Skips the test, or fails it if `name` is required. Called in SetUp, it keeps the body from
/// running.
void report_missing(std::string_view name, std::string_view reason);

}  // namespace divgroup::test
