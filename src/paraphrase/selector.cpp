#include <fmt/format.h>

#include <set>
#include <unordered_map>
#include <utility>

#include "data/word_index.hpp"
#include "divgroup/error.hpp"
#include "divgroup/select.hpp"
#include "paraphrase/dips.hpp"
#include "paraphrase/dpp.hpp"
#include "paraphrase/similarity.hpp"
#include "paraphrase/ssr.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup::selection {
namespace {

void check_candidate_count(std::size_t candidates, SelectMethod method) {
  const auto [name, limit] =
      method == SelectMethod::kDips  ? std::pair("dips", limits::kDipsCandidates)
      : method == SelectMethod::kDpp ? std::pair("dpp", limits::kDppCandidates)
                                     : std::pair("ssr", limits::kSsrCandidates);
  if (candidates > limit) {
    throw InputError(fmt::format("{} candidates pass the limit of {} for {}; keep the best of them",
                                 candidates, limit, name));
  }
}

void check_needs_no_vectors(const SelectOptions& options) {
  const SelectOptions defaults;
  if (options.similarity == defaults.similarity && options.sigma == defaults.sigma) return;
  throw OptionError(
      fmt::format("{} compares words' vectors; give some, or leave it out",
                  (options.sigma == defaults.sigma ? option::kSimilarity : option::kSigma).name()));
}

/// Refuses what the method or the similarity would ignore.
void check_all_are_used(const SelectOptions& options) {
  const auto check = [&](bool given, const Option& option, SelectMethod taker, const char* name) {
    if (!given || options.method == taker) return;
    throw OptionError(fmt::format("{} goes with {}", option.name(),
                                  option::kMethod.choosing("SelectMethod", name)));
  };
  check(options.sample, option::kSample, SelectMethod::kDpp, "dpp");
  const SelectOptions defaults;
  for (const auto& [option, field] :
       {std::pair(option::kLambda, &DipsOptions::lambda), std::pair(option::kL1, &DipsOptions::l1),
        std::pair(option::kL2, &DipsOptions::l2), std::pair(option::kD1, &DipsOptions::d1),
        std::pair(option::kD2, &DipsOptions::d2), std::pair(option::kAlpha, &DipsOptions::alpha),
        std::pair(option::kBeta, &DipsOptions::beta)}) {
    check(options.dips.*field != defaults.dips.*field, option, SelectMethod::kDips, "dips");
  }
  check(options.dips.facility_location, option::kFacilityLocation, SelectMethod::kDips, "dips");
  if (options.similarity == TokenSimilarity::kCosine && options.sigma != defaults.sigma) {
    throw OptionError(fmt::format("{} is a Gaussian's width, and the cosine has none; leave it out",
                                  option::kSigma.name()));
  }
}

/// Numbers a call's tokens, drops its repeated candidates, and keeps it within the limits. `Token`
/// is an id, or a view of one of the caller's words.
template <class Token>
class ProblemBuilder {
 public:
  template <class Tokens>
  explicit ProblemBuilder(const Tokens& source) {
    problem_.source = number(source, [] { return "the source"; });
  }

  template <class Tokens>
  void add(const Tokens& candidate, std::uint32_t index) {
    Sequence sequence = number(candidate, [=] { return fmt::format("candidates[{}]", index); });
    if (!seen_.insert(sequence).second) return;
    problem_.candidates.push_back(std::move(sequence));
    indices_.push_back(index);
  }

  /// The caller's index of each candidate that stays.
  [[nodiscard]] const std::vector<std::uint32_t>& indices() const { return indices_; }

  template <class RowOf>
  const Problem& finish(const RowOf& row_of) {
    for (const Token& token : tokens_) problem_.rows.push_back(row_of(token));
    return problem_;
  }

 private:
  template <class Tokens, class Name>
  Sequence number(const Tokens& tokens, const Name& name) {
    if (tokens.empty()) throw InputError(fmt::format("{} has no tokens; drop it", name()));
    if (tokens.size() > limits::kSequenceTokens) {
      throw InputError(fmt::format("{} passes the limit of {} tokens; split it into sentences",
                                   name(), limits::kSequenceTokens));
    }
    Sequence sequence;
    for (const Token token : tokens) {
      const auto [at, added] = numbers_.try_emplace(token, tokens_.size());
      if (added) tokens_.push_back(token);
      sequence.push_back(at->second);
    }
    total_ += tokens.size();
    if (total_ > limits::kSelectionTokens || tokens_.size() > limits::kSelectionVocabulary) {
      throw InputError(fmt::format(
          "the texts pass the limit of {} tokens, or of {} different ones; give fewer candidates",
          limits::kSelectionTokens, limits::kSelectionVocabulary));
    }
    return sequence;
  }

