#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/vectors.hpp"
#include "io/stream/input_file.hpp"

namespace divgroup {

/// The rows of one vectors file, or of several shards in turn. They stay in their files for as long
/// as every file can be mapped. From the first that cannot, all are copied.
class GatheredRows {
 public:
  GatheredRows(std::size_t files, bool in_place, const Execution& execution);

  /// Whether there are several files, of which some may have no rows.
  [[nodiscard]] bool has_shards() const { return has_shards_; }
  [[nodiscard]] std::size_t size() const;

  /// Null if the file's rows must be copied.
  std::unique_ptr<MappedFile> map(const InputFile& file) const;

  /// Adds rows that lie in what map() gave.
  void add(const InputFile& file, std::unique_ptr<MappedFile> mapped, const MatrixView& rows);

  /// Throws if an earlier file has dimensions of these names in another order.
  void check_order_of_columns(const InputFile& file, const std::vector<std::string>& names);

  /// What the rows of a file that is not mapped are appended to.
  Vectors& copy_for(const InputFile& file, std::size_t dimensions);

  /// Throws if so many rows of the file cannot fit in that.
  void check_room_for(std::size_t rows) const;

  /// Makes room in that for so many rows of the file.
  void reserve(std::size_t rows);

  /// There must be a row.
  Vectors finish();

 private:
  struct Maps;

  void check_width(const InputFile& file, std::size_t dimensions);
  [[nodiscard]] Vectors mapped_vectors() const;

  bool has_shards_;
  bool in_place_;
  const Execution& execution_;
  std::string first_name_;
  std::size_t dimensions_ = 0;
  std::vector<std::string> columns_;  // of the first file that names them
  std::string columns_file_;

  std::shared_ptr<Maps> maps_;  // null once rows are copied
  std::vector<MatrixShard> shards_;
  std::size_t mapped_rows_ = 0;

  Vectors copy_;
  std::size_t earlier_rows_ = 0;  // of the files before the one being copied
  std::size_t reserved_ = 0;
};

}  // namespace divgroup
