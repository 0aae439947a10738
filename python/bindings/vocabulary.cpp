#include "divgroup/vocabulary.hpp"

#include <nanobind/operators.h>

#include <algorithm>

#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/files.hpp"
#include "divgroup/records.hpp"

namespace divgroup::python {
namespace {

WordList words_from(const nb::typed<nb::iterator, nb::any>& words) {
  WordList list;
  nb::object keeper;
  for (nb::object word; (word = next_item(words)).is_valid();)
    list.push_back(bytes_of(word, keeper));
  return list;
}

nb::typed<nb::list, nb::str> to_list(const WordList& words) {
  nb::list list;
  for (std::size_t word = 0; word < words.size(); ++word) list.append(to_str(words[word]));
  return list;
}

/// The words laid end to end, and where each ends.
std::pair<nb::bytes, OutArray<std::size_t>> pack(const WordList& words) {
  std::string bytes;
  std::vector<std::size_t> ends;
  for (std::size_t word = 0; word < words.size(); ++word) {
    bytes += words[word];
    ends.push_back(bytes.size());
  }
  return {nb::bytes(bytes.data(), bytes.size()), to_array(std::move(ends))};
}

WordList unpack(const nb::bytes& bytes, const InArray<std::size_t>& ends) {
  return {std::string(bytes.c_str(), bytes.size()), copy_of(ends)};
}

/// Counts sequences that lie end to end. `done` is for progress.
void add_sequences(TokenIdCounter& counter, const InArray<std::uint32_t>& ids,
                   const InArray<std::size_t>& lengths, std::uint64_t done,
                   const Execution& execution) {
  const GilReleased released;
  std::span rest = span_of(ids);
  for (const std::size_t length : span_of(lengths)) {
    const std::span sequence = rest.first(std::min(length, rest.size()));
    counter.add(sequence);
    rest = rest.subspan(sequence.size());
  }
  if (execution.on_progress) execution.on_progress({"counting", done, 0});
}

/// Each pair as two numbers: its left word times 2^32 plus its right word, and its count.
OutArray<std::uint64_t> pack_neighbours(const Vocabulary& vocabulary) {
  std::vector<std::uint64_t> numbers;
  numbers.reserve(2 * vocabulary.neighbours().size());
  for (const auto& [left, right, count] : vocabulary.neighbours()) {
    numbers.insert(numbers.end(), {std::uint64_t{left} << 32 | right, count});
  }
  return to_array(std::move(numbers));
}

Vocabulary unpack_neighbours(const WordList& words, const InArray<std::uint64_t>& counts,
                             const InArray<std::uint64_t>& numbers) {
  const GilReleased released;
  std::vector<NeighbourPair> pairs(numbers.size() / 2);
  for (std::size_t at = 0; at < pairs.size(); ++at) {
    pairs[at] = {static_cast<std::uint32_t>(numbers(2 * at) >> 32),
                 static_cast<std::uint32_t>(numbers(2 * at)), numbers(2 * at + 1)};
  }
  return {words, copy_of(counts), pairs};
}

void bind_counting(nb::module_& module) {
  nb::class_<CorpusOptions> options(module, "CorpusOptions");
  options.def(nb::init<>()).def_rw("field", &CorpusOptions::field);
  def_choice(options, "corpus_format", &CorpusOptions::format);
  nb::class_<PruneOptions>(module, "PruneOptions")
      .def(nb::init<>())
      .def_rw("min_count", &PruneOptions::min_count)
      .def_rw("max_words", &PruneOptions::max_words);
  nb::class_<TokenIdCounter>(module, "TokenIdCounter")
      .def(nb::init<bool>())
      .def("add", &add_sequences)
      .def("vocabulary", &TokenIdCounter::vocabulary, ReleasesGil());
}

void bind_records(nb::module_& module) {
  nb::class_<RecordOptions>(module, "RecordOptions")
      .def(nb::init<>())
      .def_rw("field", &RecordOptions::field)
      .def_rw("source_field", &RecordOptions::source_field);
  nb::class_<Record>(module, "Record")
      .def_ro("text", &Record::text)
      .def_ro("source", &Record::source)
      .def_ro("line", &Record::line);
  nb::class_<RecordReader>(module, "RecordReader")
      .def(
          "__init__",
          [](RecordReader* self, const std::filesystem::path& path, const RecordOptions& options,
             const Execution& execution) {
            const GilReleased released;
            new (self) RecordReader(path, options, execution);
          },
          nb::keep_alive<1, 4>())
      .def("next", &RecordReader::next, ReleasesGil())
      .def_prop_ro("bytes_read", &RecordReader::bytes_read);
}

void bind_words(nb::module_& module) {
  nb::class_<WordList>(module, "Words")
      .def_static("of", &words_from)
      .def_static("numerals", &WordList::numerals, ReleasesGil())
      .def_static("unpack", &unpack)
      .def("pack", &pack)
      .def("to_list", &to_list)
      .def("find_all",
           [](const WordList& self, const WordList& words) {
             return to_array(without_gil([&] { return self.find_all(words); }));
           })
      .def_prop_ro("is_numerals", &WordList::is_numerals)
      .def_prop_ro("are_token_ids", &are_token_ids)
      .def("__len__", &WordList::size)
      .def(nb::self == nb::self);  // NOLINT(misc-redundant-expression)
}

}  // namespace

void bind_vocabulary(nb::module_& module) {
  bind_words(module);
  nb::class_<Vocabulary>(module, "Vocabulary")
      .def("__init__",
           [](Vocabulary* self, const WordList& words, const InArray<std::uint64_t>& counts) {
             new (self) Vocabulary(words, copy_of(counts));
           })
      .def_prop_ro("words", [](const Vocabulary& self) -> const WordList& { return self.words(); })
      .def_prop_ro("counts", [](const Vocabulary& self) { return view_of(self.counts()); })
      .def_prop_ro("total", &Vocabulary::total)
      .def_prop_ro("pairs", [](const Vocabulary& self) { return self.neighbours().size(); })
      .def("pack_neighbours", &pack_neighbours)
      .def_static("unpack_neighbours", &unpack_neighbours);

  bind_counting(module);
  bind_records(module);
  module.def("by_token_id", &by_token_id, ReleasesGil());
  module.def(
      "merge",
      [](const std::vector<Vocabulary>& parts, const Execution& execution) {
        return merge(parts, execution);
      },
      ReleasesGil());
  module.def("prune", &prune, ReleasesGil());
  module.def("look_like_ids",
             [](const InArray<std::uint64_t>& counts) { return look_like_ids(span_of(counts)); });

  nb::class_<CountsFileOptions> options(module, "CountsFileOptions");
  options.def(nb::init<>()).def_rw("columns", &CountsFileOptions::columns);
  def_choice(options, "format", &CountsFileOptions::format);
  module.def("read_counts", &read_counts, ReleasesGil());
  module.def(
      "add_counts_files",
      [](const Paths& paths, const CountsFileOptions& how, const Execution& execution) {
        return add_counts_files({}, paths, how, execution);
      },
      ReleasesGil());
  module.def(
      "write_counts",
      [](const Vocabulary& vocabulary, const std::filesystem::path& path,
         const Execution& execution) {
        write_whole(path, execution, [&](OutputFile& file) { write_counts(vocabulary, file); });
      },
      ReleasesGil());
}

}  // namespace divgroup::python