  Problem problem_;
  std::vector<std::uint32_t> indices_;
  std::unordered_map<Token, std::uint32_t> numbers_;
  std::vector<Token> tokens_;
  std::set<Sequence> seen_;
  std::size_t total_ = 0;
};

/// With the bare seed, every line of a file would draw the same numbers.
std::uint64_t seed_for(const Problem& problem, std::uint64_t seed) {
  for (const Sequence& candidate : problem.candidates) {
    seed = XXH3_64bits_withSeed(candidate.data(), candidate.size() * sizeof(candidate[0]), seed);
  }
  return seed;
}

Selection solve(const Problem& problem, const Vectors& vectors, const SelectOptions& options,
                const Execution& execution) {
  const std::size_t k = std::min(options.k, problem.candidates.size());
  if (k == 0) return {};
  const Similarity similarity(problem, vectors, options);
  if (options.method == SelectMethod::kDips) {
    return select_by_dips(problem, similarity.to_source(execution), k, options.dips, execution);
  }
  Table table = similarity.between_candidates(execution);
  if (options.method == SelectMethod::kDpp) {
    Random random(seed_for(problem, options.seed));
    return select_by_dpp(dpp_kernel(table, similarity.to_source(execution)), k,
                         options.sample ? &random : nullptr, execution);
  }
  for (std::size_t i = 0; i < table.rows(); ++i) {
    for (double& value : table[i]) value = 1 - value;
  }
  return select_by_ssr(table, k, execution);
}

/// Stops one word past the limit.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty() && words.size() <= limits::kSequenceTokens;) {
    words.push_back(take_first_field(text));
  }
  return words;
}
std::span<const std::string> tokens_of(std::span<const std::string> words) { return words; }
std::span<const std::uint32_t> tokens_of(std::span<const std::uint32_t> ids) { return ids; }

}  // namespace
}  // namespace divgroup::selection

namespace divgroup {

struct Selector::State {
  explicit State(WordVectors of)
      : table(std::move(of)), index(table.words), named_by_id(are_token_ids(table.words)) {}

  [[nodiscard]] std::uint32_t row_of(std::string_view word) const {
    if (table.words.empty()) throw InputError("the vectors have no words; name their rows");
    return index.find(table.words, word);
  }
  [[nodiscard]] std::uint32_t row_of(std::uint32_t id) const {
    if (named_by_id) return index.find(table.words, std::to_string(id));
    if (id < table.vectors.size()) return id;
    throw InputError(fmt::format("token id {} is past the {} vectors; give a row for each id", id,
                                 table.vectors.size()));
  }

  template <class Token, class Source, class Candidates>
  [[nodiscard]] Selection select(Source source, Candidates candidates, const SelectOptions& options,
                                 const Execution& execution) const {
    check_select_options(options);
    if (table.vectors.dimensions() == 0) selection::check_needs_no_vectors(options);
    selection::check_candidate_count(candidates.size(), options.method);
    selection::ProblemBuilder<Token> builder(selection::tokens_of(source));
    for (std::uint32_t i = 0; i < candidates.size(); ++i) {
      builder.add(selection::tokens_of(candidates[i]), i);
    }
    const selection::Problem& problem = builder.finish([&](Token token) {
      const std::uint32_t row = table.vectors.size() == 0 ? kNoWord : row_of(token);
      return row == kNoWord || table.vectors.is_missing(row) ? kNoWord : row;
    });

    Selection result = selection::solve(problem, table.vectors, options, execution);
    for (std::uint32_t& pick : result.selected) pick = builder.indices()[pick];
    if (options.k >= problem.candidates.size()) result.selected = builder.indices();
    result.tokens_without_vectors = std::ranges::count(problem.rows, kNoWord);
    return result;
  }

  WordVectors table;
  WordIndex index;
  bool named_by_id;
};

Selector::Selector() : Selector(WordVectors{}) {}

Selector::Selector(Vectors vectors) : Selector(WordVectors{{}, std::move(vectors)}) {}

Selector::Selector(WordVectors table) {
  if (table.words.is_numerals()) {
    throw InputError("selection finds vectors by word; name the matrix's rows with " +
                     option::kWords.name() + in_terms("", " FILE", ""));
  }
  if (!table.words.empty() && table.words.size() != table.vectors.size()) {
    throw InputError(
        fmt::format("Selector: {} words but {} vectors", table.words.size(), table.vectors.size()));
  }
  state_ = std::make_shared<const State>(std::move(table));
}

const WordVectors& Selector::table() const& { return state_->table; }

Selection Selector::select(std::string_view source, std::span<const std::string> candidates,
                           const SelectOptions& options, const Execution& execution) const {
  return state_->select<std::string_view>(source, candidates, options, execution);
}

Selection Selector::select(std::span<const std::string> source,
                           std::span<const std::vector<std::string>> candidates,
                           const SelectOptions& options, const Execution& execution) const {
  return state_->select<std::string_view>(source, candidates, options, execution);
}

Selection Selector::select(std::span<const std::uint32_t> source,
                           std::span<const std::vector<std::uint32_t>> candidates,
                           const SelectOptions& options, const Execution& execution) const {
  return state_->select<std::uint32_t>(source, candidates, options, execution);
}

void check_select_options(const SelectOptions& options) {
  const auto require = [](bool holds, const Option& option, double value, std::string_view range) {
    if (!holds)
      throw OptionError(fmt::format("{} must be {}, not {}", option.name(), range, value));
  };
  const DipsOptions& dips = options.dips;
  require(options.k > 0, option::kK, 0, "at least 1");
  require(options.sigma >= 1e-6 && options.sigma <= 1e6, option::kSigma, options.sigma,
          "from 1e-6 to 1e6");
  require(dips.lambda >= 0 && dips.lambda <= 1, option::kLambda, dips.lambda, "from 0 to 1");
  require(dips.alpha > 1 && dips.alpha <= 1e6, option::kAlpha, dips.alpha,
          "over 1 and at most 1e6");
  require(dips.beta >= 1e-6 && dips.beta < 1, option::kBeta, dips.beta,
          "at least 1e-6 and under 1");
  for (const auto& [name, weight] :
       {std::pair(option::kL1, dips.l1), std::pair(option::kL2, dips.l2),
        std::pair(option::kD1, dips.d1), std::pair(option::kD2, dips.d2)}) {
    require(weight >= 0 && weight <= 1e6, name, weight, "from 0 to 1e6");
  }
  selection::check_all_are_used(options);
}

}  // namespace divgroup
