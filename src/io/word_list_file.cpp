#include "io/word_list_file.hpp"

#include <algorithm>

#include "divgroup/files.hpp"
#include "io/line_reader.hpp"
#include "io/messages.hpp"
#include "io/text.hpp"

namespace divgroup {

WordLines read_word_list(InputFile& file, const Execution& execution) {
  begin_text(file);
  LineReader reader(file, "reading words", execution);
  WordLines list;
  for (auto lines = reader.next_block(); !lines.empty(); lines = reader.next_block()) {
    if (list.lines.empty()) list.lines.reserve(lines.size());
    for (const Line& line : lines) {
      const std::string_view word = trim(line.text);
      if (std::ranges::find(word, '\t') != word.end()) {
        fail_at(file, line.number, "{} holds a tab; give one word a line, as `cut -f1` leaves them",
                excerpt(word));
      }
      check_word(file, line.number, word);
      list.words.push_back(word);
      list.lines.push_back(line.number);
    }
  }
  return list;
}

std::vector<std::uint32_t> read_order(const std::filesystem::path& path, const WordList& words,
                                      const Execution& execution) {
  InputFile file(path);
  const WordLines list = read_word_list(file, execution);
  if (list.words.empty()) fail_at(file, kWholeFile, "it holds no words; give one a line");
  std::vector<std::uint32_t> indices = words.find_all(list.words);
  if (const auto unknown = std::ranges::find(indices, kNoWord); unknown != indices.end()) {
    const auto at = static_cast<std::size_t>(unknown - indices.begin());
    fail_at(file, list.lines[at], "{} is not among the {} words; mend or delete the line",
            excerpt(list.words[at]), words.size());
  }
  return indices;
}

}  // namespace divgroup
