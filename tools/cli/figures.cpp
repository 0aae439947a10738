#include "figures.hpp"

#include <fmt/format.h>

#include "console.hpp"
#include "inputs.hpp"

namespace divgroup::cli {

void Figures::add_count(const std::string& key, std::uint64_t number) {
  json[key] = number;
  lines.push_back({key, with_commas(number)});
}

void Figures::add_entropy(double bits, double bound_bits) {
  const double gap = std::max(0.0, bound_bits - bits);
  json["entropy_bits"] = bits;
  json["entropy_bound_bits"] = bound_bits;
  json["entropy_gap_bits"] = gap;
  lines.push_back({"entropy", fmt::format("{:.6f} bits", bits)});
  lines.push_back(
      {"upper bound", fmt::format("{:.6f} bits ({})", bound_bits,
                                  gap == 0 ? "met: optimal" : fmt::format("gap {:.3g}", gap))});
}

void Figures::add_diversity(const Vectors& vectors, std::span<const std::uint32_t> group_of,
                            std::size_t groups) {
  const std::size_t present = count_present(vectors);
  json["words_with_vectors"] = present;
  json["words_without_vectors"] = vectors.size() - present;
  lines.push_back({"words with vectors", with_share(present, vectors.size())});
  if (present < vectors.size())
    lines.push_back({"without vectors", with_commas(vectors.size() - present)});

  const std::optional<double> distance = mean_intra_distance(vectors, group_of, groups);
  json["mean_intra_distance"] = distance ? nlohmann::ordered_json(*distance) : nullptr;
  lines.push_back({"intra-group distance",
                   distance ? fmt::format("{:.6f}", *distance) : "none: no group has two vectors"});
}

std::string Figures::json_text() const {
  return json.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace divgroup::cli
