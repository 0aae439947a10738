#include "tests/fuzz/checks.hpp"

void divgroup::fuzz::run(std::string_view bytes) { check_table_parser(bytes, parse_grouping); }
