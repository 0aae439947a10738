#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "io/stream/messages.hpp"
#include "io/tables/real_number.hpp"
#include "io/tables/survey.hpp"
#include "io/tables/table_row.hpp"
#include "io/tables/whole_number.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

using Indices = std::vector<std::size_t>;

struct Choice {
  std::size_t word = kNoColumn;
  Indices values = {};
};

/// Chooses among the columns of one table.
class ColumnChooser {
 public:
  ColumnChooser(const InputFile& file, const Row& header, std::span<const Line> rows,
                std::size_t sampled, const TableRequest& request, const Layout& layout)
      : file_(file),
        header_(header),
        rows_(rows),
        request_(request),
        layout_(layout),
        columns_(survey(rows.first(sampled), layout, request.role)) {
    if (!request.is_vectors() || columns_[0].is_text()) return;
    // A sorted vocabulary may start with numbers, and whole numbers may repeat only further down.
    columns_[0] = {};
    for (const Line& row : rows) {
      std::string_view text = row.text;
      if (!is_empty_row(text, layout.separator))
        columns_[0].add(take_cell(text, layout.separator), request.role);
    }
  }

  [[nodiscard]] const Column& column(std::size_t index) const { return columns_[index]; }
  [[nodiscard]] std::string_view name(std::size_t index) const {
    return header_.empty() ? "?" : header_[index];
  }

  [[nodiscard]] Choice choose() const {
    const std::optional<Choice> evident =
        request_.is_vectors() ? evident_for_vectors() : evident_for_words();
    if (request_.columns.empty())
      return evident ? *evident : ask("has columns that can be read in more than one way");
    const std::optional<Choice> asked = requested();
    const bool needless =
        request_.is_vectors() || (layout_.pair && !(asked && !column(asked->values[0]).is_text()));
    if (request_.shared_columns && evident && needless) return *evident;
    return asked
               ? *asked
               : ask(fmt::format("has {} columns, and {} {} does not name the word's and the {}'s",
                                 layout_.width, request_.columns_option().name(),
                                 excerpt(request_.columns), request_.value()));
  }

 private:
  template <class Test>
  [[nodiscard]] Indices all_where(const Test& test) const {
    Indices found;
    for (const Column& candidate : columns_) {
      if (!candidate.blank && test(candidate)) found.push_back(candidate.index);
    }
    return found;
  }

  /// Those of the columns whose names suit the role best. Empty if no name does.
  [[nodiscard]] Indices best_named(Indices among, Role role) const {
    Naming best = Naming::kPossible;
    for (const std::size_t at : among) best = std::max(best, naming(name(at), role));
    std::erase_if(among, [&](std::size_t at) { return naming(name(at), role) != best; });
    return among;
  }

  /// An index has no name, or counts up. So may a grouping's ids, where heavy words come first.
  [[nodiscard]] bool is_index(const Column& candidate) const {
    const bool leads = std::ranges::all_of(
        std::span(columns_).first(candidate.index),
        [&](auto& earlier) { return earlier.blank || names_an_index(name(earlier.index)); });
    if (!leads || !candidate.is_whole() || layout_.pair) return false;
    return names_an_index(name(candidate.index)) ||
           (candidate.counts_up && candidate.wholes >= 3 &&
            !names_role(name(candidate.index), request_.role) &&
            (!request_.is_grouping() || !header_.empty()) &&
            count_made_up_names(header_) + candidate.index < layout_.width);
  }

  [[nodiscard]] std::optional<Choice> evident_for_words() const {
    const Role role = request_.role;
    // Format 2, or a header that numbers a word's groups.
    const Indices ids = all_where([&](const Column& it) {
      const std::string_view title = inside_quotes(name(it.index));
      const bool numbered = header_.empty() || (!title.empty() && is_digit(title.back()));
      return it.index > 0 && it.is_whole() && numbered;
    });
    if (request_.is_grouping() && ids.size() > 1 && ids.size() + 1 == layout_.width &&
        (column(0).is_text() || layout_.separator == '\t' || !header_.empty())) {
      return Choice{0, ids};
    }
    Indices free = all_where([&](auto& it) { return !is_index(it); });
    if (layout_.pair) free = {0, 1};
    Indices values = free;
    std::erase_if(values, [&](auto at) {
      return role == Role::kCount && !layout_.pair && !column(at).is_whole();
    });
    if (const Indices named = best_named(values, role); !named.empty()) values = named;
    if (values.size() == 1) std::erase(free, values[0]);
    Indices words = free;
    if (words.size() > 1) std::erase_if(words, [&](auto at) { return !column(at).is_text(); });
    if (const Indices named = best_named(words.empty() ? free : words, Role::kWord); !named.empty())
      words = named;
    if (layout_.pair && values.size() > 1 && (words.size() != 1 || header_.empty())) {
      words = {layout_.value_first ? 1U : 0U};
    }
    if (words.size() == 1) std::erase(values, words[0]);
    if (words.size() != 1 || values.size() != 1) return std::nullopt;
    const Role other = role == Role::kCount ? Role::kGroup : Role::kCount;
    if (naming(name(values[0]), other) == Naming::kPlain && request_.format == TableFormat::kAuto)
      return std::nullopt;
    return Choice{words[0], values};
  }

