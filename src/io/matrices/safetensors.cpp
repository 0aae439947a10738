#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "io/matrices/vector_formats.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/npy_header.hpp"
#include "support/text.hpp"

// The format starts with the 64-bit length of a JSON header, which has each tensor's type, shape
// and place among the bytes that follow.
namespace divgroup {
namespace {

constexpr std::uint64_t kMostTensorHeaderBytes = 100'000'000;  // the format's own limit

struct Tensor {
  std::string name;
  std::string type;
  Shape shape;
  std::array<std::uint64_t, 2> bytes;
};

StoredNumber tensor_type(std::string_view name) {
  constexpr std::pair<std::string_view, StoredNumber> kTypes[] = {
      {"F16", {'f', 2}}, {"BF16", {'V', 2}}, {"F32", {'f', 4}}, {"F64", {'f', 8}},
      {"I8", {'i', 1}},  {"I16", {'i', 2}},  {"I32", {'i', 4}}, {"I64", {'i', 8}},
      {"U8", {'u', 1}},  {"U16", {'u', 2}},  {"U32", {'u', 4}}, {"U64", {'u', 8}},
      {"BOOL", {'b', 1}}};
  for (const auto& [known, type] : kTypes) {
    if (known == name) return type;
  }
  return {};
}

[[noreturn]] void fail_as_bad_header(const InputFile& file) {
  fail_at(file, kWholeFile, "its safetensors header is cut short or damaged; get a whole copy");
}

/// Those with the most rows come first, as a model's embedding table has.
std::vector<Tensor> read_matrices(InputFile& file) {
  std::uint64_t length = 0;
  if (file.read(reinterpret_cast<char*>(&length), sizeof length) < sizeof length ||
      length > kMostTensorHeaderBytes) {
    fail_as_bad_header(file);
  }

  const std::string_view text = file.peek(length);
  const nlohmann::json header =
      nlohmann::json::parse(text, [](int depth, auto, auto&) { return depth < 4; }, false);
  if (!header.is_object() || text.size() < length) fail_as_bad_header(file);
  file.skip(length);
  std::vector<Tensor> matrices;
  try {
    for (const auto& [name, tensor] : header.items()) {
      if (name == "__metadata__" || tensor.at("shape").size() != 2) continue;
      const auto whole = [&](const char* key, std::size_t at) {
        const nlohmann::json& number = header.at(name).at(key).at(at);
        return number.is_number_unsigned() ? number.get<std::uint64_t>() : UINT64_MAX;
      };
      matrices.push_back({name,
                          tensor.at("dtype").get<std::string>(),
                          {whole("shape", 0), whole("shape", 1)},
                          {whole("data_offsets", 0), whole("data_offsets", 1)}});
    }
  } catch (const nlohmann::json::exception&) {
    fail_as_bad_header(file);
  }
  std::ranges::stable_sort(matrices, std::greater(),
                           [](const Tensor& it) { return it.shape.rows; });
  return matrices;
}

}  // namespace

void read_safetensors(InputFile& file, const std::string& name, GatheredRows& gathered,
                      const Execution& execution) {
  const std::vector<Tensor> matrices = read_matrices(file);
  const auto tensor = name.empty() && matrices.size() == 1
                          ? matrices.begin()
                          : std::ranges::find(matrices, name, &Tensor::name);
  if (tensor == matrices.end()) {
    std::vector<std::string> names(matrices.size());
    std::ranges::transform(matrices, names.begin(), &Tensor::name);
    fail_to_choose(file, names, name);
  }
  const StoredNumber type = tensor_type(tensor->type);
  if (!type.read_as()) {
    fail_at(file, kWholeFile, "the type of {} is {}; save it as F16, BF16 or F32",
            excerpt(tensor->name), excerpt(tensor->type));
  }
  if (tensor->shape.rows == 0 && gathered.has_shards()) return;
  check_shape(file, tensor->shape, type.width);
  const auto [begin, end] = tensor->bytes;
  if (end - begin != tensor->shape.rows * tensor->shape.dimensions * type.width)
    fail_as_bad_header(file);
  if (file.size() && !file.seek_past(begin)) fail_as_cut_short(file);
  for (std::uint64_t left = file.size() ? 0 : begin; left > 0;) {
    report_progress(execution, kReadingVectors, file.stored_bytes_read(), file.stored_bytes());
    const std::size_t skipped = file.peek(std::min<std::uint64_t>(left, 1 << 20)).size();
    if (skipped == 0) fail_as_cut_short(file);
    file.skip(skipped);
    left -= skipped;
  }
  read_dense(file, tensor->shape, type, false, gathered, execution);
}

}  // namespace divgroup
