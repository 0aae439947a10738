#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "divgroup/select.hpp"
#include "io/stream/line_reader.hpp"
#include "io/stream/messages.hpp"
#include "support/keep_alive.hpp"
#include "support/text.hpp"

namespace divgroup::selection {
namespace {

using Json = nlohmann::json;

constexpr int kDeepestNesting = 64;
constexpr std::string_view kForm =
    R"(write one {"source": "...", "candidates": ["...", ...]} on each line)";

/// The parser has no such limit, and takes memory for every open bracket.
void check_nesting(std::string_view text) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (byte == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (byte == '\\') ++at;
    } else if (byte == ']' || byte == '}') {
      --depth;
    } else if ((byte == '[' || byte == '{') && ++depth > kDeepestNesting) {
      throw InputError(fmt::format("the JSON is nested past the limit of {} levels; {}",
                                   kDeepestNesting, kForm));
    }
  }
}

Json parse_line(std::string_view text) {
  check_nesting(text);
  // The parser would take a zero byte for the end, and drop the rest.
  std::size_t fault = text.find('\0');
  try {
    if (fault == std::string_view::npos) return Json::parse(text);
  } catch (const Json::parse_error& error) {
    fault = error.byte - 1;
  } catch (const Json::out_of_range&) {
    throw InputError("a number is too large for JSON; put it in quotes");
  }
  if (fault >= text.size()) throw InputError(fmt::format("the JSON ends too early; {}", kForm));
  throw InputError(fmt::format("it is not JSON in UTF-8 at byte {}, {}; {}", fault + 1,
                               excerpt(text.substr(fault)), kForm));
}

Json& member(Json& object, const char* key) {
  if (!object.contains(key)) throw InputError(fmt::format("it has no \"{}\"; {}", key, kForm));
  return object[key];
}

[[noreturn]] void refuse_type(std::string_view name, const Json& value, std::string_view wanted) {
  throw InputError(
      fmt::format("{} is of type {}, not {}; {}", name, value.type_name(), wanted, kForm));
}

Selection select_line(const Selector& selector, std::string_view text, const SelectOptions& options,
                      const Execution& execution) {
  Json line = parse_line(text);
  if (!line.is_object()) refuse_type("the line", line, "object");
  const Json& source = member(line, "source");
  if (!source.is_string()) refuse_type("the source", source, "string");
  Json& list = member(line, "candidates");
  if (!list.is_array()) refuse_type("\"candidates\"", list, "array");
  std::vector<std::string> candidates;
  for (Json& candidate : list) {
    if (!candidate.is_string()) {
      refuse_type(fmt::format("candidates[{}]", candidates.size()), candidate, "string");
    }
    candidates.push_back(std::move(candidate.get_ref<std::string&>()));
  }
  return selector.select(source.get_ref<const std::string&>(), candidates, options, execution);
}

void add_to_summary(SelectSummary& summary, const Selection& result, std::size_t k) {
  ++summary.lines;
  summary.short_lines += result.selected.size() < k ? 1 : 0;
  summary.unconverged_lines += result.converged ? 0 : 1;
  summary.tokens_without_vectors += result.tokens_without_vectors;
  if (const std::optional<double> value = result.smallest_eigenvalue) {
    summary.smallest_eigenvalue = std::min(*value, summary.smallest_eigenvalue.value_or(*value));
  }
}

}  // namespace
}  // namespace divgroup::selection

namespace divgroup {

SelectSummary select_lines(const Selector& selector, const std::filesystem::path& path,
                           OutputFile& file, const SelectOptions& options,
                           const Execution& execution) {
  check_select_options(options);
  check_output_name(file.path(), Content::kJsonLines);
  file.check_spares(path);
  InputFile input(path, execution);
  begin_text(input);
  constexpr std::string_view kStage = "selecting";
  LineReader reader(input, kStage, execution);
  ThreadTeam team(execution.threads);
  SelectSummary summary;
  std::uint64_t bytes_before = 0;
  for (auto lines = reader.next_block(); !lines.empty(); lines = reader.next_block()) {
    std::vector<Selection> results(lines.size());
    const std::uint64_t bytes = input.stored_bytes_read() - bytes_before;
    std::atomic<std::uint64_t> finished = 0;
    const auto pulse = [&] {
      keep_alive(execution,
                 {kStage, bytes_before + bytes * finished / lines.size(), input.stored_bytes()});
    };
    const auto threads =
        static_cast<unsigned>(std::max<std::size_t>(team.size() / lines.size(), 1));
    const Execution for_line = {.threads = threads, .on_progress = [&](const Progress&) {
                                  pulse();
                                  return true;
                                }};
    const auto select = [&](std::size_t index, unsigned /*thread*/) {
      try {
        results[index] = selection::select_line(selector, lines[index].text, options, for_line);
      } catch (const InputError& error) {
        fail_at(input, lines[index].number, "{}", error.draft());
      }
      ++finished;
    };
    team.run(lines.size(), select, pulse);
    bytes_before += bytes;
    std::string text;
    for (const Selection& result : results) {
      text += fmt::format("{{\"selected\": [{}], \"score\": {}}}\n",
                          fmt::join(result.selected, ", "), result.score);
      selection::add_to_summary(summary, result, options.k);
    }
    file.write(text);
  }
  return summary;
}

}  // namespace divgroup
