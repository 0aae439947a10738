#include <algorithm>

#include "io/tables/columns.hpp"
#include "io/tables/table_row.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

using enum ColumnUse;

/// `made_up` columns at the end have names such as 0, 1, 2.
ColumnUse use_of(const TableColumns& table, const Column& column, std::size_t made_up, bool lists) {
  const TableRequest& request = table.request;
  const std::string_view name = table.name(column.index);
  const bool numbered = column.index + made_up >= table.layout.width;
  if (request.is_literal()) return column.index == 0 ? kNames : kData;
  if (request.stated_dimensions > 0 && column.lists == 0 && !column.is_text()) {
    return column.index == 0 && table.layout.width != request.stated_dimensions ? kNames : kData;
  }
  const bool leads = column.index == 0 || table.uses.back() == kIndex;
  if (leads && names_an_index(name) && (column.is_whole() || column.blank)) return kIndex;
  if (request.vectors_format == VectorsFormat::kMatrix)
    return names_an_index(name) ? kIndex : kData;
  // A grouping's ids may count up too, where heavy words come first.
  if (leads && column.counts_up && column.wholes >= 3 && !numbered &&
      !names_role(name, request.role) && table.layout.width > 1 &&
      (!request.is_grouping() || !table.header.empty())) {
    return kIndex;
  }
  if (column.is_text() || (made_up > 1 && !numbered)) return kNames;
  if (made_up > 1 || column.other_numbers + column.lists > 0) return kData;
  if (lists || names_role(name, Role::kId) || naming(name, Role::kWord) == Naming::kPlain)
    return kNames;
  if (names_role(name, Role::kGroup) || names_role(name, Role::kWord)) return kOpen;
  // One id in a hundred that comes twice does not make a measurement of them.
  const bool repeats = 100 * column.distinct.size() < 99 * column.wholes;
  const bool named_elsewhere =
      request.has_words_file && std::ranges::none_of(table.columns, &Column::other_numbers);
  return column.index > 0 || repeats || table.layout.width == 1 || named_elsewhere ? kData : kOpen;
}

/// Keeps those of the columns whose names suit the role best, if any name does.
void keep_best_named(const TableColumns& table, Indices& among, Role role) {
  Naming best = Naming::kUnrelated;
  for (const std::size_t at : among) best = std::max(best, naming(table.name(at), role));
  std::erase_if(among, [&](std::size_t at) { return naming(table.name(at), role) != best; });
}

/// Format 2, or a header that numbers a word's groups.
std::optional<ColumnChoice> several_groups(const TableColumns& table) {
  const Indices ids = table.where([&](const Column& column) {
    const std::string_view name = inside_quotes(table.name(column.index));
    return column.index > 0 && column.is_whole() &&
           (table.header.empty() || (!name.empty() && is_digit(name.back())));
  });
  const bool has_words =
      table.columns[0].is_text() || table.layout.separator == '\t' || !table.header.empty();
  if (ids.size() < 2 || ids.size() + 1 < table.layout.width || !has_words) return std::nullopt;
  return ColumnChoice{0, ids};
}

std::optional<ColumnChoice> word_and_value(const TableColumns& table) {
  const Role role = table.request.role;
  const bool pair = table.layout.pair;
  Indices words =
      pair ? Indices{0, 1}
           : table.where([&](auto& column) { return table.uses[column.index] != kIndex; });
  Indices values = words;
  if (role == Role::kCount && !pair)
    std::erase_if(values, [&](auto at) { return !table.columns[at].is_whole(); });
  keep_best_named(table, values, role);
  if (values.size() == 1) std::erase(words, values[0]);
  const auto is_number = [&](std::size_t at) { return !table.columns[at].is_text(); };
  if (!std::ranges::all_of(words, is_number)) std::erase_if(words, is_number);
  keep_best_named(table, words, Role::kWord);
  if (pair && values.size() > 1 && (words.size() > 1 || table.header.empty()))
    words = {table.layout.value_first ? 1U : 0U};
  if (words.size() == 1) std::erase(values, words[0]);
  if (words.size() != 1 || values.size() != 1) return std::nullopt;
  const bool other_kind =
      naming(table.name(values[0]), role == Role::kCount ? Role::kGroup : Role::kCount) ==
      Naming::kPlain;
  if (other_kind && table.request.format == TableFormat::kAuto) return std::nullopt;
  return ColumnChoice{words[0], values};
}

