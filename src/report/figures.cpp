#include "report/figures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "divgroup/terms.hpp"
#include "support/text.hpp"

namespace divgroup {

std::string Report::json() const {
  using Ordered = nlohmann::ordered_json;
  Ordered root = Ordered::object();
  for (const auto& [key, value] : figures) {
    std::string pointer = '/' + key;
    std::ranges::replace(pointer, '.', '/');
    Ordered& place = root[Ordered::json_pointer(pointer)];
    if (const auto* whole = std::get_if<std::uint64_t>(&value)) place = *whole;
    if (const auto* real = std::get_if<double>(&value)) place = *real;
    if (const auto* text = std::get_if<std::string>(&value)) place = *text;
  }
  const std::string dumped = root.dump(2, ' ', false, Ordered::error_handler_t::replace);
  // JSON allows these control characters as they are, but a terminal would obey them.
  std::string escaped;
  for (std::string_view rest = dumped; !rest.empty();) {
    const auto [code, length] = first_character(rest);
    escaped += code >= 0x7f && code < 0xa0 ? fmt::format("\\u{:04x}", code)
                                           : std::string(rest.substr(0, length));
    rest.remove_prefix(length);
  }
  return escaped + '\n';
}

std::string Report::Line::printed() const {
  return fmt::format("{:<21} {}\n", printable(label), printable(text));
}

std::string Report::text() const {
  std::string all;
  for (const Line& line : lines) all += line.printed();
  return all;
}

std::string Report::number(std::uint64_t value) { return fmt::to_string(fmt::group_digits(value)); }

std::string Report::share(std::uint64_t part, std::uint64_t all) {
  const double ratio =
      static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(all, 1));
  return fmt::format("{} of {} ({})", number(part), number(all), percent(ratio));
}

std::string percent(double share) { return fmt::format("{:.2f}%", 100 * share); }

void add_count(Report& report, const std::string& key, std::uint64_t number) {
  report.figures.push_back({key, number});
  report.lines.push_back({key, Report::number(number)});
}

void add_entropy(Report& report, double bits, double bound_bits, std::uint64_t tokens,
                 std::string_view scope) {
  const double gap = std::max(0.0, bound_bits - bits);
  report.figures.push_back({"entropy_bits", bits});
  report.figures.push_back({"entropy_bound_bits", bound_bits});
  report.figures.push_back({"entropy_gap_bits", gap});
  std::string verdict =
      gap == 0 ? fmt::format("met: optimal{}", scope) : fmt::format("gap {:.3g}", gap);
  if (tokens == 0) verdict = "no token is in a group";
  report.lines.push_back({"entropy", fmt::format("{:.6f} bits", bits)});
  report.lines.push_back({"upper bound", fmt::format("{:.6f} bits ({})", bound_bits, verdict)});
}

void add_diversity(Report& report, const Vectors& vectors, std::optional<double> distance) {
  const std::uint64_t missing = vectors.count_missing();
  const std::uint64_t present = vectors.size() - missing;
  report.figures.push_back({"words_with_vectors", present});
  report.figures.push_back({"words_without_vectors", missing});
  report.lines.push_back({"words with vectors", Report::share(present, vectors.size())});
  if (missing > 0) report.lines.push_back({"without vectors", Report::number(missing)});

  report.figures.push_back({"mean_intra_distance", {}});
  if (distance) report.figures.back().value = *distance;
  report.lines.push_back({"intra-group distance", distance ? fmt::format("{:.6f}", *distance)
                                                           : "none: no group has two vectors"});
}

}  // namespace divgroup
