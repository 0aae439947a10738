#pragma once

#include <algorithm>
#include <string>

#include "support/text.hpp"

// Files that were joined end to end keep their byte-order marks, which would cling to words.
namespace divgroup {

inline void drop_marks(std::string& text) {
  std::size_t mark = text.find(kByteOrderMark);
  if (mark == std::string::npos) return;
  char* end = text.data() + mark;
  while (mark != std::string::npos) {
    const std::size_t begin = mark + kByteOrderMark.size();
    mark = text.find(kByteOrderMark, begin);
    end = std::copy(text.data() + begin, text.data() + std::min(mark, text.size()), end);
  }
  text.resize(static_cast<std::size_t>(end - text.data()));
}

}  // namespace divgroup
