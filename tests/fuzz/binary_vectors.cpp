#include "tests/fuzz/checks.hpp"

void divgroup::fuzz::run(std::string_view bytes) {
  check_vectors_parser(bytes, VectorsFormat::kAuto);
  check_vectors_parser(bytes, VectorsFormat::kBinary);
}
