#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/output_file.hpp"
#include "divgroup/vectors.hpp"

// Picks k candidates that are faithful to a source and differ from each other, as in "Submodular
// Optimization-based Diverse Paraphrasing" (Kumar et al. 2019). docs/selection.md has the formulas.
// These methods use floating point: one build on one machine gives the same bytes at any thread
// count, but another may differ in the last digits, and so where candidates nearly tie.
namespace divgroup {

namespace limits {
inline constexpr std::size_t kDipsCandidates = 2'000;  ///< Duplicates count, here and below.
inline constexpr std::size_t kDppCandidates = 1'000;
inline constexpr std::size_t kSsrCandidates = 500;
inline constexpr std::size_t kSequenceTokens = 1'000;     ///< In the source, or in one candidate.
inline constexpr std::size_t kSelectionTokens = 100'000;  ///< In all of them together.
inline constexpr std::size_t kSelectionVocabulary = 10'000;  ///< Different tokens among those.
}  // namespace limits

enum class SelectMethod {
  kDips,  ///< Greedily maximises a submodular sum of fidelity and diversity.
  kDpp,   ///< A determinantal point process: its greedy mode, or a sample.
  kSsr,   ///< Simultaneous sparse recovery: the candidates that best represent the rest.
};

/// How alike two tokens with vectors are. Without both vectors it is 1 if they are equal, else 0.
enum class TokenSimilarity {
  kGaussian,     ///< exp(-distance² / sigma²) between the vectors scaled to length 1.
  kCosine,       ///< The cosine, or 0 if that is negative.
  kRawGaussian,  ///< The Gaussian of the vectors as given. Suit sigma to their lengths.
};

struct DipsOptions {
  double lambda = 0.5;  ///< From 0, diversity alone, to 1, fidelity alone.

  // The components' weights, from 0 to 1e6. Each is divided by its value on all candidates.
  double l1 = 1;  ///< Fidelity: n-grams shared with the source.
  double l2 = 1;  ///< Fidelity: the tokens' similarity to the source's.
  double d1 = 1;  ///< Diversity: distinct n-grams.
  double d2 = 1;  ///< Diversity: closeness, by edit distance, to all candidates.

  double alpha = 2;   ///< In L1 an n-gram counts alpha^n. Over 1, and at most 1e6.
  double beta = 0.5;  ///< In D1 an n-gram counts beta^n. At least 1e-6, and under 1.

  /// In D2, count only each candidate's closest pick, so that a repetition gains nothing.
  bool facility_location = false;
};

struct SelectOptions {
  SelectMethod method = SelectMethod::kDips;
  std::size_t k = 0;  ///< How many to pick: at least 1.
  TokenSimilarity similarity = TokenSimilarity::kGaussian;
  double sigma = 1;  ///< The Gaussians' width, from 1e-6 to 1e6.
  DipsOptions dips = {};

  /// For kDpp: draw an exact sample, which the seed and this call's tokens fix.
  bool sample = false;
  std::uint64_t seed = 0;
};

struct Selection {
  /// Indices into the caller's candidates, where equal ones go by the first. They are in the order
  /// picked. They rise for kSsr, and when k or fewer candidates differ and so all are returned.
  std::vector<std::uint32_t> selected = {};

  /// kDips: the objective. kDpp: the natural log of the determinant. kSsr: the cost; less is
  /// better.
  double score = 0;

  /// kDpp: of the kernel, before it was made positive definite.
  std::optional<double> smallest_eigenvalue = {};

  /// kSsr: the cost of the linear programme, a lower bound on `score` if the solver converged.
  std::optional<double> relaxed_cost = {};
  bool converged = true;

  /// How many of the different tokens have no vector.
  std::size_t tokens_without_vectors = 0;
};

/// Holds word vectors and their index. Copies share them, and many threads may use one at once.
///
/// Each select() runs on the CPU, and starts threads only to compare many tokens' vectors. It
/// throws InputError for an option out of range, for a source or a candidate without tokens, and
/// past a limit. No candidates give an empty selection.
class DIVGROUP_API Selector {
 public:
  /// Tokens are alike only if they are equal.
  Selector();

  /// For token ids alone, each of which must be a row.
  explicit Selector(Vectors vectors);

  /// For words, which need not all have a vector, or for ids that are rows.
  explicit Selector(WordVectors table);

  /// What it was made from. The words are empty for token ids.
  [[nodiscard]] const WordVectors& table() const&;
  [[nodiscard]] WordVectors table() const&& { return table(); }

  /// Takes texts, whose words ASCII white space separates.
  [[nodiscard]] Selection select(std::string_view source, std::span<const std::string> candidates,
                                 const SelectOptions& options,
                                 const Execution& execution = {}) const;

  /// Takes sequences of words.
  [[nodiscard]] Selection select(std::span<const std::string> source,
                                 std::span<const std::vector<std::string>> candidates,
                                 const SelectOptions& options,
                                 const Execution& execution = {}) const;

  /// Takes sequences of token ids.
  [[nodiscard]] Selection select(std::span<const std::uint32_t> source,
                                 std::span<const std::vector<std::uint32_t>> candidates,
                                 const SelectOptions& options,
                                 const Execution& execution = {}) const;

 private:
  struct State;
  std::shared_ptr<const State> state_;
};

/// Throws the OptionError that select() would throw for these options, if any.
DIVGROUP_API void check_select_options(const SelectOptions& options);

struct SelectSummary {
  std::uint64_t lines = 0;
  std::uint64_t short_lines = 0;             ///< With fewer than k different candidates.
  std::uint64_t unconverged_lines = 0;       ///< See Selection::converged.
  std::uint64_t tokens_without_vectors = 0;  ///< The sum over the lines.
  std::optional<double> smallest_eigenvalue = {};
};

/// For each line `{"source": "...", "candidates": ["...", ...]}` of a plain or compressed file,
/// writes `{"selected": [...], "score": x}`, in order. Blank lines are skipped, and other keys are
/// ignored. Lines run in parallel on the CPU, and memory does not grow with the file.
DIVGROUP_API SelectSummary select_lines(const Selector& selector, const std::filesystem::path& path,
                                        OutputFile& file, const SelectOptions& options,
                                        const Execution& execution = {});

struct KernelOptions {
  /// That of the type in which the kernel was computed, such as FLT_EPSILON. It decides which gains
  /// are only rounding.
  double epsilon = std::numeric_limits<double>::epsilon();

  /// Checking takes a copy of the kernel and size³ / 3 operations. Without it, only the diagonal
  /// and the picks' rows are read.
  bool check = true;
};

/// The greedy mode of a DPP with your own kernel, of `size` by `size`. Returns k rows in the order
/// picked, or fewer if its rank is lower. Throws InputError unless it is finite, symmetric and
/// positive semidefinite.
DIVGROUP_API std::vector<std::uint32_t> greedy_map(std::span<const double> kernel, std::size_t size,
                                                   std::size_t k, const Execution& execution = {},
                                                   const KernelOptions& options = {});

}  // namespace divgroup
