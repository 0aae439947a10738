#include "io/stream/input_file.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <thread>

#include "io/stream/line_reader.hpp"
#include "support/random.hpp"
#include "support/text.hpp"
#include "tests/io/reading.hpp"

namespace divgroup::test {
namespace {

using namespace std::string_literals;

std::string read_text(InputFile&& file) {
  begin_text(file);
  std::string text;
  std::string piece(1000, '\0');
  while (const std::size_t got = file.read(piece.data(), piece.size())) text.append(piece, 0, got);
  return text;
}

std::string refusal(std::string_view bytes, const std::string& name = "input") {
  return error_of([&] { read_text(InputFile(name, bytes)); });
}

std::string random_text(std::size_t words) {
  Random random(1);
  std::string text;
  while (words-- > 0) text += fmt::format("w{} ", random.below(1'000'000));
  return text;
}

class Compressed : public testing::TestWithParam<Compression> {
 protected:
  static std::string pack(std::string_view text) { return compress(text, GetParam()); }

  const std::string first = random_text(20);
  const std::string members = pack(first) + pack("and more\n");
};

INSTANTIATE_TEST_SUITE_P(InputFile, Compressed, testing::ValuesIn(kCompressions));

TEST_P(Compressed, IsReadFromAFileAndFromAPipe) {
  TemporaryFolder folder;
  const std::string text = random_text(40'000);
  const std::string packed = pack(text);
  EXPECT_EQ(read_text(InputFile(folder.write("file", packed))), text);

  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const std::jthread writer([&] { folder.write("pipe", packed); });
  EXPECT_EQ(read_text(InputFile(folder / "pipe")), text);
}

TEST_P(Compressed, MembersFollowEachOther) {
  EXPECT_EQ(read_text(InputFile("input", members)), first + "and more\n");
  EXPECT_EQ(read_text(InputFile("input", pack("") + pack("a"))), "a");
  EXPECT_EQ(read_text(InputFile("input", pack(""))), "");
}

TEST_P(Compressed, EveryCutWithinAMemberIsAnError) {
  for (std::size_t size = 0; size < members.size(); ++size) {
    if (size == pack(first).size()) continue;  // a whole file
    // Fewer than three bytes may be text, which only the name rules out.
    EXPECT_THAT(refusal(members.substr(0, size), size < 3 ? "input.gz" : "input"),
                mentions("truncated or damaged"))
        << size;
  }
}

TEST_P(Compressed, DamageNeverChangesTheText) {
  // The zstd program adds the optional checksum, which libarchive's writer leaves out.
  const std::string packed =
      GetParam() != Compression::kZstd
          ? pack("some words\n")
          : "\x28\xb5\x2f\xfd\x04\x58\x59\x00\x00\x73\x6f\x6d\x65\x20\x77\x6f\x72\x64\x73\x0a\x8a\x0b\x65\x3e"s;
  ASSERT_EQ(read_text(InputFile("input", packed)), "some words\n");
  for (std::size_t at = 0; at < packed.size(); ++at) {
    std::string damaged = packed;
    damaged[at] ^= 0x40;
    std::string text = "some words\n";
    error_of([&] { text = read_text(InputFile("input.gz", damaged)); });
    EXPECT_EQ(text, "some words\n") << at;
  }
}

TEST_P(Compressed, TextAfterTheEndIsAnError) {
  EXPECT_THAT(refusal(members + "x"), mentions("damaged"));
  EXPECT_THAT(refusal(members + first), mentions("damaged"));
}

TEST_P(Compressed, ZerosMayPadTheEnd) {
  for (const std::size_t zeros : {4, 200'000}) {
    EXPECT_EQ(read_text(InputFile("input", members + std::string(zeros, '\0'))),
              first + "and more\n");
    EXPECT_THAT(refusal(members + std::string(zeros, '\0') + "x"), mentions("damaged"));
  }
}

TEST(InputFile, ZstdMayHaveALongWindowOrStartWithASkippableFrame) {
  const std::string long_window =
      "\x28\xb5\x2f\xfd\x00\xa8\x19\x00\x00one"s;  // 2 GiB, one raw block
  EXPECT_EQ(read_text(InputFile("input", long_window)), "one");
  for (char first = 0x50; first <= 0x5f; ++first) {
    EXPECT_EQ(read_text(InputFile(
                  "input", first + "*M\x18\x02\0\0\0xy"s + compress("a", Compression::kZstd))),
              "a");
  }
}

TEST(BeginText, RefusesBinaryDataOfAnyFormatButNotOddText) {
  Random random(3);
  for (const std::size_t width : {1, 2, 4, 8}) {
    for (const std::uint64_t most : {100, 256, 32'000, 250'000}) {
      std::string ids;
      for (int id = 0; id < 300; ++id) {
        const std::uint64_t value =
            width == 1 ? random.below(256) : random.below(1 + random.below(most));
        ids.append(reinterpret_cast<const char*>(&value), width);
      }
      EXPECT_THAT(refusal(ids), mentions("input: it is ")) << width << " " << most;
    }
  }
  std::string byte_counts;
  for (int byte = 0; byte < 256; ++byte) {
    if (!is_blank(static_cast<char>(byte)))
      byte_counts += fmt::format("{0}{0}{0}\t1\n", static_cast<char>(byte));
  }
  for (const std::string& text :
       {"caf\xe9 na\xefve \xc4\xe3\xba\xc3\n"s, "\x1b[1mbold\x1b[0m \x1b[2mdim\x1b[0m\n"s,
        "a\x01one\x01two\x01three\n"s, byte_counts}) {
    EXPECT_EQ(read_text(InputFile("input", text)), text);
  }
}

TEST(InputFile, TextThatOnlyResemblesACompressedFileIsRead) {
  for (const std::string text : {"B", "(", "BZh is a word", "P*M"}) {
    EXPECT_EQ(read_text(InputFile("input", text)), text);
  }
  EXPECT_EQ(read_text(InputFile("unpacked.gz", "plain words\n")), "plain words\n");
}

TEST(InputFile, PeekedBytesAreReadAgain) {
  const std::string text = random_text(5000);
  InputFile file("input", text);
  EXPECT_EQ(file.peek(10'000), text.substr(0, 10'000));
  file.skip(9000);
  EXPECT_EQ(file.peek(5000), text.substr(9000, 5000));
  EXPECT_EQ(read_text(std::move(file)), text.substr(9000));
}

TEST(InputFile, NamesAFileThatCannotBeRead) {
  const TemporaryFolder folder;
  EXPECT_THAT(error_of<FileError>([&] { InputFile file(folder / "absent"); }),
              mentions("absent", "No such file"));
  EXPECT_THAT(error_of<FileError>([&] { InputFile file(folder.path()); }), mentions("directory"));
}

/// ASCII text in units of `width` bytes.
std::string widen(std::string_view text, std::size_t width, bool big_endian) {
  std::string wide(text.size() * width, '\0');
  for (std::size_t at = 0; at < text.size(); ++at) {
    wide[at * width + (big_endian ? width - 1 : 0)] = text[at];
  }
  return wide;
}

TEST(BeginText, NamesWideTextAndItsConversion) {
  EXPECT_THAT(refusal("\xff\xfe" + widen("a\t1\n", 2, false)), mentions("iconv -f UTF-16 "));
  EXPECT_THAT(refusal("\xfe\xff" + widen("a\t1\n", 2, true)), mentions("iconv -f UTF-16 "));
  EXPECT_THAT(refusal("\xff\xfe\0\0"s + widen("a", 4, false)), mentions("iconv -f UTF-32 "));
  EXPECT_THAT(refusal(widen("a\t1\n", 2, false)), mentions("iconv -f UTF-16LE"));
  EXPECT_THAT(refusal(widen("a\t1\n", 2, true)), mentions("iconv -f UTF-16BE"));
  EXPECT_THAT(refusal(widen("a\t1\n", 4, false)), mentions("iconv -f UTF-32LE"));
  EXPECT_THAT(refusal(widen("a\t1\n", 4, true)), mentions("iconv -f UTF-32BE"));
  EXPECT_THAT(refusal("\x34\x04\x30\x04\x20\0\x31\0\n\0"s), mentions("UTF-16LE"));  // Cyrillic
  EXPECT_EQ(read_text(InputFile("input", "a stray \0 byte"s)), "a stray \0 byte"s);
}

TEST(BeginText, NamesOtherKindsOfFile) {
  std::string tar(512, '\0');
  tar.replace(257, 5, "ustar");
  EXPECT_THAT(refusal(compress(tar, Compression::kGzip)), mentions("tar -xf"));
  EXPECT_THAT(refusal("PK\x03\x04"), mentions(".npz", "unzip"));
  EXPECT_THAT(refusal("\x80\x04\x95"), mentions("pickle"));
  EXPECT_THAT(refusal("%PDF-1.7"), mentions("pdftotext"));
  EXPECT_THAT(refusal("\x93NUMPY"), mentions("--vectors"));
  EXPECT_THAT(refusal(compress(compress("a", Compression::kXz), Compression::kGzip)),
              mentions("twice"));
}

TEST(LineReader, RefusesAnEndlessLineAfterReadingAboutTheLimit) {
  const std::string token(4 * kLineBytes, 'a');
  InputFile file("input", token);
  EXPECT_THAT(error_of([&] { LineReader(file, "", {}).next_block(); }),
              mentions("line 1", "limit"));
  EXPECT_LE(file.stored_bytes_read(), kLineBytes + 1);
}

}  // namespace
}  // namespace divgroup::test
