#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <nlohmann/json.hpp>
#include <set>
#include <string>
#include <vector>

#include "divgroup/select.hpp"
#include "io/stream/line_reader.hpp"
#include "tests/fuzz/checks.hpp"
#include "tests/support/files.hpp"

namespace divgroup::fuzz {
namespace {

using Json = nlohmann::json;

/// A line that is not JSON throws, which ends the run as an abort does.
std::vector<Json> parse_lines(const std::filesystem::path& path) {
  InputFile file(path);
  begin_text(file);
  LineReader reader(file, "checking", kOneThread);
  std::vector<Json> values;
  for (auto lines = reader.next_block(); !lines.empty(); lines = reader.next_block()) {
    for (const Line& line : lines) values.push_back(Json::parse(line.text));
  }
  return values;
}

void check_answer(const Json& question, const Json& answer, std::size_t k) {
  const std::size_t candidates = question.at("candidates").size();
  const Json& selected = answer.at("selected");
  if (!selected.is_array() || !answer.at("score").is_number()) std::abort();
  if (selected.size() > k || selected.empty() != (candidates == 0)) std::abort();
  std::set<std::size_t> seen;
  for (const Json& index : selected) {
    if (!index.is_number_unsigned() || index.get<std::size_t>() >= candidates) std::abort();
    if (!seen.insert(index.get<std::size_t>()).second) std::abort();
  }
}

}  // namespace

/// The input is the lines to select from. Its size picks the method and k.
void run(std::string_view bytes) {
  constexpr SelectMethod kMethods[] = {SelectMethod::kDips, SelectMethod::kDpp, SelectMethod::kSsr};
  const SelectOptions options = {.method = kMethods[bytes.size() % std::size(kMethods)],
                                 .k = 1 + bytes.size() % 4};
  static test::TemporaryFolder folder;
  const std::filesystem::path input = folder.write("input", bytes);
  OutputFile output(folder / "output");  // never committed, which spares the disk a flush
  SelectSummary summary;
  try {
    summary = select_lines(Selector(), input, output, options, kOneThread);
  } catch (const InputError&) {
    return;
  }

  const std::vector<Json> questions = parse_lines(input);
  const std::vector<Json> answers = parse_lines(output.temporary_path());
  if (answers.size() != questions.size() || answers.size() != summary.lines) std::abort();
  for (std::size_t line = 0; line < answers.size(); ++line) {
    check_answer(questions[line], answers[line], options.k);
  }
}

}  // namespace divgroup::fuzz
