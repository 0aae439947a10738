#include "tests/fuzz/checks.hpp"

void divgroup::fuzz::run(std::string_view bytes) {
  constexpr const char* kColumns[] = {"1,2", "2,1", ",2", "id,score", "1,2-3"};
  for (const char* columns : {"", kColumns[bytes.size() % 5]}) {
    check_parser(bytes, [&](InputFile& file) {
      return parse_scores(file, {columns, bytes.size() % 2 == 0}, kOneThread);
    });
  }
}
