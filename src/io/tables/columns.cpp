#include "io/tables/columns.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "io/stream/messages.hpp"
#include "io/tables/real_number.hpp"
#include "io/tables/table_row.hpp"
#include "io/tables/whole_number.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// A name in the header, a number from 1, or a range of those numbers.
Indices columns_called(const TableColumns& table, std::string_view text) {
  std::size_t first = 0;
  const char* begin = text.data();
  const char* end = begin + text.size();
  const char* at = std::from_chars(begin, end, first).ptr;
  std::size_t last = first;
  if (at != end && at != begin && *at == '-') at = std::from_chars(at + 1, end, last).ptr;
  if (at != end)
    first = last = std::ranges::find(table.header, text, inside_quotes) - table.header.begin() + 1;
  Indices found;
  if (first == 0 || last > (at == end ? table.layout.width : table.header.size())) return found;
  while (first <= last) found.push_back(first++ - 1);
  return found;
}

std::optional<ColumnChoice> requested_choice(const TableColumns& table) {
  const TableRequest& request = table.request;
  Row names;
  split_cells(request.columns, ',', names);
  const bool fits = request.is_scores()    ? names.size() == 2
                    : request.is_vectors() ? !names.empty()
                                           : names.size() > 1 && !names[0].empty() &&
                                                 (names.size() == 2 || request.is_grouping());
  if (!fits && request.shared_columns) return std::nullopt;
  if (!fits || std::ranges::count(names, names[0]) > 1) {
    throw OptionError(fmt::format(
        "{} is {}; give the word's column and the {}'s, each by name or by number from 1, as in "
        "2,3",
        request.columns_option().name(), excerpt(request.columns), request.value()));
  }
  ColumnChoice choice;
  for (std::size_t at = names[0].empty() ? 1 : 0; at < names.size(); ++at) {
    const Indices found = columns_called(table, inside_quotes(names[at]));
    const bool single = at == 0 || request.role == Role::kCount || request.is_scores();
    if (found.empty() || (single && found.size() > 1)) return std::nullopt;
    if (at == 0) choice.word = found[0];
    if (at > 0) choice.values.insert(choice.values.end(), found.begin(), found.end());
  }
  if (names.size() == 1) {
    const Indices open = table.used_as(ColumnUse::kOpen);
    if (!open.empty() && open != Indices{choice.word}) return std::nullopt;
    choice.values = table.used_as(ColumnUse::kData);
    std::erase(choice.values, choice.word);
  }
  const bool sound = !choice.values.empty() && std::ranges::count(choice.values, choice.word) == 0;
  return sound ? std::optional(choice) : std::nullopt;
}

/// The likeliest choices first. They are only ever suggested.
std::vector<ColumnChoice> suggestions(const TableColumns& table) {
  const TableRequest& request = table.request;
  std::vector<ColumnChoice> choices;
  if (request.is_scores()) {
    choices = table.choices_of_scores();
    choices.resize(std::min<std::size_t>(choices.size(), 3));
    return choices;
  }
  if (request.is_vectors()) {
    for (const std::size_t word : table.where([&](auto& it) {
           return table.uses[it.index] == ColumnUse::kNames ||
                  table.uses[it.index] == ColumnUse::kOpen;
         })) {
      if (choices.size() < 3 && !table.used_as(ColumnUse::kData).empty())
        choices.push_back({word, table.used_as(ColumnUse::kData)});
    }
    return choices;
  }
  const std::size_t word = std::ranges::max_element(table.columns, {}, [](const Column& it) {
                             return std::pair(it.is_text(), it.distinct.size());
                           })->index;
  const bool grouping = request.is_grouping();
  const Indices values = table.where([&](auto& it) {
    return it.index != word && (grouping || (it.is_whole() && it.texts + it.other_numbers == 0));
  });
  if (values.empty()) return choices;
  choices.push_back({word, {std::ranges::max(values, {}, [&](std::size_t at) {
                       const Column& it = table.columns[at];
                       return std::tuple(names_role(table.name(at), request.role),
                                         it.only_bits == grouping,
                                         grouping ? ~it.distinct.size() : it.most - it.least);
                     })}});
  return choices;
}

/// As in `1,3-6`.
std::string spell_columns(const ColumnChoice& choice) {
  std::string text = choice.word == kNoColumn ? "" : std::to_string(choice.word + 1);
  for (std::size_t at = 0, end = 0; at < choice.values.size(); at = end) {
    while (end < choice.values.size() && choice.values[end] == choice.values[at] + end - at) ++end;
    text += fmt::format(",{}", choice.values[at] + 1);
    if (end > at + 1) text += fmt::format("-{}", choice.values[end - 1] + 1);
  }
  return text;
}

