#pragma once

#include <string>
#include <string_view>

// What messages call the options. These functions give drafts: see divgroup/terms.hpp.
namespace divgroup {

/// Text that differs between C++, the command line and Python.
std::string in_terms(std::string_view field, std::string_view flag, std::string_view keyword);

struct Option {
  std::string_view field;
  std::string_view flag;
  std::string_view keyword;
  std::string_view loader = {};  ///< The Python call with the keyword, if others call that one.

  [[nodiscard]] std::string name() const;

  /// The option with a choice, in a form to paste. `type` is the choice's C++ enumeration.
  [[nodiscard]] std::string choosing(std::string_view type, std::string_view choice) const;

  /// The same with a string, which must need no quoting in a shell.
  [[nodiscard]] std::string set_to(std::string_view text) const;
};

namespace option {

inline constexpr Option kCountsFormat = {"CountsFileOptions::format", "--counts-format", "format",
                                         "Vocabulary.load"};
inline constexpr Option kCountsColumns = {"CountsFileOptions::columns", "--columns", "columns",
                                          "Vocabulary.load"};
inline constexpr Option kGroupingFormat = {"GroupingFileOptions::format", "--grouping-format",
                                           "format", "Grouping.load"};
inline constexpr Option kGroupingColumns = {"GroupingFileOptions::columns", "--columns", "columns",
                                            "Grouping.load"};
inline constexpr Option kVectorsFormat = {"VectorsFileOptions::format", "--vectors-format",
                                          "format", "Vectors.load"};
inline constexpr Option kVectorsColumns = {"VectorsFileOptions::columns", "--columns", "columns",
                                           "Vectors.load"};
inline constexpr Option kMatrix = {"VectorsFileOptions::matrix", "--matrix", "matrix",
                                   "Vectors.load"};
inline constexpr Option kWords = {"VectorsFileOptions::words", "--words", "words", "Vectors.load"};
inline constexpr Option kScoresColumns = {"ScoresFileOptions::columns", "--scores-columns",
                                          "columns", "divgroup.load_scores"};

inline constexpr Option kVectors = {"GroupInput::vectors", "--vectors", "vectors="};
inline constexpr Option kMethod = {"method", "--method", "method"};
inline constexpr Option kGroups = {"GroupOptions::groups", "--groups", "groups="};
inline constexpr Option kPin = {"pins", "--pin", "pin"};
inline constexpr Option kInitial = {"initial", "--init", "init"};
inline constexpr Option kBalanceEach = {"balance_each", "--balance-each", "balance_each"};
inline constexpr Option kPerWord = {"per_word", "--per-word", "per_word"};
inline constexpr Option kVocabSize = {"vocab_size", "--vocab-size", "vocab_size"};
inline constexpr Option kKeepdims = {"keepdims", "--keepdims", "keepdims"};
inline constexpr Option kKeepEntropy = {"keep_entropy", "--keep-entropy", "keep_entropy"};
inline constexpr Option kFreeze = {"freeze", "--freeze", "freeze=True"};
inline constexpr Option kMetric = {"metric", "--metric", "metric"};
inline constexpr Option kTolerance = {"tolerance", "--tolerance", "tolerance"};
inline constexpr Option kEffort = {"effort", "--effort", "effort"};
inline constexpr Option kEntropySlack = {"entropy_slack", "--entropy-slack", "entropy_slack"};

inline constexpr Option kFirst = {"first", "--first", "first"};
inline constexpr Option kStart = {"start", "--start", "start"};
inline constexpr Option kRadius = {"radius", "--radius", "radius"};
inline constexpr Option kScores = {"scores", "--scores", "scores"};
inline constexpr Option kDiversity = {"diversity", "--diversity", "diversity"};

inline constexpr Option kCorpusFormat = {"CorpusOptions::format", "--corpus-format",
                                         "corpus_format"};
inline constexpr Option kField = {"CorpusOptions::field", "--field", "field"};
inline constexpr Option kUnknown = {"unknown", "--unknown", "unknown"};
inline constexpr Option kPrefix = {"prefix", "--prefix", "prefix"};

inline constexpr Option kScan = {"EvaluateOptions::scan", "--scan", "scan"};
inline constexpr Option kHeldOut = {"EvaluateOptions::held_out", "--held-out", "held_out"};

inline constexpr Option kK = {"k", "-k", "k"};
inline constexpr Option kSigma = {"sigma", "--sigma", "sigma"};
inline constexpr Option kSimilarity = {"similarity", "--similarity", "similarity"};
inline constexpr Option kFacilityLocation = {"dips.facility_location", "--facility-location",
                                             "facility_location"};
inline constexpr Option kSample = {"sample", "--sample", "sample"};
inline constexpr Option kLambda = {"dips.lambda", "--lambda", "lambda_"};
inline constexpr Option kAlpha = {"dips.alpha", "--alpha", "alpha"};
inline constexpr Option kBeta = {"dips.beta", "--beta", "beta"};
inline constexpr Option kL1 = {"dips.l1", "--l1", "l1"};
inline constexpr Option kL2 = {"dips.l2", "--l2", "l2"};
inline constexpr Option kD1 = {"dips.d1", "--d1", "d1"};
inline constexpr Option kD2 = {"dips.d2", "--d2", "d2"};

/// Calls that messages suggest.
inline std::string counting() {
  return in_terms("count_words()", "`divgroup count CORPUS`", "`divgroup.count(corpus)`");
}
inline std::string checking_devices() {
  return in_terms("check_devices()", "`divgroup devices --check`", "`divgroup.check_devices()`");
}

}  // namespace option
}  // namespace divgroup
