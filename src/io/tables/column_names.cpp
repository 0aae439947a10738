#include "io/tables/column_names.hpp"

#include <algorithm>
#include <string>

#include "io/stream/text.hpp"
#include "io/tables/table_row.hpp"

namespace divgroup {
namespace {

/// For each Role: its plain names, and those that may also mean something else.
constexpr std::string_view kColumnNames[][2] = {
    {"word token term wort mot palabra parola",
     "type lemma vocab form piece text item key name index"},
    {"count cnt occurrence anzahl", "freq frequency frequencies total value number"},
    {"group groupid cluster gruppe", "class classes label category tag"}};

constexpr int kUnnamed = 4;

bool is_among(std::string_view run, std::string_view names) {
  while (!names.empty()) {
    const std::string_view name = take_first_field(names);
    if (run == name || (run.ends_with('s') && run.substr(0, run.size() - 1) == name)) return true;
  }
  return false;
}

/// Lower is better: a name alone beats one among other words, as `count` does `doc_count`.
int rank_of(std::string_view cell, Role role) {
  std::string letters(cell);
  for (char& byte : letters) {
    const auto lower = static_cast<char>(byte | 0x20);
    byte = lower >= 'a' && lower <= 'z' ? lower : ' ';
  }
  const std::string_view all = trim(letters);
  int rank = role == Role::kCount && all == "n" && inside_quotes(cell).size() == 1 ? 1 : kUnnamed;
  for (std::string_view rest = all; !rest.empty();) {
    const std::string_view run = take_first_field(rest);
    for (const int tier : {0, 1}) {
      if (!is_among(run, kColumnNames[static_cast<int>(role)][tier])) continue;
      rank = std::min(rank, tier + (run == all ? 0 : 2));
    }
  }
  return rank;
}

}  // namespace

bool names_role(std::string_view cell, Role role) { return rank_of(cell, role) != kUnnamed; }

std::optional<std::size_t> column_for(Header header, Role role, std::optional<std::size_t> taken) {
  std::optional<std::size_t> best;
  int best_rank = kUnnamed;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const int rank = column == taken ? kUnnamed : rank_of(header[column], role);
    if (rank <= best_rank) best = rank < best_rank ? std::optional(column) : std::nullopt;
    best_rank = std::min(best_rank, rank);
  }
  return best;
}

bool are_positions(Header cells) {
  for (const std::string_view first : {"0", "V1", "X1", "_1", "_c0", "column0", "Column1"}) {
    const std::string prefix(first.substr(0, first.size() - 1));
    auto number = static_cast<std::size_t>(first.back() - '0');
    const auto is_next = [&](std::string_view cell) {
      return inside_quotes(cell) == prefix + std::to_string(number++);
    };
    if (!cells.empty() && std::ranges::all_of(cells, is_next)) return true;
  }
  return false;
}

}  // namespace divgroup
