#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "divgroup/cluster.hpp"
#include "divgroup/coverage.hpp"
#include "divgroup/encode.hpp"
#include "divgroup/evaluate.hpp"
#include "divgroup/group.hpp"
#include "divgroup/medoids.hpp"
#include "divgroup/select.hpp"
#include "divgroup/show.hpp"
#include "divgroup/sweep.hpp"
#include "divgroup/tabulate.hpp"

// One call for each command, from its inputs to its result and summary. The command line and Python
// make these calls. Each checks its options before it reads a file.
namespace divgroup::commands {

/// Data that is in memory already. It stands in place of the files of its kind.
struct Loaded {
  std::optional<Values<std::uint64_t>> counts = {};  ///< For group() and sweep().
  const WordList* words = nullptr;                   ///< Without them, counts go by token id.
  const CountTable* table = nullptr;                 ///< See GroupInput.
  const Vectors* vectors = nullptr;
  const WordList* row_words = nullptr;  ///< Without them, rows go by token id, or follow the words.
  const Grouping* grouping = nullptr;
  LineSource lines = {};                 ///< A corpus, for count() and eval().
  const DeviceMatrix* on_gpu = nullptr;  ///< As `vectors`, for group(), order() and medoids().
  const Encoder* encoder = nullptr;      ///< For encode().
  const Scores* scores = nullptr;
  const ClusterMatrix* on_cluster = nullptr;  ///< For order() and medoids().
};

/// Each command reads what it has flags for. An empty path is a flag left out.
struct Inputs : SourceFiles {
  PruneOptions prune = {};  ///< For what is counted or read from files.
  std::filesystem::path vectors = {};
  std::vector<std::filesystem::path> more_vectors = {};  ///< The shards that follow `vectors`.
  VectorsFileOptions vectors_options = {};
  std::filesystem::path grouping = {};  ///< For group(), the start.
  GroupingFileOptions grouping_options = {};
  std::filesystem::path scores = {};
  ScoresFileOptions scores_options = {};
  Loaded loaded = {};
};

/// A word, or the number of its row.
using Token = std::variant<std::string, std::uint32_t>;

struct Counted {
  Vocabulary vocabulary;
  bool corpus_is_empty = false;
  Report report;
};

DIVGROUP_API Counted count(const Inputs& inputs, bool neighbours = false,
                           const Execution& execution = {});

struct GroupRequest {
  GroupOptions options = {};     ///< The call sets `pinned`, and what start_from() sets.
  std::vector<Token> pins = {};  ///< Among words that are token ids, a number is such an id.
  bool by_token_id = false;      ///< See TabulateOptions.

  /// Gives a row to each token id below this, such as a model's padded vocabulary size. It is an
  /// InputError if a word is no such id.
  std::optional<std::size_t> vocab_size = {};
};

struct Grouped {
  WordList words;  ///< Empty if the rows are token ids, or those of Loaded::words.
  GroupResult result;
  Report report;
};

DIVGROUP_API Grouped group(const Inputs& inputs, const GroupRequest& request = {},
                           const Execution& execution = {});

struct OrderRequest {
  OrderOptions options = {};
  std::optional<Token> first = {};        ///< In place of OrderOptions::first.
  std::vector<Token> start = {};          ///< In place of OrderOptions::start, as is the next.
  std::filesystem::path start_file = {};  ///< See read_order().
  bool coverage = false;  ///< Whether to measure_coverage() too; not with Loaded::on_gpu.
};

struct Ordered {
  WordList words;  ///< Those of the file of vectors, if one was read.
  Coreset coreset;
  Report report;
  std::optional<Coverage> coverage;  ///< If asked for. html_report() makes its page.
};

DIVGROUP_API Ordered order(const Inputs& inputs, const OrderRequest& request = {},
                           const Execution& execution = {});

struct MedoidsRequest {
  MedoidsOptions options = {};
  bool coverage = false;  ///< Whether to measure_coverage() too; not with Loaded::on_gpu.
};

struct Picked {
  WordList words;  ///< Those of the file of vectors, if one was read.
  Medoids medoids;
  Report report;
  std::optional<Coverage> coverage;  ///< If asked for. html_report() makes its page.
};

DIVGROUP_API Picked medoids(const Inputs& inputs, const MedoidsRequest& request,
                            const Execution& execution = {});

DIVGROUP_API Sweep sweep(const Inputs& inputs, const SweepOptions& options = {},
                         const Execution& execution = {});

DIVGROUP_API Report show(const Inputs& inputs, ShowOptions options,
                         const Execution& execution = {});

/// The inputs give `options` its corpora, lines and vectors, and a source for each counts file.
DIVGROUP_API Evaluation eval(const Inputs& inputs, EvaluateOptions options = {},
                             const Execution& execution = {});

/// Encodes the one corpus, or else standard input. For kSockeye with several groups a word, the
/// output `ids.txt` stands for `ids.1.txt`, `ids.2.txt` and so on.
DIVGROUP_API Report encode(const Inputs& inputs, EncodeOptions options,
                           const std::filesystem::path& output,
                           const std::filesystem::path& marian_vocabulary = {},
                           const Execution& execution = {});

/// select_lines() with the inputs' vectors. It leaves OutputFile::commit() to the caller.
DIVGROUP_API Report select(const Inputs& inputs, const std::filesystem::path& candidates,
                           OutputFile& file, const SelectOptions& options,
                           const Execution& execution = {});

}  // namespace divgroup::commands
