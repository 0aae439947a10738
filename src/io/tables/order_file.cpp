#include <algorithm>

#include "divgroup/files.hpp"
#include "io/stream/line_reader.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/text.hpp"

namespace divgroup {

std::vector<std::uint32_t> read_order(const std::filesystem::path& path, const WordList& words,
                                      const Execution& execution) {
  InputFile file(path, execution);
  begin_text(file);
  LineReader reader(file, "reading words", execution);
  WordList listed;
  std::vector<std::uint64_t> line_of;
  for (auto lines = reader.next_block(); !lines.empty(); lines = reader.next_block()) {
    for (const Line& line : lines) {
      const std::string_view word = trim(line.text);
      if (contains(word, '\t')) {
        fail_at(file, line.number, "{} holds a tab; give one word a line, as `cut -f1` leaves them",
                excerpt(word));
      }
      check_word(file, line.number, word);
      listed.push_back(word);
      line_of.push_back(line.number);
    }
  }
  if (listed.empty()) fail_at(file, kWholeFile, "it holds no words; give one a line");
  std::vector<std::uint32_t> indices = words.find_all(listed);
  if (const auto unknown = std::ranges::find(indices, kNoWord); unknown != indices.end()) {
    const auto at = static_cast<std::size_t>(unknown - indices.begin());
    fail_at(file, line_of[at], "{} is not among the {} words; mend or delete the line",
            excerpt(listed[at]), words.size());
  }
  return indices;
}

}  // namespace divgroup