  /// Whether the column might name the rows. It is empty if the evidence allows both readings.
  [[nodiscard]] std::optional<bool> holds_names(const Column& candidate) const {
    const std::string_view title = name(candidate.index);
    const std::size_t made_up = count_made_up_names(header_);
    if (request_.is_literal()) return candidate.index == 0;
    if (request_.vectors_format == VectorsFormat::kMatrix) return names_an_index(title);
    if (request_.stated_dimensions > 0 && candidate.lists == 0 && !candidate.is_text()) {
      return candidate.index == 0 && layout_.width != request_.stated_dimensions;
    }
    if (candidate.is_text() || is_index(candidate)) return true;
    if (made_up > 1) return candidate.index + made_up < layout_.width;
    if (candidate.other_numbers + candidate.lists > 0) return false;
    if (std::ranges::any_of(columns_, [](auto& it) { return it.lists > it.texts; })) return true;
    if (names_role(title, Role::kId) || naming(title, Role::kWord) == Naming::kPlain) return true;
    if (names_role(title, Role::kGroup) || names_role(title, Role::kWord)) return std::nullopt;
    // One id in a hundred that comes twice does not make a measurement of them.
    if (candidate.index > 0 || 100 * candidate.distinct.size() < 99 * candidate.wholes)
      return false;
    const bool all_whole = std::ranges::none_of(columns_, &Column::other_numbers);
    return layout_.width == 1 || (request_.has_words_file && all_whole) ? std::optional(false)
                                                                        : std::nullopt;
  }

  [[nodiscard]] Indices sure_data() const {
    return all_where([&](auto& it) { return holds_names(it) == false; });
  }

  [[nodiscard]] std::optional<Choice> evident_for_vectors() const {
    Indices names = all_where([&](auto& it) { return holds_names(it) != false; });
    const Indices values = sure_data();
    if (std::ranges::any_of(names, [&](auto at) { return !holds_names(column(at)); }) ||
        values.empty())
      return std::nullopt;
    while (names.size() > 1 && is_index(column(names[0]))) names.erase(names.begin());
    if (names.empty() || request_.vectors_format == VectorsFormat::kMatrix)
      return Choice{kNoColumn, values};
    const bool stray = names[0] > values[0] && !names_role(name(names[0]), Role::kWord) &&
                       !names_role(name(names[0]), Role::kId);
    return names.size() > 1 || stray ? std::nullopt : std::optional(Choice{names[0], values});
  }

  /// A name in the header, a number from 1, or a range of those numbers.
  [[nodiscard]] Indices find(std::string_view text) const {
    std::size_t first = 0;
    const char* end = text.data() + text.size();
    const char* at = std::from_chars(text.data(), end, first).ptr;
    std::size_t last = first;
    if (at != end && at != text.data() && *at == '-') at = std::from_chars(at + 1, end, last).ptr;
    if (at != end)
      first = last = std::ranges::find(header_, text, inside_quotes) - header_.begin() + 1;
    Indices found;
    if (first == 0 || last > (at == end ? layout_.width : header_.size())) return found;
    while (first <= last) found.push_back(first++ - 1);
    return found;
  }

  [[nodiscard]] std::optional<Choice> requested() const {
    Row names;
    split_cells(request_.columns, ',', names);
    const bool fits = request_.is_vectors() ? !names.empty()
                                            : names.size() > 1 && !names[0].empty() &&
                                                  (names.size() == 2 || request_.is_grouping());
    if (!fits && request_.shared_columns) return std::nullopt;
    if (!fits || std::ranges::count(names, names[0]) > 1) {
      throw OptionError(fmt::format(
          "{} is {}; give the word's column and the {}'s, each by name or by number from 1, as in "
          "2,3",
          request_.columns_option().name(), excerpt(request_.columns), request_.value()));
    }
    Choice choice;
    for (std::size_t at = names[0].empty() ? 1 : 0; at < names.size(); ++at) {
      const Indices found = find(inside_quotes(names[at]));
      if (found.empty() || (found.size() > 1 && (at == 0 || request_.role == Role::kCount)))
        return std::nullopt;
      if (at == 0) choice.word = found[0];
      if (at > 0) choice.values.insert(choice.values.end(), found.begin(), found.end());
    }
    if (names.size() == 1) {
      const auto is_open = [&](auto& it) { return it.index != choice.word && !holds_names(it); };
      if (!all_where(is_open).empty()) return std::nullopt;
      choice.values = sure_data();
      std::erase(choice.values, choice.word);
    }
    const bool sound =
        !choice.values.empty() && std::ranges::count(choice.values, choice.word) == 0;
    return sound ? std::optional(choice) : std::nullopt;
  }

