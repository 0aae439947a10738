#pragma once

#include <functional>
#include <string>

// How the text of a corpus is read. Byte-order marks are dropped wherever they stand.
namespace divgroup {

enum class CorpusFormat {
  kAuto,  ///< Text. JSON, a table, CoNLL columns or a Git LFS pointer is an InputError.
  kText,  ///< Text, whatever it looks like.
};

struct CorpusOptions {
  CorpusFormat format = CorpusFormat::kAuto;

  /// Reads JSON lines, and makes one line of this string of each record. "a.b" is b inside a. Where
  /// a call has several corpora, some may be plain text. With kText it is an OptionError.
  std::string field = {};
};

/// Replaces its argument with one or more whole lines, or returns false at the end. It is called
/// on the calling thread.
using LineSource = std::function<bool(std::string& lines)>;

}  // namespace divgroup
