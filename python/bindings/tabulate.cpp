#include "divgroup/tabulate.hpp"

#include <algorithm>

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {
namespace {

CountTable sparse_table(const InArray<std::uint64_t>& counts,
                        const InArray<std::uint32_t>& column_of, const InArray<std::size_t>& ends,
                        std::size_t columns) {
  const GilReleased released;
  std::vector<CountTable::Entry> entries(std::min(counts.size(), column_of.size()));
  for (std::size_t at = 0; at < entries.size(); ++at) entries[at] = {column_of(at), counts(at)};
  return {std::move(entries), copy_of(ends), std::vector<double>(columns, 1)};
}

std::vector<std::uint64_t> column_of_table(const CountTable& table, std::uint32_t column) {
  std::vector<std::uint64_t> counts(table.size());
  for (std::size_t word = 0; word < table.size(); ++word) {
    const std::span row = table.row(word);
    const auto entry = std::ranges::lower_bound(row, column, {}, &CountTable::Entry::column);
    if (entry != row.end() && entry->column == column) counts[word] = entry->count;
  }
  return counts;
}

std::pair<Vocabulary, std::optional<CountTable>> run_tabulate(std::vector<Vocabulary> sources,
                                                              bool neighbours, bool balance_each,
                                                              bool by_token_id,
                                                              const Execution& execution) {
  auto [vocabulary, table] =
      tabulate(std::move(sources),
               {.neighbours = neighbours, .balance_each = balance_each, .by_token_id = by_token_id},
               execution);
  return {std::move(vocabulary), std::move(table)};
}

}  // namespace

void bind_tabulate(nb::module_& module) {
  nb::class_<CountTable>(module, "CountTable")
      .def_static("dense",
                  [](const InArray<std::uint64_t>& counts, std::size_t columns) {
                    return without_gil([&] { return CountTable::dense(span_of(counts), columns); });
                  })
      .def_static("sparse", &sparse_table)
      .def_prop_ro("columns", &CountTable::columns)
      .def("column",
           [](const CountTable& self, std::uint32_t column) {
             return to_array(without_gil([&] { return column_of_table(self, column); }));
           })
      .def("row_sums", [](const CountTable& self) {
        return to_array(without_gil([&] { return self.row_sums(); }));
      });
  module.def("tabulate", &run_tabulate, ReleasesGil());
}

}  // namespace divgroup::python
