#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "divgroup/distance.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/output_file.hpp"
#include "divgroup/scores.hpp"
#include "divgroup/vectors.hpp"
#include "divgroup/vocabulary.hpp"
#include "divgroup/words.hpp"

// Reading and writing the files that docs/formats.md describes. Every reader takes plain or
// compressed input, and "-" for standard input. It throws FileError if the file cannot be read and
// InputError, naming the file and the line, if its content cannot be used.
namespace divgroup {

/// What messages and reports call an input: its path, or "standard input".
DIVGROUP_API std::string input_name(const std::filesystem::path& path);

/// How a line of a counts or grouping file sets a word beside its value.
enum class TableFormat {
  kAuto,        ///< Told from the content. Where two readings fit, an InputError names them.
  kTab,         ///< `word<TAB>12`
  kSpace,       ///< `word 12`
  kColon,       ///< `word : 12`
  kComma,       ///< `word,12`
  kSemicolon,   ///< `word;12`
  kCountFirst,  ///< `12 word` or `12,word`; the first is how `uniq -c` writes it.
};

struct CountsFileOptions {
  /// Naming a format also says that the numbers are counts, even if they look like ids.
  TableFormat format = TableFormat::kAuto;

  /// "WORD,VALUE": the columns to read, each by its name in the header or its number from 1.
  std::string columns = {};

  /// Whether `columns` are meant for other tables too. One of just a word and a number that they
  /// do not fit is then read without them.
  bool shared_columns = false;
};

/// Keeps the file's order. The counts of a repeated word add up.
DIVGROUP_API Vocabulary read_counts(const std::filesystem::path& path,
                                    const CountsFileOptions& options = {},
                                    const Execution& execution = {});

/// One vocabulary for each path, which is empty for a file without rows. Several files share
/// `columns`.
DIVGROUP_API std::vector<Vocabulary> read_counts_files(
    const std::vector<std::filesystem::path>& paths, const CountsFileOptions& options = {},
    const Execution& execution = {});

/// Adds counts files, such as a job's shards, to `counted`. A file without rows is skipped, with
/// a note. If only one of them all has words its order stays; otherwise it is that of merge().
DIVGROUP_API Vocabulary add_counts_files(Vocabulary counted,
                                         const std::vector<std::filesystem::path>& paths,
                                         const CountsFileOptions& options = {},
                                         const Execution& execution = {});

enum class VectorsFormat {
  kAuto,         ///< Told from the content. Where two readings fit, an InputError names them.
  kWord2vec,     ///< Text under a `rows dimensions` header, as in fastText's .vec too.
  kGlove,        ///< Text without a header, in which each row starts with its word.
  kBinary,       ///< word2vec's binary form.
  kNpy,          ///< A NumPy matrix.
  kMatrix,       ///< Text in which every column is a dimension.
  kNpz,          ///< A NumPy archive.
  kSafetensors,  ///< A safetensors file.
  kFvecs,        ///< Each row is its int32 length, then that many float32 values.
  kJsonLines,    ///< An object or an array of numbers on each line.
};

struct VectorsFileOptions {
  /// One word a line, naming the rows of a bare matrix, which are otherwise named 0, 1, 2 and so
  /// on. A file that names its own rows takes none.
  std::filesystem::path words = {};
  VectorsFormat format = VectorsFormat::kAuto;

  /// "WORD" or "WORD,VALUES": the column of a table, or the field of JSON lines, that names the
  /// rows, and those that hold the values. Each is a name or a number from 1, and a table's values
  /// may be ranges such as 3-6. WORD is left empty for rows without names.
  std::string columns = {};
  bool shared_columns = false;  ///< See CountsFileOptions.

  /// Which of the matrices in an .npz or safetensors file to read, if it has several.
  std::string matrix = {};

  /// Whether to map a file into memory, for Vectors::in_place(), where its format allows. If it is
  /// cut short or rewritten meanwhile, a call on the vectors throws FileError. The commands always
  /// ask for this.
  bool in_place = false;
};

/// Keeps every row, in the file's order, though its word repeats or is blank.
DIVGROUP_API WordVectors read_vectors(const std::filesystem::path& path,
                                      const VectorsFileOptions& options = {},
                                      const Execution& execution = {});

/// Reads shards of one matrix, end to end. Some may have no rows. VectorsFileOptions::words names
/// the rows of all. Otherwise either every shard names its own rows, or none does.
DIVGROUP_API WordVectors read_vectors(std::span<const std::filesystem::path> paths,
                                      const VectorsFileOptions& options = {},
                                      const Execution& execution = {});

struct ScoresFileOptions {
  /// "WORD,VALUE", as for counts. WORD is left empty to take the scores in the order of the rows.
  std::string columns = {};
  bool shared_columns = false;  ///< See CountsFileOptions.
};

/// Reads a .npy vector or one number a line, which go by row, or a table of words and scores.
DIVGROUP_API Scores read_scores(const std::filesystem::path& path,
                                const ScoresFileOptions& options = {},
                                const Execution& execution = {});

struct GroupingFileOptions {
  TableFormat format = TableFormat::kAuto;
  std::string columns = {};     ///< See CountsFileOptions.
  bool shared_columns = false;  ///< See CountsFileOptions.
};

/// Keeps the file's order and its ids. -1 takes the id after the highest, and labels are numbered
/// as they appear. Format 2 gives several groups a word, and a .npy array has token ids as words.
DIVGROUP_API Grouping read_grouping(const std::filesystem::path& path,
                                    const GroupingFileOptions& options = {},
                                    const Execution& execution = {});

/// Reads one word a line, as write_order() writes them, and returns their indices in `words`. It
/// is an InputError if the file has no word, or one that `words` lacks.
DIVGROUP_API std::vector<std::uint32_t> read_order(const std::filesystem::path& path,
                                                   const WordList& words,
                                                   const Execution& execution = {});

// The writers leave OutputFile::commit() to the caller. They throw InputError for a word that could
// not be read back: one that is empty, holds a tab or a line break, or starts or ends with white
// space. No word of a corpus is like that.

/// Writes `word<TAB>count` lines.
DIVGROUP_API void write_counts(const Vocabulary& vocabulary, OutputFile& file);

struct GroupingOutputOptions {
  bool keepdims = false;  ///< Whether an array with one group a word is V x 1, and not a vector.
};

/// Throws OptionError if the options are for an array, and the name is not. write_grouping() calls
/// it; call it yourself to fail before the work.
DIVGROUP_API void check_grouping_output(const std::filesystem::path& path,
                                        const GroupingOutputOptions& options);

/// Writes `word<TAB>group` lines, with a cell for each of a word's groups. A file whose name ends
/// in .npy gets an int32 array of V or V x K instead, whose row i is the word i: it is an
/// InputError unless the words are the ids 0..V-1, in any order.
DIVGROUP_API void write_grouping(const Grouping& grouping, OutputFile& file,
                                 const GroupingOutputOptions& options = {});

/// Whether write_grouping() would write an array there, for which the words must be token ids.
DIVGROUP_API bool takes_token_ids(const std::filesystem::path& path);

/// Writes the words at the indices in `order`, one a line.
DIVGROUP_API void write_order(const WordList& words, std::span<const std::uint32_t> order,
                              OutputFile& file);

/// Writes `word<TAB>distance` for each pick, to nine significant digits.
DIVGROUP_API void write_distances(const WordList& words, const Coreset& coreset, OutputFile& file);

/// Writes `word<TAB>nearest pick` for each word that has one.
DIVGROUP_API void write_assignment(const WordList& words, const Coreset& coreset, OutputFile& file);

}  // namespace divgroup
