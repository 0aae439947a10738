#include "io/tables/column_names.hpp"

#include <algorithm>
#include <string>

#include "io/tables/table_row.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// For each Role: its plain names, and those that may also mean something else.
constexpr std::string_view kColumnNames[][2] = {
    {"word token term wort mot palabra parola",
     "type lemma vocab form piece text sentence title item key name index"},
    {"count cnt occurrence anzahl freq frequency frequencies", "total value number"},
    {"group groupid cluster gruppe", "class classes label category tag target"},
    {"embedding vector", "emb vec feature value"},
    {"id idx index key row uid pk", ""},
    {"score", "quality relevance weight rating value similarity"}};

bool is_among(std::string_view run, std::string_view names) {
  while (!names.empty()) {
    const std::string_view name = take_first_field(names);
    if (run == name || (run.ends_with('s') && run.substr(0, run.size() - 1) == name)) return true;
  }
  return false;
}

}  // namespace

Naming naming(std::string_view cell, Role role) {
  if (role == Role::kCount && (inside_quotes(cell) == "n" || inside_quotes(cell) == "N")) {
    return Naming::kPlain;
  }
  if (role == Role::kId && (cell.ends_with("Id") || cell.ends_with("ID"))) return Naming::kPossible;
  std::string letters(cell);
  for (char& byte : letters) {
    const auto lower = static_cast<char>(byte | 0x20);
    byte = lower >= 'a' && lower <= 'z' ? lower : ' ';
  }
  const auto& [plain, possible] = kColumnNames[static_cast<int>(role)];
  if (is_among(trim(letters), plain)) return Naming::kPlain;
  for (std::string_view rest = trim(letters); !rest.empty();) {
    const std::string_view run = take_first_field(rest);
    if (is_among(run, plain) || is_among(run, possible)) return Naming::kPossible;
  }
  return Naming::kUnrelated;
}

bool names_an_index(std::string_view cell) {
  cell = inside_quotes(cell);
  return cell.empty() || cell.starts_with("Unnamed: ") || cell == "__index_level_0__";
}

std::size_t count_made_up_names(std::span<const std::string_view> cells) {
  for (const std::string_view first : {"0", "V1", "X1", "_1", "_c0", "column0", "Column1"}) {
    const auto names = std::ranges::find(cells, first, inside_quotes);
    const std::string prefix(first.substr(0, first.size() - 1));
    auto number = static_cast<std::size_t>(first.back() - '0');
    const auto is_next = [&](std::string_view cell) {
      return inside_quotes(cell) == prefix + std::to_string(number++);
    };
    if (names != cells.end() && std::all_of(names, cells.end(), is_next)) {
      return static_cast<std::size_t>(cells.end() - names);
    }
  }
  return 0;
}

bool marks_missing_value(std::string_view text) {
  return text.empty() || (text.starts_with('#') && (text.ends_with('!') || text == "#N/A")) ||
         (text.size() <= 4 && !is_digit(text.back()) &&
          is_among(text, "n/a N/A NA <NA> nan NaN null NULL None - ?"));
}

}  // namespace divgroup