  /// The likeliest choices first. They are only ever suggested.
  [[nodiscard]] std::vector<Choice> suggestions() const {
    std::vector<Choice> choices;
    if (request_.is_vectors()) {
      for (const std::size_t word :
           all_where([&](auto& it) { return holds_names(it) != false && !is_index(it); })) {
        if (choices.size() < 3 && !sure_data().empty()) choices.push_back({word, sure_data()});
      }
      return choices;
    }
    const std::size_t word = std::ranges::max_element(columns_, {}, [](const Column& it) {
                               return std::pair(it.is_text(), it.distinct.size());
                             })->index;
    const bool grouping = request_.is_grouping();
    const Indices values = all_where([&](auto& it) {
      return it.index != word && (grouping || (it.is_whole() && it.texts + it.other_numbers == 0));
    });
    if (values.empty()) return choices;
    choices.push_back({word, {std::ranges::max(values, {}, [&](std::size_t at) {
                         const Column& it = column(at);
                         return std::tuple(
                             names_role(name(at), request_.role), it.only_bits == grouping,
                             grouping ? rows_.size() - it.distinct.size() : it.most - it.least);
                       })}});
    return choices;
  }

  /// As in `1,3-6`.
  static std::string spell(const Choice& choice) {
    std::string text = std::to_string(choice.word + 1);
    for (std::size_t at = 0, end = 0; at < choice.values.size(); at = end) {
      while (end < choice.values.size() && choice.values[end] == choice.values[at] + end - at)
        ++end;
      text += fmt::format(",{}", choice.values[at] + 1);
      if (end > at + 1) text += fmt::format("-{}", choice.values[end - 1] + 1);
    }
    return text;
  }

  [[noreturn]] Choice ask(std::string_view fault) const {
    Row cells;
    const auto first = std::ranges::find_if(
        rows_, [&](const Line& row) { return layout_.split(row.text, cells); });
    std::vector<std::string> remedies;
    for (const Choice& choice : first == rows_.end() ? std::vector<Choice>() : suggestions()) {
      remedies.push_back(fmt::format(
          "{} to take {} as the word{}", request_.columns_option().set_to(spell(choice)),
          excerpt(inside_quotes(cells[choice.word])),
          request_.is_vectors()
              ? ""
              : fmt::format(" and {} as its {}", excerpt(inside_quotes(cells[choice.values[0]])),
                            request_.value())));
    }
    if (request_.is_vectors() && std::ranges::none_of(columns_, &Column::is_text)) {
      remedies.push_back(option::kVectorsFormat.choosing("VectorsFormat", "matrix") +
                         " if every column is a dimension");
    }
    const bool spills = header_.empty() && request_.columns.empty() && layout_.separator != '\t';
    if (spills && (request_.is_vectors() ? layout_.separator == ' ' && column(0).is_text()
                                         : columns_.back().is_whole() || column(0).is_whole())) {
      Layout pair = layout_;
      pair.value_first = !columns_.back().is_whole();
      remedies.push_back(pair.as_option(request_) + " to take all the rest as the word");
    }
    const Line& line = first == rows_.end() ? rows_.front() : *first;
    fail_at(file_, line.number, "{}{} {}; {}", excerpt(trim(line.text)),
            header_.empty()
                ? ""
                : ", below " +
                      excerpt(fmt::format("{}",
                                          fmt::join(header_, std::string(1, layout_.separator)))) +
                      ",",
            fault,
            remedies.empty() ? fmt::format("keep only the word and the {}", request_.value())
                             : fmt::format("give {}", fmt::join(remedies, ", or ")));
  }

  const InputFile& file_;
  const Row& header_;
  std::span<const Line> rows_;
  const TableRequest& request_;
  const Layout& layout_;
  std::vector<Column> columns_;
};

}  // namespace

void find_columns(const InputFile& file, const Row& header, std::span<const Line> rows,
                  std::size_t sampled, const TableRequest& request, Layout& layout) {
  const ColumnChooser chooser(file, header, rows, sampled, request, layout);
  Choice choice = chooser.choose();
  const Column& value = chooser.column(choice.values[0]);
  layout.word = choice.word;
  layout.values = std::move(choice.values);
  layout.spills &= layout.word == 0 && layout.values.size() + 1 == layout.width;
  if (layout.pair) layout.value_first = layout.word == 1;
  layout.values_are_named = request.format != TableFormat::kAuto ||
                            names_role(chooser.name(value.index), request.role) ||
                            (!request.columns.empty() && !request.shared_columns);
  // A stray word among numbers does not make labels.
  layout.labels = request.is_grouping() && value.is_text();
  layout.lists = std::ranges::any_of(layout.values, [&](std::size_t at) {
    return chooser.column(at).lists > chooser.column(at).wholes + chooser.column(at).other_numbers;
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
