#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "divgroup/corpus.hpp"
#include "divgroup/execution.hpp"
#include "divgroup/export.hpp"
#include "divgroup/grouping.hpp"
#include "divgroup/output_file.hpp"

namespace divgroup {

/// What a word that is not in the grouping becomes. With K groups a word, it gets K ids too.
enum class UnknownWords {
  kReserve,  ///< The id C, one past the last group, in every place.
  kHash,     ///< Different groups that hold several words, chosen by a hash that never changes.
  kError,    ///< An InputError.

  /// As kReserve, but an InputError for what cannot be the grouping's text: a word among token ids,
  /// or a corpus of which it knows no word.
  kAuto,
};

/// Turns words into group ids. Copies share their tables, and many threads may use one at once.
class DIVGROUP_API Encoder {
 public:
  explicit Encoder(Grouping grouping);

  [[nodiscard]] const Grouping& grouping() const&;
  [[nodiscard]] Grouping grouping() const&& { return grouping(); }

  /// Throws InputError if the grouping has several groups a word.
  [[nodiscard]] std::uint32_t group_of(std::string_view word,
                                       UnknownWords unknown = UnknownWords::kAuto) const;

  /// Appends the word's Grouping::per_word() ids.
  void append_groups(std::string_view word, std::vector<std::uint32_t>& ids,
                     UnknownWords unknown = UnknownWords::kAuto) const;

  /// The ids of the words in a text, which ASCII white space separates: per_word() for each in
  /// turn.
  [[nodiscard]] std::vector<std::uint32_t> encode(std::string_view text,
                                                  UnknownWords unknown = UnknownWords::kAuto) const;

  /// The library's own view of an encoder.
  struct Tables;
  [[nodiscard]] const Tables& tables() const { return *tables_; }

 private:
  std::shared_ptr<const Tables> tables_;
};

/// How `a b` is written when the ids are 7 and 3, and when `a` has 7 and 8, and `b` 3 and 4.
enum class EncodeFormat {
  kGroups,   ///< `7 3`, or `7,8 3,4`
  kConcat,   ///< `a b 7 3`, or `a b 7 3 8 4`
  kMarian,   ///< `a|g7 b|g3`, or `a|ga7|gb8 b|ga3|gb4`
  kOpenNmt,  ///< `a￨7 b￨3`, or `a￨7￨8 b￨3￨4`
  kSockeye,  ///< `7 3`, or `7 3` in one file and `8 4` in another
};

struct EncodeOptions {
  EncodeFormat format = EncodeFormat::kGroups;
  UnknownWords unknown = UnknownWords::kAuto;

  /// Written before each id. Marian's factors need a name, which is "g" if this is empty.
  std::string prefix = {};

  CorpusOptions corpus = {};
};

struct EncodeSummary {
  std::uint64_t lines = 0;
  std::uint64_t tokens = 0;
  std::uint64_t unknown_tokens = 0;
};

/// Writes one line for each line of the corpus, blank ones too, with single spaces between words.
/// Memory does not grow with the corpus, though kConcat holds one line's ids. Throws InputError
/// for text that the format's toolkit would split otherwise.
DIVGROUP_API EncodeSummary encode_corpus(const Encoder& encoder,
                                         const std::filesystem::path& corpus, OutputFile& file,
                                         const EncodeOptions& options = {},
                                         const Execution& execution = {});

/// Writes the factored vocabulary that Marian needs to read kMarian with this prefix. Throws
/// InputError if Marian could not read it: the name must end in .fsv, and the words times the
/// groups must be below 2^32.
DIVGROUP_API void write_marian_vocabulary(const Grouping& grouping, std::string_view prefix,
                                          OutputFile& file, const Execution& execution = {});

}  // namespace divgroup
