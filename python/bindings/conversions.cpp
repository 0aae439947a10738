#include "conversions.hpp"
#include <cctype>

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
      const std::string_view bytes = bytes_of(line, keeper);
      piece += bytes;
      if (!bytes.ends_with('\n')) piece += '\n';
    }
    return !piece.empty();
  };
}

namespace {

/// The item of a dict, or of a list if the name is a number. `fresh` goes there if there is none.
nb::object item_of(const nb::object& level, std::string_view name, const nb::object& fresh) {
  if (nb::isinstance<nb::dict>(level)) return level.attr("setdefault")(to_str(name), fresh);
  const std::size_t index = std::stoul(std::string(name));
  if (index == nb::len(level)) level.attr("append")(fresh);
  return level[index];
}

}  // namespace

Figures to_dict(const Report& report) {
  nb::dict root;
  for (const auto& [key, value] : report.figures) {
    nb::object level = root;
    std::string_view rest = key;
    for (std::size_t dot = 0; (dot = rest.find('.')) != rest.npos; rest.remove_prefix(dot + 1)) {
      const bool is_list = std::isdigit(rest[dot + 1]) != 0;
      level = item_of(level, rest.substr(0, dot), is_list ? nb::object(nb::list()) : nb::dict());
    }
    nb::object item = nb::none();
    if (const auto* whole = std::get_if<std::uint64_t>(&value)) item = nb::int_(*whole);
    if (const auto* real = std::get_if<double>(&value)) item = nb::float_(*real);
    if (const auto* text = std::get_if<std::string>(&value)) item = to_str(*text);
    item_of(level, rest, item);
  }
  return root;
}

}  // namespace divgroup::python
