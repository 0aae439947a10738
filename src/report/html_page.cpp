#include "report/html_page.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace divgroup {
namespace {

constexpr std::string_view kStyle = R"css(
:root { color-scheme: light dark; --soft: #667085; --rule: #8884; --mark: #2f7ed8; }
@media (prefers-color-scheme: dark) { :root { --soft: #a3adbd; } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; overflow-wrap: anywhere; } h2 { font-size: 1.1rem; margin: 2rem 0 .4rem; }
p, small, th { color: var(--soft); }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .3rem 1rem .3rem 0; border-bottom: 1px solid var(--rule); }
th { font-weight: normal; white-space: nowrap; } .number { text-align: right; }
bdi { overflow-wrap: anywhere; } small { margin: 0 .7em 0 .2em; }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(18rem, 1fr)); gap: 0 2rem; }
svg text { font-size: 11px; fill: var(--soft); } .grid { stroke: var(--rule); } .bar { fill: var(--mark); }
.curve { fill: none; stroke: var(--mark); stroke-width: 2.5; stroke-linecap: round; }
.second { --mark: #d9772b; }
ol { columns: 9rem; padding: 0; list-style-position: inside; } li { break-inside: avoid; } li::marker { color: var(--soft); }
.rows { fill: var(--soft); opacity: .35; } .picks { fill: var(--mark); stroke: Canvas; stroke-width: .6; }
.ring { fill: none; stroke: CanvasText; } .map { display: block; max-width: 44rem; margin: auto; }
.map text { fill: CanvasText; stroke: Canvas; stroke-width: 3; paint-order: stroke; }
@media (max-width: 30rem) { svg text { font-size: 13px; } }
)css";

}  // namespace

std::string escape(std::string_view text) {
  std::string escaped;
  for (const char byte : valid_utf8(text)) {
    if (std::string_view("<>&\"'").find(byte) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(byte));
    } else if (byte >= 0 && byte < ' ') {
      escaped += fmt::format("&#{};", 0x2400 + byte);  // the control character's picture
    } else {
      escaped += byte;
    }
  }
  return escaped;
}

std::string shown_word(std::string_view word, std::size_t bytes) {
  std::size_t end = 0;
  while (end < std::min(bytes, word.size())) end += first_character(word.substr(end)).length;
  return escape(word.substr(0, end)) + (end < word.size() ? "…" : "");
}

std::string figures_table(const Report& report) {
  std::string rows;
  for (const auto& [label, text] : report.lines) {
    rows += fmt::format("<tr><th>{}</th><td>{}</td></tr>\n", label, escape(text));
  }
  return "<table>\n" + rows + "</table>";
}

std::string page(std::string_view heading, std::string_view title, std::string_view body) {
  return fmt::format(R"html(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>divgroup: {1}</title>
<style>{2}</style>
</head>
<body>
<h1>{0} {1}</h1>
{3}</body>
</html>
)html",
                     heading, escape(title), kStyle, body);
}

}  // namespace divgroup
