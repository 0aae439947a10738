#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "io/stream/input_file.hpp"

// The text that JSON holds.
namespace divgroup {

/// Whether the text opens an object and its first key.
bool starts_as_json_object(std::string_view text);

/// Whether the text is one JSON value or, if it `may_be_cut`, the start of one.
bool parses_as_json(std::string_view text, bool may_be_cut);

/// The field of a record, whole or cut short, that is likeliest to be its text. Only a name that
/// needs no quoting in a shell is given.
std::optional<std::string> likeliest_field(std::string_view record);

/// Turns JSON lines into lines of text, one for each record.
class FieldExtractor {
 public:
  /// `source` is what errors call the lines.
  FieldExtractor(std::string source, std::string field);

  /// Takes the next whole lines. Throws InputError unless each is blank or a record with the field.
  void append(std::string_view lines, char line_end, std::string& text);

  /// An InputError about the next line.
  [[noreturn]] void fail(std::string_view draft) const;

 private:
  void append_record(std::string_view line, std::string& text);

  std::string source_;
  std::string field_;
  std::uint64_t lines_ = 0;
  bool any_record_ = false;
};

/// Reads a file of JSON lines as the text that a FieldExtractor gives.
class FieldReader {
 public:
  static constexpr std::size_t kRecordBytes = 1 << 28;

  FieldReader(InputFile& file, std::string field, char line_end);

  /// As InputFile::read().
  std::size_t read(char* buffer, std::size_t size);

 private:
  bool take_records();

  InputFile& file_;
  FieldExtractor extractor_;
  char line_end_;
  std::string text_;
  std::size_t used_ = 0;
};

}  // namespace divgroup
