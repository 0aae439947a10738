#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "io/matrices/vector_formats.hpp"
#include "io/stream/line_reader.hpp"
#include "io/stream/messages.hpp"
#include "io/tables/table_row.hpp"
#include "support/options.hpp"
#include "support/text.hpp"
#include "support/thread_team.hpp"

// JSON lines in which each object has a vector in one field, and perhaps its name in another.
namespace divgroup {
namespace {

struct Fields {
  std::optional<std::string> word;
  std::string vector;
  std::size_t dimensions = 0;
};

nlohmann::json parse_object(const InputFile& file, const Line& line) {
  nlohmann::json object = nlohmann::json::parse(line.text, nullptr, false);
  if (!object.is_object()) {
    fail_at(file, line.number, "{} is not a JSON object{}", excerpt(trim(line.text)),
            line.number == 1 ? "; give one on each line, as `jq -c '.[]'` makes them of an array"
                             : "; mend or delete the line");
  }
  return object;
}

bool is_name(const nlohmann::json& value) { return value.is_string() || value.is_number_integer(); }

bool is_vector(const nlohmann::json& value) {
  return value.is_array() && !value.empty() &&
         std::ranges::all_of(value, &nlohmann::json::is_number);
}

Fields choose_fields(const InputFile& file, const Line& line, const VectorsFileOptions& options) {
  const nlohmann::json object = parse_object(file, line);
  std::vector<std::string> words;
  std::vector<std::string> vectors;
  for (const auto& [key, value] : object.items()) {
    if (is_name(value)) words.push_back(key);
    if (is_vector(value)) vectors.push_back(key);
  }
  if (vectors.empty()) {
    fail_at(file, line.number,
            "{} has no field with an array of numbers; give one object a line, such as {}",
            excerpt(trim(line.text)), R"({"id": "a", "embedding": [0.1, 0.2]})");
  }
  const std::string example = fmt::format("{},{}", words.empty() ? "" : words[0], vectors[0]);
  std::vector<std::string_view> asked;
  if (!options.shared_columns || words.size() > 1 || vectors.size() > 1)
    split_cells(options.columns, ',', asked);
  const auto keep_asked = [&](std::vector<std::string>& fields, std::size_t at) {
    if (at >= asked.size()) return fields.size() <= 1;
    std::erase_if(fields,
                  [&](const std::string& field) { return field != inside_quotes(asked[at]); });
    return !fields.empty() || (at == 0 && asked[at].empty());
  };
  if (!keep_asked(words, 0) || !keep_asked(vectors, 1) || asked.size() > 2) {
    const bool plain = std::ranges::all_of(example, [](char byte) {
      return std::isalnum(static_cast<unsigned char>(byte)) != 0 || contains("_,.", byte);
    });
    fail_at(file, line.number, "{} {}; name the word's and the vector's, as in {}",
            excerpt(trim(line.text)),
            asked.empty() ? "has several fields that fit"
                          : "lacks the fields " + excerpt(options.columns),
            option::kVectorsColumns.set_to(plain ? example : "WORD,VECTOR"));
  }
  return {words.empty() ? std::nullopt : std::optional(words[0]), vectors[0],
          object[vectors[0]].size()};
}

/// Fills `values`, and returns the row's name.
std::string parse_json_row(const InputFile& file, const Line& line, const Fields& fields,
                           double* values) {
  const nlohmann::json object = parse_object(file, line);
  const auto vector = object.find(fields.vector);
  if (vector == object.end() || !is_vector(*vector) || vector->size() != fields.dimensions) {
    fail_at(file, line.number,
            "its {} is not an array of {} numbers, as on the first line; mend or delete the line",
            excerpt(fields.vector), fields.dimensions);
  }
  for (const nlohmann::json& value : *vector) *values++ = value.get<double>();
  if (!fields.word) return {};
  const auto word = object.find(*fields.word);
  if (word == object.end() || !is_name(*word)) {
    fail_at(file, line.number, "its {} is not a string or a whole number; mend or delete the line",
            excerpt(*fields.word));
  }
  std::string name(trim(word->is_string() ? word->get<std::string>() : word->dump()));
  check_word(file, line.number, name);
  return name;
}

}  // namespace

WordList read_json_vectors(InputFile& file, const VectorsFileOptions& options,
                           GatheredRows& gathered, const Execution& execution) {
  begin_text(file);
  LineReader reader(file, kReadingVectors, execution);
  std::span<const Line> lines = reader.next_block();
  if (lines.empty()) fail_as_without_vectors(file);
  const Fields fields = choose_fields(file, lines[0], options);
  check_shape(file, {1, fields.dimensions}, 0);
  VectorCollector collector(file, {0, fields.dimensions}, NumberType::kFloat64, gathered,
                            execution);
  ThreadTeam team(execution.threads);
  while (!lines.empty()) {
    std::vector<std::string> words(std::min(lines.size(), kTextBatchValues / fields.dimensions));
    auto* values = reinterpret_cast<double*>(collector.room(words.size()));
    team.run(words.size(), [&](std::size_t row, unsigned) {
      words[row] = parse_json_row(file, lines[row], fields, values + row * fields.dimensions);
    });
    collector.add(words.size(), std::vector<std::string_view>(
                                    words.begin(), fields.word ? words.end() : words.begin()));
    lines = words.size() < lines.size() ? lines.subspan(words.size()) : reader.next_block();
  }
  return collector.finish();
}

}  // namespace divgroup
