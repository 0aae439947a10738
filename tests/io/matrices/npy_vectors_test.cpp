#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "divgroup/files.hpp"
#include "tests/io/reading.hpp"

namespace divgroup::test {
namespace {

template <class Value>
std::string bytes_of(const std::vector<Value>& values, bool big_endian = false) {
  std::string bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
  for (char* at = bytes.data(); big_endian && at != bytes.data() + bytes.size();
       at += sizeof(Value)) {
    std::reverse(at, at + sizeof(Value));
  }
  return bytes;
}

std::string npy(std::string_view descr, std::string_view shape, std::string_view values,
                bool fortran_order = false, char version = 1) {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}\n",
                                         descr, fortran_order ? "True" : "False", shape);
  std::string start = std::string("\x93NUMPY") + version + '\0' + static_cast<char>(header.size());
  start.resize(version == 1 ? 10 : 12);
  return start.append(header).append(values);
}

class NpyFile : public ReadingTest {
 protected:
  WordVectors read(std::string_view bytes, std::string_view words = "a\nb c\n") {
    return read_vectors(folder.write("matrix", bytes), {.words = folder.write("words", words)},
                        execution);
  }

  std::string refusal(std::string_view bytes, std::string_view words = "a\nb c\n") {
    return error_of([&] { read(bytes, words); });
  }

  const std::vector<float> values = {1, -2, 0.5, 3, 0, 4};
  const std::string plain = npy("<f4", "(2, 3)", bytes_of(values));
};

TEST_F(NpyFile, EveryLayoutEqualsTheTextForm) {
  const WordVectors text = read_vectors(folder.write("text", "a 1 -2 0.5\nb c 3 0 4\n"));
  const std::vector<double> doubles(values.begin(), values.end());
  const std::vector<std::uint16_t> halves = {0x3c00, 0xc000, 0x3800, 0x4200, 0, 0x4400};
  for (const std::string& bytes : {
           plain,
           compress(plain, Compression::kGzip),
           npy("<f4", "(2L, 3L)", bytes_of(values), false, 2),
           npy(">f4", "(2,3)", bytes_of(values, true), false, 3),
           npy("<f8", "(2, 3)", bytes_of(doubles)),
           npy(">f8", "(2, 3)", bytes_of(doubles, true)),
           npy("<f2", "(2, 3)", bytes_of(halves)),
           npy(">f2", "(2, 3)", bytes_of(halves, true)),
           npy("<V2", "(2, 3)",
               bytes_of<std::uint16_t>({0x3f80, 0xc000, 0x3f00, 0x4040, 0, 0x4080})),
           npy("<f4", "(2, 3)", bytes_of<float>({1, 3, -2, 0, 0.5, 4}), true),
       }) {
    const WordVectors table = read(bytes);
    EXPECT_EQ(table.words, text.words);
    EXPECT_TRUE(table.vectors == text.vectors) << bytes;
  }
}

TEST_F(NpyFile, BothOrdersHoldAcrossBatches) {
  constexpr std::size_t kRows = 601;
  constexpr std::size_t kColumns = 1000;
  std::vector<float> many(kRows * kColumns);
  std::iota(many.begin(), many.end(), 0.0F);
  std::string words;
  for (std::size_t row = 0; row < kRows; ++row) words += fmt::format("{}\n", row);
  EXPECT_TRUE(read(npy("<f4", "(601, 1000)", bytes_of(many)), words).vectors ==
              Vectors(many, kColumns));
  EXPECT_TRUE(read(npy("<f4", "(601, 1000)", bytes_of(many), true), words).vectors ==
              Vectors({.data = many.data(),
                       .rows = kRows,
                       .columns = kColumns,
                       .row_stride = 1,
                       .column_stride = kRows}));
}

TEST_F(NpyFile, TheWordsFileMustNameEveryRow) {
  EXPECT_EQ(read(plain, "\xef\xbb\xbfx \r\n\r\ny").words, word_list({"x", "y"}));
  EXPECT_THAT(refusal(plain, "a\n"), mentions("2 rows", "1 words"));
  EXPECT_THAT(refusal(plain, "a\nb\nc\n"), mentions("2 rows", "3 words", "transposed"));
  EXPECT_THAT(refusal(plain, "a\nb\t3\n"), mentions("words, line 2: ", "tab"));
  EXPECT_THAT(refusal("a 1 2\n"), mentions("leave out --words"));
}

TEST_F(NpyFile, WholeNumbersAreRead) {
  const Vectors expected(std::vector<float>{1, -2, 100, 3, 0, -128}, 3);
  for (const std::string& bytes :
       {npy("|i1", "(2, 3)", bytes_of<std::int8_t>({1, -2, 100, 3, 0, -128})),
        npy(">i2", "(2, 3)", bytes_of<std::int16_t>({1, -2, 100, 3, 0, -128}, true)),
        npy("<i8", "(2, 3)", bytes_of<std::int64_t>({1, 3, -2, 0, 100, -128}), true)}) {
    EXPECT_TRUE(read(bytes).vectors == expected);
  }
  EXPECT_EQ(read(npy("|u1", "(2, 1)", "\xff\x01")).vectors.length(0), 255);
}

TEST_F(NpyFile, NamesTheRowOfAValueThatIsNotFinite) {
  for (const std::string& bytes : {npy("<f2", "(2, 1)", bytes_of<std::uint16_t>({0x7bff, 0xfc00})),
                                   npy("<f4", "(2, 1)", bytes_of<float>({3e38F, NAN})),
                                   npy("<f8", "(2, 1)", bytes_of<double>({1e308, INFINITY}))}) {
    EXPECT_THAT(refusal(bytes), mentions("row 1", "NaN or infinity"));
  }
}

TEST_F(NpyFile, RefusesOtherArrays) {
  EXPECT_THAT(refusal(npy("<c8", "(2, 3)", bytes_of(values))), mentions("<c8", "astype"));
  EXPECT_THAT(refusal(npy("|O", "(2, 3)", "")), mentions("|O"));
  EXPECT_THAT(refusal(npy("<f4", "(6,)", bytes_of(values))), mentions("(6,)", "matrix"));
  EXPECT_THAT(refusal(npy("<f4", "(1000000000000, 3)", "")), mentions("limits"));
  EXPECT_THAT(refusal(npy("<f4", "(1000000000, 300)", "")), mentions("cannot hold"));
}

TEST_F(NpyFile, EveryCutAndAnyExcessIsAnError) {
  for (const std::string& whole : {plain, npy("<f4", "(2, 3)", bytes_of(values), true)}) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      EXPECT_THROW(read(whole.substr(0, size)), InputError) << size;
    }
    EXPECT_THAT(refusal(whole + "x"), mentions("more values"));
  }
}

TEST_F(NpyFile, WithoutWordsTheRowsAreNumbered) {
  const WordVectors table = read_vectors(folder.write("bare", plain));
  EXPECT_EQ(table.words, word_list({"0", "1"}));
  EXPECT_TRUE(table.words.is_numerals());
  EXPECT_TRUE(table.vectors == read(plain).vectors);
  EXPECT_FALSE(read(plain, "0\n1\n").words.is_numerals());
}

}  // namespace
}  // namespace divgroup::test
