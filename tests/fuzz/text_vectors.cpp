#include "tests/fuzz/checks.hpp"

void divgroup::fuzz::run(std::string_view bytes) {
  using enum VectorsFormat;
  constexpr VectorsFormat kFormats[] = {kWord2vec, kGlove, kMatrix, kJsonLines};
  constexpr const char* kColumns[] = {"1", "2,3-4", ",2,1", "id,embedding", "id"};
  check_vectors_parser(bytes, {});
  check_vectors_parser(bytes, {.format = kFormats[bytes.size() % 4]});
  check_vectors_parser(bytes, {.columns = kColumns[bytes.size() % 5]});
}
