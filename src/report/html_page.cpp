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
h1 { font-size: 1.5rem; } h2 { font-size: 1.1rem; margin: 2rem 0 .4rem; } h3 { font-size: 1rem; margin: 1.5rem 0 0; }
h1, h3, bdi, .figures td { overflow-wrap: anywhere; } p, small, th, summary { color: var(--soft); }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums; }
th, td { text-align: left; vertical-align: top; padding: .3rem 0 .3rem .9em; border-bottom: 1px solid var(--rule); }
tr > :first-child { padding-left: 0; } th { font-weight: normal; } .figures th { white-space: nowrap; }
.number { text-align: right; } th.number, .samples th { vertical-align: bottom; }
small { margin: 0 .7em 0 .2em; } .samples span { display: inline-block; }
summary { cursor: pointer; } details table { max-width: 30rem; }
.plots { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(21rem, 100%), 1fr)); gap: 0 2rem; }
.plots > * { container-type: inline-size; } .plots table { font-size: min(1em, 3.3cqi); }
svg text { font-size: 11px; fill: var(--soft); } .grid { stroke: var(--rule); } .bar { fill: var(--mark); }
.mean { stroke: CanvasText; stroke-dasharray: 4 4; }
.curve { fill: none; stroke: var(--mark); stroke-width: 2.5; stroke-linecap: round; }
.second { --mark: #d9772b; }
ol { columns: 9rem; padding: 0; list-style-position: inside; } li { break-inside: avoid; } li::marker { color: var(--soft); }
.rows { fill: var(--soft); opacity: .35; } .picks { fill: var(--mark); stroke: Canvas; stroke-width: .6; }
.ring { fill: none; stroke: CanvasText; } .map { display: block; max-width: 44rem; margin: auto; }
.map text { fill: CanvasText; stroke: Canvas; stroke-width: 3; paint-order: stroke; }
@container (max-width: 28rem) { svg text { font-size: 13px; } }
@media (max-width: 36rem) {
  .map text { font-size: 13px; } details table { font-size: .85em; }
  .figures tr, .samples tr { border-bottom: 1px solid var(--rule); padding: .3rem 0; }
  .figures tr > *, .samples tr > * { border: 0; padding: 0; text-align: left; }
  .figures tr { display: flex; flex-wrap: wrap; justify-content: space-between; column-gap: 1em; }
  .samples tr { display: grid; grid-template-columns: 5.5em 1fr auto; } .samples tr > :last-child { grid-column: 1 / -1; }
}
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
  return "<table class=figures>\n" + rows + "</table>";
}

std::string number_row(std::string_view tag, std::initializer_list<std::string> cells) {
  std::string row = "<tr>";
  for (const std::string& cell : cells)
    row += fmt::format("<{0} class=number>{1}</{0}>", tag, cell);
  return row + "</tr>\n";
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
