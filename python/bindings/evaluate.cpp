#include "divgroup/evaluate.hpp"

#include "bindings.hpp"
#include "conversions.hpp"
#include "divgroup/entropy.hpp"

namespace divgroup::python {
namespace {

/// Returns (entropy_bits, bound_bits, loads, sizes).
nb::tuple run_balance(const CountedGrouping& joined, const Grouping& grouping) {
  const std::span counts = std::span(joined.counts).first(grouping.size());
  Balance balance =
      without_gil([&] { return evaluate_balance(counts, grouping.group_of(), grouping.groups()); });
  return nb::make_tuple(balance.entropy_bits, balance.bound_bits,
                        to_array(std::move(balance.loads)), to_array(std::move(balance.sizes)));
}

/// Returns the vocabulary, and (as words, as groups) for each kind of sequence.
nb::tuple run_corpus(const Grouping& grouping, const std::vector<std::filesystem::path>& corpora,
                     const Execution& execution) {
  CorpusEvaluation corpus =
      without_gil([&] { return evaluate_corpus(grouping, corpora, execution); });
  nb::dict distinct;
  const auto add = [&](const char* kind, const Distinct& counted) {
    distinct[kind] = nb::make_tuple(counted.as_words, counted.as_groups);
  };
  add("bigrams", corpus.bigrams);
  add("trigrams", corpus.trigrams);
  add("sentences", corpus.sentences);
  return nb::make_tuple(std::move(corpus.vocabulary), distinct);
}

/// Returns (best move or exchange, best add or swap).
nb::tuple run_scan(const CountedGrouping& joined, std::size_t groups, const Execution& execution) {
  ScanResult best =
      without_gil([&] { return scan(joined.counts, joined.group_of, groups, execution); });
  return nb::make_tuple<nb::rv_policy::copy>(best.best_move_or_exchange, best.best_add_or_swap);
}

}  // namespace

void bind_evaluate(nb::module_& module) {
  nb::enum_<OperationKind>(module, "OperationKind")
      .value("add", OperationKind::kAdd)
      .value("swap", OperationKind::kSwap)
      .value("move", OperationKind::kMove)
      .value("exchange", OperationKind::kExchange);
  nb::class_<Operation>(module, "Operation")
      .def_ro("kind", &Operation::kind)
      .def_ro("word", &Operation::word)
      .def_ro("group", &Operation::group)
      .def_ro("other_word", &Operation::other_word)
      .def_ro("gain_bits", &Operation::gain_bits);
  nb::class_<CountedGrouping>(module, "CountedGrouping")
      .def_ro("words", &CountedGrouping::words)
      .def_ro("unknown_tokens", &CountedGrouping::unknown_tokens);
  module.def("join_counts", &join_counts, ReleasesGil());
  module.def("evaluate_balance", &run_balance);
  module.def("evaluate_corpus", &run_corpus);
  module.def("scan", &run_scan);
}

}  // namespace divgroup::python
