#include "io/matrices/safetensors.hpp"

#include <fmt/format.h>

#include <cstring>
#include <nlohmann/json.hpp>

#include "io/stream/text.hpp"

// The format starts with the 64-bit length of a JSON header, which has each tensor's type and
// shape.
namespace divgroup {
namespace {

constexpr std::uint64_t kMostTensorHeaderBytes = 1 << 22;

/// A Python string that no name can break out of.
std::string python_string(std::string_view text) {
  std::string literal = "\"";
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (code < 0) {
      literal += fmt::format("\\udc{:02x}", static_cast<unsigned char>(text.front()));
    } else if (code < ' ' || code > '~' || code == '"' || code == '\\') {
      literal += fmt::format("\\U{:08x}", code);
    } else {
      literal += text.front();
    }
    text.remove_prefix(length);
  }
  return literal + '"';
}

}  // namespace

std::optional<std::string> why_safetensors_is_refused(InputFile& file) {
  std::uint64_t length = 0;
  const std::string_view start = file.peek(sizeof length + 2);
  if (start.size() < sizeof length || start.substr(sizeof length) != "{\"") return std::nullopt;
  std::memcpy(&length, start.data(), sizeof length);
  if (length > kMostTensorHeaderBytes) return std::nullopt;

  using Json = nlohmann::json;
  const Json header = Json::parse(
      file.peek(sizeof length + length).substr(sizeof length),
      [](int depth, auto, auto&) { return depth < 4; }, false);
  if (!header.is_object()) return std::nullopt;
  // The table is the matrix with the most rows, and one named for embeddings if there is any.
  std::pair<bool, std::uint64_t> best = {};
  std::string name = "NAME";
  bool needs_torch = false;  // NumPy has no bfloat16
  for (const auto& [key, tensor] : header.items()) {
    const Json shape = tensor.contains("shape") ? tensor["shape"] : Json();
    if (!shape.is_array() || shape.size() != 2 || !shape[0].is_number_unsigned()) continue;
    const bool named = key.find("emb") != std::string::npos ||
                       key.find("wte") != std::string::npos || key.starts_with("shared.");
    const std::pair rank(named, shape[0].get<std::uint64_t>());
    if (rank <= best) continue;
    best = rank;
    name = key;
    needs_torch = tensor.contains("dtype") && tensor["dtype"] == "BF16";
  }
  return fmt::format(
      "it is a safetensors file; pass its tensor as vectors from Python:\n"
      "  import divgroup, safetensors\n"
      "  vectors = divgroup.Vectors(safetensors.safe_open({}, \"{}\").get_tensor({}))",
      python_string(file.name()), needs_torch ? "pt" : "np", python_string(name));
}

}  // namespace divgroup
