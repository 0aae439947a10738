#include "io/stream/npy_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "io/stream/messages.hpp"
#include "io/stream/signatures.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

constexpr std::size_t kMostHeaderBytes = 1 << 16;

[[noreturn]] void fail_as_damaged(const InputFile& file, std::string_view fault) {
  fail_at(file, kWholeFile, "{}; get a whole copy, or save it again with numpy.save()", fault);
}

std::string read_dictionary(InputFile& file) {
  const std::string_view start = file.peek(12);
  if (start.size() < 12 || !start.starts_with(kNpySignature)) {
    fail_as_damaged(file, "it does not start as a .npy file does");
  }
  const char version = start[6];
  if (version < 1 || version > 3) fail_as_damaged(file, "its .npy version is not 1, 2 or 3");
  const std::size_t length_bytes = version == 1 ? 2 : 4;
  std::size_t length = 0;
  for (std::size_t at = 0; at < length_bytes; ++at) {
    length |= std::size_t{static_cast<unsigned char>(start[8 + at])} << (8 * at);
  }
  file.skip(8 + length_bytes);
  std::string dictionary(file.peek(std::min(length, kMostHeaderBytes)));
  if (dictionary.size() < length) fail_as_damaged(file, "its header is cut short or too long");
  file.skip(length);
  std::ranges::replace(dictionary, '"', '\'');
  return dictionary;
}

/// The dictionary from the value of `key` on.
std::string_view value_of(const InputFile& file, std::string_view dictionary,
                          std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos)
    fail_as_damaged(file, fmt::format("its header has no {}", key));
  return trim_front(dictionary.substr(colon + 1));
}

std::vector<std::uint64_t> parse_shape(std::string_view text) {
  std::vector<std::uint64_t> sizes;
  if (contains(text, '-')) return sizes;
  const char* end = text.data() + text.size();
  for (const char* at = text.data(); (at = std::find_if(at, end, is_digit)) != end;) {
    at = std::from_chars(at, end, sizes.emplace_back(UINT64_MAX)).ptr;
  }
  return sizes;
}

}  // namespace

NpyHeader read_npy_header(InputFile& file) {
  const std::string dictionary = read_dictionary(file);
  NpyHeader header;
  const std::string_view descr = value_of(file, dictionary, "'descr'");
  header.type_text = descr.substr(0, descr.find(','));
  if (descr.size() >= 5 && contains("<>=|", descr[1]) && contains("1248", descr[3]) &&
      descr[4] == '\'') {
    header.type = {descr[2], static_cast<std::size_t>(descr[3] - '0'), descr[1] == '>'};
  }
  const std::string_view order = value_of(file, dictionary, "'fortran_order'");
  header.fortran_order = order.starts_with("True");
  if (!header.fortran_order && !order.starts_with("False")) {
    fail_as_damaged(file, "its 'fortran_order' is neither True nor False");
  }
  const std::string_view shape = value_of(file, dictionary, "'shape'");
  header.shape_text = shape.substr(0, shape.find(')') + 1);
  header.shape = parse_shape(header.shape_text);
  return header;
}

std::string npy_header_bytes(std::string_view type, const std::vector<std::uint64_t>& shape) {
  constexpr std::size_t kLength = 118;  // the values start at byte 128, as numpy.save() has them
  const std::string dictionary =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}{}), }}", type,
                  fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
  return std::string(kNpySignature) + std::string{1, 0, kLength, 0} +
         fmt::format("{:<{}}\n", dictionary, kLength - 1);
}

void fail_as_cut_short(const InputFile& file) {
  fail_at(file, kWholeFile, "it holds fewer values than its header says; get a whole copy");
}

void check_npy_ends(InputFile& file) {
  if (!file.peek(1).empty()) fail_as_damaged(file, "it holds more values than its header says");
}

}  // namespace divgroup
