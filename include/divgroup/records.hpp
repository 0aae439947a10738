#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"

// The texts of JSON lines with their white space intact, for a tokenizer.
namespace divgroup {

/// "a.b" is b inside a.
struct RecordOptions {
  std::string field = "text";
  std::string source_field = {};  ///< If set, every record must have a string or an integer there.
};

struct Record {
  std::string text;  ///< Valid UTF-8.
  std::string source;
  std::uint64_t line = 0;
};

/// Reads a plain or compressed file, or "-" for standard input. It throws FileError if that cannot
/// be read, and InputError for a line that is neither blank nor a record with the fields. One
/// thread at a time may use an object.
class DIVGROUP_API RecordReader {
 public:
  /// The execution may stop a wait for a pipe.
  explicit RecordReader(const std::filesystem::path& path, RecordOptions options = {},
                        const Execution& execution = {});
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  ~RecordReader();

  /// The records of the next megabyte or so. Empty at the end of the file.
  std::vector<Record> next();

  /// As stored, for progress.
  [[nodiscard]] std::uint64_t bytes_read() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace divgroup
