#include "tests/fuzz/checks.hpp"

void divgroup::fuzz::run(std::string_view bytes) {
  using enum VectorsFormat;
  constexpr VectorsFormat kFormats[] = {kBinary, kNpz, kSafetensors, kFvecs};
  check_vectors_parser(bytes, {});
  check_vectors_parser(bytes, {.matrix = "a"});
  check_vectors_parser(bytes, {.format = kFormats[bytes.size() % 4]});
}
