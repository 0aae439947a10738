#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "io/stream/input_file.hpp"
#include "io/stream/stored_number.hpp"

// NumPy's .npy format: a signature, a version, the header's length, the header, which is a Python
// dictionary such as {'descr': '<f4', 'fortran_order': False, 'shape': (3, 2), }, and the values.
namespace divgroup {

struct NpyHeader {
  StoredNumber type;
  bool fortran_order = false;
  std::vector<std::uint64_t> shape;  ///< Empty if a size is negative.
  std::string type_text;             ///< For messages.
  std::string shape_text;
};

/// Leaves the file at its first value.
NpyHeader read_npy_header(InputFile& file);

/// All that comes before the values of a little-endian array in C order.
std::string npy_header_bytes(std::string_view type, const std::vector<std::uint64_t>& shape);

[[noreturn]] void fail_as_cut_short(const InputFile& file);

/// Refuses a file that goes on after its last value.
void check_npy_ends(InputFile& file);

}  // namespace divgroup
