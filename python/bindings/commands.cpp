#include "divgroup/commands.hpp"

#include "bindings.hpp"
#include "conversions.hpp"
#include "page_file.hpp"

namespace divgroup::python {
namespace {

using namespace nb::literals;
using commands::Inputs;
using commands::Token;
using Tokens = nb::typed<nb::list, nb::any>;

/// A DLPack capsule, exported for the execution's stream or else for the legacy default one, and
/// the type of its numbers.
using MatrixOnGpu = std::optional<std::pair<nb::ndarray<nb::ro, nb::ndim<2>>, std::string>>;

/// `matrix` is what the inputs then point to.
void load_on_gpu(Inputs& inputs, const MatrixOnGpu& on_gpu, const Execution& execution,
                 DeviceMatrix& matrix) {
  if (!on_gpu) return;
  matrix = {matrix_view(on_gpu->first, on_gpu->second), execution.gpu.stream};
  inputs.loaded.on_gpu = &matrix;
}

void make_inputs(Inputs* self, const std::optional<InArray<std::uint64_t>>& counts,
                 const WordList* words, const CountTable* table, const Vectors* vectors,
                 const WordList* row_words, const Grouping* grouping, const Encoder* encoder,
                 const std::optional<Lines>& lines, const Scores* scores,
                 const ClusterMatrix* cluster) {
  commands::Loaded& loaded = (new (self) Inputs)->loaded;
  loaded = {{}, words, table, vectors, row_words, grouping, {}, nullptr, encoder, scores, cluster};
  if (counts) loaded.counts.emplace(span_of(*counts));
  if (lines) loaded.lines = line_source(*lines);
}

Token to_token(nb::handle token) {
  if (nb::isinstance<nb::int_>(token)) return nb::cast<std::uint32_t>(token);
  nb::object keeper;
  return std::string(bytes_of(token, keeper));
}

std::vector<Token> to_tokens(const Tokens& tokens) {
  std::vector<Token> converted;
  for (const nb::handle token : tokens) converted.push_back(to_token(token));
  return converted;
}

/// The groups, the words, the summary, and the measures under the names of Grouping's attributes.
std::tuple<OutArray<std::uint32_t>, WordList, nb::str, Figures> run_group(
    Inputs inputs, const GroupOptions& options, const Tokens& pins,
    std::optional<std::size_t> vocab_size, const Execution& execution, const MatrixOnGpu& on_gpu) {
  DeviceMatrix matrix;
  load_on_gpu(inputs, on_gpu, execution, matrix);
  const commands::GroupRequest request = {options, to_tokens(pins), false, vocab_size};
  auto [words, result, report] =
      without_gil([&] { return commands::group(inputs, request, execution); });
  nb::dict measures;
  measures["groups"] = result.groups;
  measures["per_word"] = result.per_word;
  measures["entropy_bits"] = result.entropy_bits;
  measures["bound_bits"] = result.bound_bits;
  measures["scans"] = result.scans;
  measures["mean_intra_distance"] = result.mean_intra_distance;
  measures["conditional_entropy_bits"] = result.conditional_entropy_bits;
  measures["conditional_bound_bits"] = result.conditional_bound_bits;
  measures["fresh_entropy_bits"] = result.fresh_entropy_bits;
  measures["fresh_conditional_entropy_bits"] = result.fresh_conditional_entropy_bits;
  if (const std::optional<Changes>& changes = result.changes) {
    measures["new_words"] = changes->new_words;
    measures["moved_words"] = changes->moved_words;
    measures["moved_share"] = changes->moved_share;
    measures["dropped_words"] = changes->dropped_words;
  }
  return {to_array(std::move(result.group_of)), std::move(words), to_message(report.text()),
          Figures(measures)};
}

/// `vectors` and `scores` name the files that the inputs were read from, if any.
std::tuple<OutArray<std::uint32_t>, OutArray<double>, OutArray<std::uint32_t>> run_order(
    Inputs inputs, const OrderOptions& options, nb::handle first,
    const std::optional<InArray<std::uint32_t>>& rows, const Tokens& start,
    const std::filesystem::path& start_file, const OptionalPath& html,
    const std::filesystem::path& vectors, const std::filesystem::path& scores,
    const Execution& execution, const MatrixOnGpu& on_gpu) {
  commands::OrderRequest request = {options, {}, to_tokens(start), start_file, html.has_value()};
  if (!first.is_none()) request.first = to_token(first);
  if (rows) request.options.start = copy_of(*rows);
  DeviceMatrix matrix;
  load_on_gpu(inputs, on_gpu, execution, matrix);
  Coreset found = without_gil([&] {
    PageFile page(html, {vectors, scores, start_file}, execution);
    commands::Ordered ordered = commands::order(inputs, request, execution);
    if (ordered.coverage) page.write(*ordered.coverage, vectors);
    return std::move(ordered.coreset);
  });
  return {to_array(std::move(found.picks)), to_array(std::move(found.distances)),
          to_array(std::move(found.nearest))};
}

/// The figures of `measure()`, whose page goes to `html`.
template <class Measure>
Figures figures_of(const Measure& measure, const OptionalPath& html, const Paths& read,
                   const std::filesystem::path& source, const Execution& execution) {
  return to_dict(without_gil([&] {
    PageFile page(html, read, execution);
    auto found = measure();
    page.write(found, source);
    return std::move(found.report);
  }));
}

Figures run_sweep(const Inputs& inputs, const std::vector<std::size_t>& groups,
                  std::optional<double> keep_entropy, const OptionalPath& html,
                  const Execution& execution) {
  const auto measure = [&] { return commands::sweep(inputs, {groups, keep_entropy}, execution); };
  return figures_of(measure, html, {}, "", execution);
}

Figures run_eval(const Inputs& inputs, const Vocabulary* counts,
                 const std::vector<const Vocabulary*>& sources, const WordList& names,
                 const Paths& held_out, const std::optional<Lines>& held_out_lines, bool scan,
                 const OptionalPath& html, const std::filesystem::path& source,
                 const Execution& execution) {
  EvaluateOptions options = {.counts = counts, .scan = scan, .held_out = held_out};
  if (held_out_lines) options.held_out_lines = line_source(*held_out_lines);
  for (std::size_t at = 0; at < std::min(sources.size(), names.size()); ++at) {
    options.sources.push_back({std::string(names[at]), sources[at]});
  }
  Paths read = inputs.corpora;
  read.insert(read.end(), held_out.begin(), held_out.end());
  read.push_back(source);
  const auto measure = [&] { return commands::eval(inputs, options, execution); };
  return figures_of(measure, html, read, source, execution);
}

void bind_command_options(nb::module_& module) {
  nb::class_<Inputs> inputs(module, "Inputs");
  inputs
      .def("__init__", &make_inputs, "counts"_a.noconvert() = nb::none(), "words"_a = nb::none(),
           "table"_a = nb::none(), "vectors"_a = nb::none(), "row_words"_a = nb::none(),
           "grouping"_a = nb::none(), "encoder"_a = nb::none(), "lines"_a = nb::none(),
           "scores"_a = nb::none(), "cluster"_a = nb::none(), nb::keep_alive<1, 2>(),
           nb::keep_alive<1, 3>(), nb::keep_alive<1, 4>(), nb::keep_alive<1, 5>(),
           nb::keep_alive<1, 6>(), nb::keep_alive<1, 7>(), nb::keep_alive<1, 8>(),
           nb::keep_alive<1, 9>(), nb::keep_alive<1, 10>(), nb::keep_alive<1, 11>())
      .def_rw("corpora", &Inputs::corpora)
      .def_rw("corpus_options", &Inputs::corpus_options)
      .def_rw("prune", &Inputs::prune);

  nb::class_<GroupOptions> group(module, "GroupOptions");
  group.def(nb::init<>())
      .def_rw("groups", &GroupOptions::groups)
      .def_rw("seed", &GroupOptions::seed)
      .def_rw("tolerance", &GroupOptions::tolerance)
      .def_rw("effort", &GroupOptions::effort)
      .def_rw("entropy_slack", &GroupOptions::entropy_slack)
      .def_rw("balance_each", &GroupOptions::balance_each)
      .def_rw("per_word", &GroupOptions::per_word)
      .def_rw("keep_entropy", &GroupOptions::keep_entropy)
      .def_rw("freeze", &GroupOptions::freeze)
      .def_prop_ro("needs_neighbours",
                   [](const GroupOptions& self) { return needs_neighbours(self.method); });
  def_choice(group, "method", &GroupOptions::method);
  def_choice(group, "metric", &GroupOptions::metric);

  nb::class_<OrderOptions> order(module, "OrderOptions");
  order.def(nb::init<>())
      .def_rw("limit", &OrderOptions::limit)
      .def_rw("seed", &OrderOptions::seed)
      .def_rw("radius", &OrderOptions::radius)
      .def_rw("diversity", &OrderOptions::diversity)
      .def_rw("assign", &OrderOptions::assign);
  def_choice(order, "metric", &OrderOptions::metric);
}

}  // namespace

void bind_commands(nb::module_& module) {
  bind_command_options(module);
  module.def(
      "count",
      [](const Inputs& inputs, bool neighbours, const Execution& execution) {
        return commands::count(inputs, neighbours, execution).vocabulary;
      },
      ReleasesGil());
  module.def(
      "encode",
      [](const Inputs& inputs, const EncodeOptions& options, const std::filesystem::path& output,
         const Execution& execution) { commands::encode(inputs, options, output, {}, execution); },
      ReleasesGil());
  module.def("group", &run_group, "inputs"_a, "options"_a, "pins"_a, "vocab_size"_a.none(),
             "execution"_a, "on_gpu"_a = nb::none());
  module.def("order", &run_order, "inputs"_a, "options"_a, "first"_a.none(), "rows"_a.none(),
             "start"_a, "start_file"_a, "html"_a.none(), "vectors"_a, "scores"_a, "execution"_a,
             "on_gpu"_a = nb::none());
  module.def("sweep", &run_sweep, "inputs"_a, "groups"_a, "keep_entropy"_a.none(), "html"_a.none(),
             "execution"_a);
  module.def("eval", &run_eval, "inputs"_a, "counts"_a.none(), "sources"_a, "names"_a, "held_out"_a,
             "held_out_lines"_a.none(), "scan"_a, "html"_a.none(), "source"_a, "execution"_a);
}

}  // namespace divgroup::python
