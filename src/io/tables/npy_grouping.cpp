#include <charconv>
#include <string>

#include "divgroup/limits.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/npy_header.hpp"
#include "io/tables/grouping_formats.hpp"
#include "support/text.hpp"

// A grouping as an array of V or V x K integers, whose row i is the token id i.
namespace divgroup {
namespace {

/// The row of a word, which must be one of the ids below `rows`, as they are printed.
std::size_t row_of_token(std::string_view word, std::size_t rows, const OutputFile& file) {
  std::size_t id = rows;
  std::from_chars(word.data(), word.data() + word.size(), id);
  if (id >= rows || word != std::to_string(id)) {
    throw InputError(
        fmt::format("{}: row i of a .npy grouping is token id i, so its words must be the ids 0 to "
                    "{}, but one is {}; group token ids, or give a name that does not end in .npy",
                    file.path().string(), rows - 1, excerpt(word)));
  }
  return id;
}

}  // namespace

GroupRows read_npy_grouping(InputFile& file, const Execution& execution) {
  const NpyHeader header = read_npy_header(file);
  if (header.type.kind != 'i' && header.type.kind != 'u') {
    fail_at(file, kWholeFile,
            "its type is {}, but groups are integers; if these are groups, convert them with "
            "astype('int32')",
            excerpt(header.type_text));
  }
  const std::vector<std::uint64_t>& shape = header.shape;
  if (shape.empty() || shape.size() > 2 || std::ranges::min(shape) == 0) {
    fail_at(file, kWholeFile,
            "its shape is {}; save a group, or a row of groups, for each token id",
            excerpt(header.shape_text));
  }
  if (std::ranges::max(shape) > limits::kWords) {
    fail_at(file, kWholeFile, "its shape {} passes the limit of {} words or groups",
            excerpt(header.shape_text), limits::kWords);
  }
  const std::size_t width = header.type.width;
  const std::size_t words = shape[0];
  const std::size_t per_word = shape.size() == 2 ? shape[1] : 1;
  report_progress(execution, kReadingGroups, 0, words);
  const std::string_view values = file.peek(words * per_word * width);
  if (values.size() < words * per_word * width) fail_as_cut_short(file);

  std::vector<std::uint64_t> ids;
  ids.reserve(words * per_word);
  for (std::size_t row = 0; row < words; ++row) {
    for (std::size_t place = 0; place < per_word; ++place) {
      const std::size_t at = header.fortran_order ? place * words + row : ids.size();
      ids.push_back(header.type.integer(values.data() + at * width));
      if (ids.back() < limits::kWords || (ids.back() == kNoise && header.type.kind == 'i'))
        continue;
      fail_at(file, kWholeFile,
              "row {} (counting from 0) has a group that is {}; number the groups from 0", row,
              header.type.kind == 'i' && ids.back() >> 63 != 0 ? "below -1" : "too large");
    }
  }
  file.skip(values.size());
  check_npy_ends(file);
  return {WordList::numerals(words), std::move(ids), per_word};
}

void write_npy_grouping(const Grouping& grouping, OutputFile& file, bool keepdims) {
  std::vector<std::uint64_t> shape = {grouping.size()};
  if (grouping.per_word() > 1 || keepdims) shape.push_back(grouping.per_word());
  const std::size_t row_bytes = grouping.per_word() * sizeof(std::int32_t);
  std::string values(grouping.size() * row_bytes, '\0');
  // The words are distinct, so they fill every row.
  for (std::size_t word = 0; word < grouping.size(); ++word) {
    std::size_t at = row_of_token(grouping.words()[word], grouping.size(), file) * row_bytes;
    for (const std::uint32_t group : grouping.groups_of(word)) {
      for (const int shift : {0, 8, 16, 24}) values[at++] = static_cast<char>(group >> shift);
    }
  }
  file.write(npy_header_bytes("<i4", shape));
  file.write(values);
}

}  // namespace divgroup