/// The option that makes the choice, and what it would take from a row.
std::string columns_remedy(const TableRequest& request, const ColumnChoice& choice,
                           const Row& cells) {
  const std::string option = request.columns_option().set_to(spell_columns(choice));
  const std::string value = excerpt(inside_quotes(cells[choice.values[0]]));
  if (choice.word == kNoColumn)
    return fmt::format("{} to take {} as the first row's {}", option, value, request.value());
  return fmt::format(
      "{} to take {} as the word{}", option, excerpt(inside_quotes(cells[choice.word])),
      request.role == Role::kVector ? ""
                                    : fmt::format(" and {} as its {}", value, request.value()));
}

[[noreturn]] void ask_for_columns(const InputFile& file, const TableColumns& table,
                                  std::span<const Line> rows) {
  const TableRequest& request = table.request;
  Row cells;
  const auto first = std::ranges::find_if(
      rows, [&](const Line& row) { return table.layout.split(row.text, cells); });
  std::vector<std::string> remedies;
  for (const ColumnChoice& choice :
       first == rows.end() ? std::vector<ColumnChoice>() : suggestions(table)) {
    remedies.push_back(columns_remedy(request, choice, cells));
  }
  if (request.role == Role::kVector && std::ranges::none_of(table.columns, &Column::is_text)) {
    remedies.push_back(option::kVectorsFormat.choosing("VectorsFormat", "matrix") +
                       " if every column is a dimension");
  }
  const bool spills =
      table.header.empty() && request.columns.empty() && table.layout.separator != '\t';
  if (spills && !request.is_scores() &&
      (request.is_vectors() ? table.layout.separator == ' ' && table.columns[0].is_text()
                            : table.columns.back().is_whole() || table.columns[0].is_whole())) {
    Layout pair = table.layout;
    pair.value_first = !table.columns.back().is_whole();
    remedies.push_back(pair.as_option(request) + " to take all the rest as the word");
  }
  const Line& line = first == rows.end() ? rows.front() : *first;
  std::string shown = excerpt(trim(line.text));
  if (!table.header.empty())
    shown += fmt::format(", below {},", excerpt(fmt::to_string(fmt::join(table.header, " "))));
  const std::string fault =
      request.columns.empty()
          ? "has columns that can be read in more than one way"
          : fmt::format("has {} columns, and {} {} does not name the word's and the {}'s",
                        table.layout.width, request.columns_option().name(),
                        excerpt(request.columns), request.value());
  fail_at(file, line.number, "{} {}; {}", shown, fault,
          remedies.empty() ? fmt::format("keep only the word and the {}", request.value())
                           : fmt::format("give {}", fmt::join(remedies, ", or ")));
}

}  // namespace

void find_columns(const InputFile& file, const Row& header, std::span<const Line> rows,
                  std::size_t sampled, const TableRequest& request, Layout& layout) {
  const TableColumns table(header, rows, sampled, request, layout);
  std::optional<ColumnChoice> choice = table.evident_choice();
  if (!request.columns.empty()) {
    const std::optional<ColumnChoice> asked = requested_choice(table);
    const bool fits = asked && !table.columns[asked->values[0]].is_text();
    const bool narrow = layout.pair || (request.is_scores() && layout.width <= 2);
    const bool needless = choice && (request.role == Role::kVector || (narrow && !fits));
    if (!request.shared_columns || !needless) choice = asked;
  }
  if (!choice) ask_for_columns(file, table, rows);
  const Column& value = table.columns[choice->values[0]];
  layout.word = choice->word;
  layout.values = std::move(choice->values);
  layout.spills &= layout.word == 0 && layout.values.size() + 1 == layout.width;
  if (layout.pair) layout.value_first = layout.word == 1;
  layout.values_are_named = request.format != TableFormat::kAuto ||
                            names_role(table.name(value.index), request.role) ||
                            (!request.columns.empty() && !request.shared_columns);
  // A stray word among numbers does not make labels.
  layout.labels = request.is_grouping() && value.is_text();
  layout.lists = std::ranges::any_of(layout.values, [&](std::size_t at) {
    return table.columns[at].lists > table.columns[at].wholes + table.columns[at].other_numbers;
  });
  Row cells;
  for (const Line& row : rows.first(sampled)) {
    if (!layout.split(row.text, cells)) continue;
    for (const std::size_t at : layout.values) {
      const std::string_view cell = inside_quotes(cells[at]);
      if (request.is_vectors() && (layout.lists || !contains(cell, ','))) continue;
      const WholeNumber::Kind kind =
          parse_whole_number(cell.substr(request.is_vectors() && cell.starts_with('-') ? 1 : 0))
              .kind;
      layout.thousands |= kind == WholeNumber::Kind::kWhole;
      layout.decimal_comma |= kind != WholeNumber::Kind::kAmbiguous && parse_real(cell, true);
    }
  }
}

}  // namespace divgroup
