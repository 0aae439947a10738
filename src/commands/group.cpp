#include <fmt/format.h>

#include <algorithm>

#include "commands/inputs.hpp"
#include "data/check_limits.hpp"
#include "data/token_ids.hpp"
#include "grouping/gpu_vectors.hpp"
#include "grouping/methods.hpp"

namespace divgroup::commands {
namespace {

/// The loaded counts, to go after the words of a frozen start, if there is one.
Tabulated copy_of_loaded(const WordList* first, const Loaded& loaded,
                         std::span<const std::uint64_t> counts) {
  if (first != nullptr && loaded.words == nullptr && !are_token_ids(*first)) {
    throw InputError(option::kInitial.name() +
                     " has words, but these counts are by token id; count the words");
  }
  Tabulated counted = {{loaded.words != nullptr ? *loaded.words : WordList::numerals(counts.size()),
                        {counts.begin(), counts.end()}},
                       {}};
  if (loaded.table != nullptr) counted.table = *loaded.table;
  return counted;
}

void check_ids_fit(const WordList& words, std::size_t size) {
  const std::vector<std::uint32_t> ids = token_ids_spelt_by(words);
  if (ids.empty() || std::ranges::max(ids) < size) return;
  throw InputError(fmt::format(
      "{} is {}, which has no row for the token id {}; give the model's vocabulary size",
      option::kVocabSize.name(), size, std::ranges::max(ids)));
}

std::vector<std::uint32_t> pinned_rows(const std::vector<Token>& pins, const WordList* words) {
  const bool by_id = !pins.empty() && words != nullptr && are_token_ids(*words);
  std::vector<std::uint32_t> rows;
  for (const Token& pin : pins) {
    const auto* id = by_id ? std::get_if<std::uint32_t>(&pin) : nullptr;
    rows.push_back(row_of(id != nullptr ? Token(std::to_string(*id)) : pin, words, option::kPin));
  }
  return rows;
}

}  // namespace

Grouped group(const Inputs& inputs, const GroupRequest& request, const Execution& execution) {
  const Loaded& loaded = inputs.loaded;
  GroupOptions options = request.options;
  const bool from_files = !loaded.counts && has_count_files(inputs);
  const bool has_vectors =
      loaded.vectors != nullptr || loaded.on_gpu != nullptr || !inputs.vectors.empty();
  const bool has_start = loaded.grouping != nullptr || !inputs.grouping.empty();
  if (!loaded.counts && !from_files && !has_vectors) {
    throw OptionError("group needs a corpus (- for standard input), --counts or --vectors");
  }
  check_group_options(options, has_vectors, has_start);
  check_word_count(request.vocab_size.value_or(0));
  if (loaded.table != nullptr && loaded.table->kind() == CountTable::Kind::kSources) {
    check_sources(loaded.table->totals());
  }

  Grouping read;
  const Grouping& start = has_start ? grouping_in(inputs, read, execution) : read;
  const TabulateOptions how = {.neighbours = needs_neighbours(options.method),
                               .balance_each = options.balance_each,
                               .prune = inputs.prune,
                               .by_token_id = request.by_token_id || request.vocab_size.has_value(),
                               .first = options.freeze ? &start.words() : nullptr};
  std::optional<Tabulated> counted;  // empty where the loaded counts serve as they are
  if (from_files) counted = tabulate_files(inputs, how, execution);
  InputVectors vectors(inputs, execution);
  if (loaded.on_gpu != nullptr) {
    vectors.own.vectors = vectors_on_gpu(*loaded.on_gpu, options.method, execution);
    vectors.rows = &vectors.own.vectors;
  }
  bool has_words = from_files || (loaded.counts ? loaded.words : vectors.words) != nullptr;
  const bool is_bare = has_vectors && vectors.words == nullptr;
  const bool rows_move = options.freeze || request.vocab_size;
  if (is_bare && !from_files && (rows_move || !loaded.counts)) {
    vectors.name_after(has_words ? *loaded.words : WordList::numerals(vectors.rows->size()));
  }
  if (!loaded.counts && !from_files) {
    counted = tabulate({Vocabulary::once_each(distinct_names(*vectors.words))}, how, execution);
  } else if (loaded.counts && rows_move) {
    counted = copy_of_loaded(how.first, loaded, *loaded.counts);
  }
  if (counted && request.vocab_size) {
    if (options.freeze) check_ids_fit(start.words(), *request.vocab_size);
    check_ids_fit(counted->vocabulary.words(), *request.vocab_size);
    counted = put_first(WordList::numerals(*request.vocab_size), *counted, execution);
  }
  if (counted && options.freeze && (loaded.counts || request.vocab_size)) {
    counted = put_first(start.words(), *counted, execution);
  }
  if (options.freeze && !has_words) has_words = start.words() != WordList::numerals(start.size());

  GroupInput input = {loaded.counts.value_or(Values<std::uint64_t>()), nullptr, loaded.words,
                      loaded.table};
  if (counted) {
    input = {counted->vocabulary.counts(), nullptr, &counted->vocabulary.words(),
             counted->table ? &*counted->table : nullptr};
  }
  const bool joins =
      has_vectors && (has_words || !is_bare || vectors.rows->size() != input.counts.size());
  const bool needs_ids = input.words == nullptr && (joins || has_start);
  const WordList ids = WordList::numerals(needs_ids ? input.counts.size() : 0);
  const WordList& words = input.words != nullptr ? *input.words : ids;
  if (!has_words) input.words = nullptr;
  if (joins) vectors.join(words, execution);
  input.vectors = vectors.rows;
  options.pinned = pinned_rows(request.pins, input.words);
  if (has_start) start_from(start, words, options, execution);

  GroupResult result = divgroup::group(input, options, execution);
  Report report = group_report(input, options, result, execution.terms);
  return {counted && has_words ? std::move(counted->vocabulary).words() : WordList(),
          std::move(result), std::move(report)};
}

}  // namespace divgroup::commands
