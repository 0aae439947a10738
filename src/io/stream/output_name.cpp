#include "io/stream/output_name.hpp"

#include <fmt/format.h>

#include <string>

#include "divgroup/error.hpp"
#include "divgroup/output_file.hpp"
#include "support/options.hpp"

namespace divgroup {
namespace {

/// The endings that promise a format. Any other is taken for plain text.
constexpr std::string_view kFormatEndings =
    " .7z .arrow .avro .bin .br .bz .bz2 .ckpt .csv .db .doc .docx .feather .fvecs .gguf .gif .gz "
    ".gzip .h5 .hdf5 .htm .html .ipc .ivecs .joblib .jpeg .jpg .json .jsonl .lz .lz4 .lzma .lzo "
    ".mat .msgpack .ndjson .npy .npz .ods .onnx .orc .parquet .pb .pdf .pickle .pkl .png .pq .pt "
    ".pth .rar .rdata .rds .safetensors .snappy .sqlite .sqlite3 .svg .tar .tbz2 .tfrecord .tgz "
    ".toml .tsv .txz .xls .xlsx .xml .xz .yaml .yml .z .zarr .zip .zst .zstd ";

struct ContentNames {
  std::string_view what;
  std::string_view endings;  ///< Those that are true of it. The first is the one to suggest.
};

ContentNames names_for(Content content) {
  switch (content) {
    case Content::kTable:
      return {"tab-separated text", " .tsv "};
    case Content::kTableOrArray:
      return {"tab-separated text or a .npy array", " .tsv .npy "};
    case Content::kCorpus:  // Portuguese and Breton
      return {"lines of text", " .txt .tsv .pt .br "};
    case Content::kSummary:
      return {"a summary in plain text", " .txt "};
    case Content::kJson:
      return {"JSON", " .json "};
    case Content::kJsonLines:
      return {"JSON lines", " .jsonl .ndjson "};
    case Content::kHtml:
      break;
  }
  return {"a web page", " .html .htm "};
}

std::string last_ending(const std::filesystem::path& path) {
  const std::string name = path.filename().string();
  std::string ending = name.substr(std::min(name.rfind('.'), name.size()));
  for (char& byte : ending) {
    if (byte >= 'A' && byte <= 'Z') byte = static_cast<char>(byte - 'A' + 'a');
  }
  return ending;
}

std::string format_ending(const std::filesystem::path& path) {
  return last_ending(compression_named_by(path) == Compression::kPlain ? path : path.stem());
}

}  // namespace

Compression compression_named_by(const std::filesystem::path& path) {
  const std::string ending = last_ending(path);
  if (ending == ".gz") return Compression::kGzip;
  if (ending == ".xz") return Compression::kXz;
  if (ending == ".bz2") return Compression::kBzip2;
  return ending == ".zst" ? Compression::kZstd : Compression::kPlain;
}

bool names_array(const std::filesystem::path& path) { return format_ending(path) == ".npy"; }

void check_output_name(const std::filesystem::path& path, Content content) {
  const std::string ending = format_ending(path);
  const auto is_among = [&](std::string_view endings) {
    return endings.find(' ' + ending + ' ') != std::string_view::npos;
  };
  const auto [what, endings] = names_for(content);
  if (!is_among(kFormatEndings) || is_among(endings)) return;
  const bool wants_json = content == Content::kSummary && ending == ".json";
  throw OptionError(fmt::format(
      "{}: the name promises {}, but this output is {}; {}end the name in {}, with .gz, .xz, .bz2 "
      "or .zst after that to compress it",
      path.string(), ending, what, wants_json ? in_terms("", "add --json, or ", "") : "",
      endings.substr(1, endings.find(' ', 1) - 1)));
}

}  // namespace divgroup
