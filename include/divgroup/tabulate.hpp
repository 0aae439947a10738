#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "divgroup/count_table.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/files.hpp"
#include "divgroup/vocabulary.hpp"

// From the counts of one or more sources to what group() takes.
namespace divgroup {

/// How many of the commonest words are told apart as neighbours.
inline constexpr std::size_t kCommonNeighbours = 64;

/// The weight of the column for all of a word's neighbours, beside the others' 1.
inline constexpr double kWholeCountWeight = 0.3;

struct TabulateOptions {
  bool neighbours = false;    ///< Columns for the left and the right neighbour.
  bool balance_each = false;  ///< Columns for each source.
  PruneOptions prune = {};    ///< Applied to the sum.

  /// Rows as by_token_id() gives them. A pruned id keeps its row, with count 0.
  bool by_token_id = false;

  std::vector<std::string> names = {};  ///< What errors call the sources, in place of numbers.

  const WordList* first = nullptr;  ///< As for put_first(). Pruning spares them.
};

struct Tabulated {
  Vocabulary vocabulary;            ///< The sum, without neighbours. A lone source keeps its order.
  std::optional<CountTable> table;  ///< A row for each word, with `neighbours` or `balance_each`.
};

/// With `neighbours`, column 0 has how many different neighbours a word has, as the mean of both
/// sides. Columns for the left follow, then as many for the right: its tokens beside each of the
/// sum's commonest words (equal counts go by their bytes) and beside the line's edge, and how many
/// other neighbours it has. With `balance_each`, each source in turn has those columns, or else
/// one. Throws InputError if no source has the neighbours that are asked for, or if one that
/// is to be balanced has no tokens.
DIVGROUP_API Tabulated tabulate(std::vector<Vocabulary> sources, const TabulateOptions& options,
                                const Execution& execution = {});

/// The rows for growing a grouping: its words `first`, with count 0 if `counted` lacks them, and
/// then the others in their order.
DIVGROUP_API Tabulated put_first(const WordList& first, const Tabulated& counted,
                                 const Execution& execution = {});

struct SourceFiles {
  std::vector<std::filesystem::path> corpora = {};
  std::vector<std::filesystem::path> counts = {};
  CountsFileOptions counts_options = {};
  CorpusOptions corpus_options = {};
};

/// Reads each file once, and tabulates. With `balance_each`, every file is a source, corpora first.
DIVGROUP_API Tabulated tabulate_files(const SourceFiles& files, TabulateOptions options,
                                      const Execution& execution = {});

}  // namespace divgroup
