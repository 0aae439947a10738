#include <algorithm>

#include "tests/fuzz/checks.hpp"

/// The input is a words file, a bar, and a matrix.
void divgroup::fuzz::run(std::string_view bytes) {
  const std::string_view names = bytes.substr(0, bytes.find('|'));
  check_parser(bytes.substr(std::min(names.size() + 1, bytes.size())), [&](InputFile& file) {
    InputFile words("words", names);
    return parse_vectors(
        file, &words,
        {.format = bytes.size() % 2 == 0 ? VectorsFormat::kNpy : VectorsFormat::kAuto}, kOneThread);
  });
}
