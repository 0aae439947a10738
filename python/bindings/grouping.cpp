#include "divgroup/grouping.hpp"

#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/encode.hpp"
#include "divgroup/files.hpp"
#include "divgroup/group.hpp"

namespace divgroup::python {
namespace {

using namespace nb::literals;

/// Returns (group_of, groups, entropy_bits, bound_bits).
nb::tuple run_group(const InArray<std::uint64_t>& counts, const Vectors* vectors,
                    const WordList* words, GroupOptions options,
                    const InArray<std::uint32_t>& pinned, const InArray<std::uint32_t>& initial,
                    const Execution& execution) {
  options.pinned = span_of(pinned);
  options.initial = span_of(initial);
  GroupResult result =
      without_gil([&] { return group({span_of(counts), vectors, words}, options, execution); });
  return nb::make_tuple(to_array(std::move(result.group_of)), result.groups, result.entropy_bits,
                        result.bound_bits);
}

void bind_methods(nb::module_& module) {
  nb::enum_<Method>(module, "Method")
      .value("entropy", Method::kEntropy)
      .value("distance", Method::kDistance)
      .value("diverse", Method::kDiverse)
      .value("random", Method::kRandom)
      .value("poisson", Method::kPoisson)
      .value("gaussian", Method::kGaussian);
  nb::class_<GroupOptions>(module, "GroupOptions")
      .def(nb::init<>())
      .def_rw("method", &GroupOptions::method)
      .def_rw("groups", &GroupOptions::groups)
      .def_rw("seed", &GroupOptions::seed)
      .def_rw("metric", &GroupOptions::metric)
      .def_rw("tolerance", &GroupOptions::tolerance)
      .def_rw("effort", &GroupOptions::effort)
      .def_rw("entropy_slack", &GroupOptions::entropy_slack);
  module.def("group", &run_group, "counts"_a, "vectors"_a.none(), "words"_a.none(), "options"_a,
             "pinned"_a, "initial"_a, "execution"_a);
}

std::vector<std::uint32_t> encode_text(const Encoder& encoder, nb::handle text,
                                       UnknownWords unknown) {
  // Encoding a line is far quicker than winning the GIL back from a busy thread.
  constexpr std::size_t kShortText = 1 << 16;
  nb::object keeper;
  const std::string_view bytes = bytes_of(text, keeper);
  const auto encode = [&] { return encoder.encode(bytes, unknown); };
  return bytes.size() < kShortText ? encode() : without_gil(encode);
}

std::vector<std::uint32_t> encode_words(const Encoder& encoder, const nb::iterable& words,
                                        UnknownWords unknown) {
  std::vector<std::uint32_t> ids;
  nb::object keeper;
  for (const nb::handle word : words)
    ids.push_back(encoder.group_of(bytes_of(word, keeper), unknown));
  return ids;
}

void encode_file(const Encoder& encoder, const std::filesystem::path& corpus,
                 const std::filesystem::path& output, EncodeFormat format, UnknownWords unknown,
                 const std::string& prefix, const Execution& execution) {
  write_whole(output, [&](OutputFile& file) {
    encode_corpus(encoder, corpus, file, {format, unknown, prefix}, execution);
  });
}

void bind_encoder(nb::module_& module) {
  nb::enum_<UnknownWords>(module, "UnknownWords")
      .value("reserve", UnknownWords::kReserve)
      .value("hash", UnknownWords::kHash)
      .value("error", UnknownWords::kError);
  nb::enum_<EncodeFormat>(module, "EncodeFormat")
      .value("groups", EncodeFormat::kGroups)
      .value("concat", EncodeFormat::kConcat)
      .value("marian", EncodeFormat::kMarian)
      .value("opennmt", EncodeFormat::kOpenNmt);
  nb::class_<Encoder>(module, "Encoder")
      .def(nb::init<const Grouping&>(), ReleasesGil())
      .def("encode_text", &encode_text)
      .def("encode_words", &encode_words)
      .def("encode_file", &encode_file, ReleasesGil());
}

}  // namespace

void bind_grouping(nb::module_& module) {
  nb::class_<Grouping>(module, "Grouping")
      .def("__init__",
           [](Grouping* self, const WordList& words, const InArray<std::uint32_t>& group_of) {
             new (self) Grouping(words, copy_of(group_of));
           })
      .def_prop_ro("words", &Grouping::words)
      .def_prop_ro("group_of", [](const Grouping& self) { return view_of(self.group_of()); })
      .def_prop_ro("groups", &Grouping::groups)
      .def("groups_for", [](const Grouping& self, const WordList& words) {
        return to_array(without_gil([&] { return self.groups_for(words); }));
      });
  module.def(
      "read_grouping",
      [](const std::filesystem::path& path, TableFormat format, const Execution& execution) {
        return read_grouping(path, {format}, execution);
      },
      ReleasesGil());
  module.def(
      "write_grouping",
      [](const Grouping& grouping, const std::filesystem::path& path) {
        write_whole(path, [&](OutputFile& file) { write_grouping(grouping, file); });
      },
      ReleasesGil());
  bind_methods(module);
  bind_encoder(module);
}

}  // namespace divgroup::python
