#include "divgroup/grouping.hpp"

#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/encode.hpp"
#include "divgroup/files.hpp"
#include "divgroup/show.hpp"

namespace divgroup::python {
namespace {

std::vector<std::uint32_t> encode_text(const Encoder& encoder, nb::handle text,
                                       const EncodeOptions& options) {
  // Encoding a line is far quicker than winning the GIL back from a busy thread.
  constexpr std::size_t kShortText = 1 << 16;
  nb::object keeper;
  const std::string_view bytes = bytes_of(text, keeper);
  const auto encode = [&] { return encoder.encode(bytes, options.unknown); };
  return bytes.size() < kShortText ? encode() : without_gil(encode);
}

/// Returns the ids. If it `seeks_line`, it stops at an unknown word that holds white space, and
/// returns its place too.
std::pair<std::vector<std::uint32_t>, std::optional<std::size_t>> encode_words(
    const Encoder& encoder, const nb::typed<nb::list, nb::any>& words, const EncodeOptions& options,
    bool seeks_line) {
  constexpr std::string_view kSpaces = " \t\n\v\f\r";
  const std::size_t per_word = encoder.grouping().per_word();
  std::vector<std::uint32_t> ids;
  nb::object keeper;
  for (const nb::handle item : words) {
    const std::string_view word = bytes_of(item, keeper);
    encoder.append_groups(word, ids, UnknownWords::kReserve);
    if (ids.back() != encoder.grouping().groups()) continue;
    ids.resize(ids.size() - per_word);
    if (seeks_line && word.find_first_of(kSpaces) != word.npos &&
        word.find_first_not_of(kSpaces) != word.npos) {
      return {{}, ids.size() / per_word};
    }
    encoder.append_groups(word, ids, options.unknown);
  }
  return {std::move(ids), std::nullopt};
}

void bind_encoder(nb::module_& module) {
  nb::class_<EncodeOptions> options(module, "EncodeOptions");
  options.def(nb::init<>()).def_rw("prefix", &EncodeOptions::prefix);
  def_choice(options, "format", &EncodeOptions::format);
  def_choice(options, "unknown", &EncodeOptions::unknown);
  nb::class_<Encoder>(module, "Encoder")
      .def(nb::init<const Grouping&>(), ReleasesGil())
      .def("encode_text", &encode_text)
      .def("encode_words", &encode_words);
  module.def(
      "write_marian_vocabulary",
      [](const Grouping& grouping, std::string_view prefix, const std::filesystem::path& path,
         const Execution& execution) {
        write_whole(path, execution, [&](OutputFile& file) {
          write_marian_vocabulary(grouping, prefix, file, execution);
        });
      },
      ReleasesGil());
}

}  // namespace

void bind_grouping(nb::module_& module) {
  module.attr("NO_GROUP") = kNoGroup;
  nb::class_<Grouping>(module, "Grouping")
      .def("__init__",
           [](Grouping* self, const WordList& words, const InArray<std::uint32_t>& group_of,
              std::size_t per_word) { new (self) Grouping(words, copy_of(group_of), per_word); })
      .def_prop_ro("words", [](const Grouping& self) -> const WordList& { return self.words(); })
      .def_prop_ro("group_of", [](const Grouping& self) { return view_of(self.group_of()); })
      .def_prop_ro("per_word", &Grouping::per_word)
      .def_prop_ro("groups", &Grouping::groups);
  nb::class_<Members>(module, "Members")
      .def(nb::init<const Grouping&>(), ReleasesGil())
      .def("of",
           [](const Members& self, std::size_t group) {
             const std::span rows = self.of(group);
             return std::vector(rows.begin(), rows.end());
           })
      .def_prop_ro("sizes", [](const Members& self) { return view_of(self.sizes()); });
  nb::class_<GroupingFileOptions> options(module, "GroupingFileOptions");
  options.def(nb::init<>()).def_rw("columns", &GroupingFileOptions::columns);
  def_choice(options, "format", &GroupingFileOptions::format);
  module.def("read_grouping", &read_grouping, ReleasesGil());
  module.def(
      "write_grouping",
      [](const Grouping& grouping, const std::filesystem::path& path, bool keepdims,
         const Execution& execution) {
        write_whole(path, execution,
                    [&](OutputFile& file) { write_grouping(grouping, file, {keepdims}); });
      },
      ReleasesGil());
  bind_encoder(module);
}

}  // namespace divgroup::python
