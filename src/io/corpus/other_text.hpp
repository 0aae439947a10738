#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace divgroup {

/// If the start of a corpus is plainly another kind of text: which, and how to get a corpus from
/// it.
std::optional<std::string> why_no_corpus(std::string_view head);

}  // namespace divgroup