std::optional<ColumnChoice> name_and_vector(const TableColumns& table) {
  const Indices names = table.used_as(kNames);
  const Indices values = table.used_as(kData);
  if (values.empty() || names.size() > 1 || !table.used_as(kOpen).empty()) return std::nullopt;
  if (names.empty()) {
    const Indices indices = table.used_as(kIndex);
    const bool bare = indices.empty() || table.request.vectors_format == VectorsFormat::kMatrix;
    return ColumnChoice{bare ? kNoColumn : indices.back(), values};
  }
  // Text after the numbers may be a label, or numbers with a unit.
  const std::string_view name = table.name(names[0]);
  if (names[0] > values[0] && !names_role(name, Role::kWord) && !names_role(name, Role::kId))
    return std::nullopt;
  return ColumnChoice{names[0], values};
}

}  // namespace

TableColumns::TableColumns(const Row& names, std::span<const Line> rows, std::size_t sampled,
                           const TableRequest& wanted, const Layout& form)
    : header(names),
      request(wanted),
      layout(form),
      columns(survey(rows.first(sampled), form, wanted.role)) {
  // A sorted vocabulary may start with numbers, and whole numbers may repeat only further down.
  if (request.is_vectors() && !columns[0].is_text()) {
    columns[0] = {};
    for (Line row : rows) {
      if (!is_empty_row(row.text, layout.separator))
        columns[0].add(take_cell(row.text, layout.separator), request.role);
    }
  }
  const std::size_t made_up = count_made_up_names(header);
  const bool lists = std::ranges::any_of(columns, [](auto& it) { return it.lists > it.texts; });
  for (const Column& column : columns) uses.push_back(use_of(*this, column, made_up, lists));
}

std::vector<ColumnChoice> TableColumns::choices_of_scores() const {
  Indices values = where([](auto& column) { return !column.is_text(); });
  keep_best_named(*this, values, Role::kScore);
  // Whole numbers in front are ids.
  if (values.size() > 1 && values[0] == 0 && columns[0].is_whole() &&
      (layout.width == 2 || uses[0] != kData)) {
    values.erase(values.begin());
  }
  std::vector<ColumnChoice> choices;
  for (const std::size_t value : values) {
    Indices words = where([&](auto& column) {
      return column.index != value &&
             (column.is_text() || (column.is_whole() && layout.width == 2) ||
              uses[column.index] != kData);
    });
    while (words.size() > 1 && uses[words[0]] == kIndex) words.erase(words.begin());
    const auto is_unnamed = [&](std::size_t at) {
      return std::max(naming(name(at), Role::kWord), naming(name(at), Role::kId)) != Naming::kPlain;
    };
    if (!std::ranges::all_of(words, is_unnamed)) std::erase_if(words, is_unnamed);
    if (words.empty()) words = {kNoColumn};
    for (const std::size_t word : words) choices.push_back({word, {value}});
  }
  return choices;
}

std::optional<ColumnChoice> TableColumns::evident_choice() const {
  if (request.is_scores()) {
    const std::vector<ColumnChoice> choices = choices_of_scores();
    return choices.size() == 1 ? std::optional(choices[0]) : std::nullopt;
  }
  if (request.is_vectors()) return name_and_vector(*this);
  const auto several = request.is_grouping() ? several_groups(*this) : std::nullopt;
  return several ? several : word_and_value(*this);
}

}  // namespace divgroup
