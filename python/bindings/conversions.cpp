#include "conversions.hpp"

namespace divgroup::python {
namespace {

nb::str decode(std::string_view bytes, const char* errors) {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is passed too
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), errors);
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

}  // namespace

std::string_view bytes_of(nb::handle text, nb::object& keeper) {
  if (nb::isinstance<nb::str>(text)) {
    keeper = nb::steal(PyUnicode_AsEncodedString(text.ptr(), "utf-8", "surrogateescape"));
    if (!keeper.is_valid()) throw nb::python_error();
    text = keeper;
  } else if (!nb::isinstance<nb::bytes>(text)) {
    nb::raise_type_error("a word or a line must be str or bytes, not %s",
                         nb::inst_name(text).c_str());
  }
  const auto bytes = nb::borrow<nb::bytes>(text);
  return {bytes.c_str(), bytes.size()};
}

nb::str to_str(std::string_view bytes) { return decode(bytes, "surrogateescape"); }

nb::str to_message(std::string_view bytes) { return decode(bytes, "backslashreplace"); }

LineSource line_source(nb::handle lines) {
  return [lines](std::string& piece) {
    constexpr std::size_t kPieceBytes = 1 << 20;
    const GilHeld held;
    piece.clear();
    for (nb::object line, keeper;
         piece.size() < kPieceBytes && (line = next_item(lines)).is_valid();) {
      piece += bytes_of(line, keeper);
      piece += '\n';
    }
    return !piece.empty();
  };
}

}  // namespace divgroup::python
