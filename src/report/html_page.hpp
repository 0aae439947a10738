#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

#include "divgroup/report.hpp"

// What the HTML pages share.
namespace divgroup {

/// The text as valid UTF-8 that a browser shows and never obeys.
std::string escape(std::string_view text);

/// The same, cut after the character that reaches so many bytes.
std::string shown_word(std::string_view word, std::size_t bytes = 60);

std::string figures_table(const Report& report);

/// A table's row of "th" or "td" cells, set to the right.
std::string number_row(std::string_view tag, std::initializer_list<std::string> cells);

/// A whole page with its style sheet. `title` is a user's text, and the others are HTML.
std::string page(std::string_view heading, std::string_view title, std::string_view body);

}  // namespace divgroup
