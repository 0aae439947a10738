#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "divgroup/records.hpp"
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

/// Takes the text, and perhaps the name of its source, out of each record of JSON lines.
class FieldExtractor {
 public:
  using OnRecord = std::function<void(Record&)>;

  static constexpr std::size_t kRecordBytes = 1 << 28;

  /// `name` is what errors call the lines.
  FieldExtractor(std::string name, std::string field, std::string source_field = {});

  /// Takes the next whole lines. Throws InputError unless each is blank or has the fields.
  void take(std::string_view lines, char line_end, const OnRecord& on_record);

  /// The same for about so many bytes of a file, or a longer line. Returns false at the end.
  bool take(InputFile& file, std::size_t bytes, char line_end, const OnRecord& on_record);

  /// Makes one line of `text` of each record.
  static OnRecord appending_to(std::string& text);

 private:
  Record record_of(std::string_view line);

  /// An InputError about the next line.
  [[noreturn]] void fail(std::string_view draft) const;

  std::string name_;
  std::string field_;
  std::string source_field_;
  std::uint64_t lines_ = 0;
  bool any_record_ = false;
};

/// Reads a file of JSON lines as lines of text, one for each record.
class FieldReader {
 public:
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
