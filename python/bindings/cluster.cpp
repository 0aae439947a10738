#include "divgroup/cluster.hpp"

#include "bindings.hpp"
#include "conversions.hpp"

namespace divgroup::python {
namespace {

nb::bytes as_bytes(std::string_view text) { return nb::bytes(text.data(), text.size()); }

/// `exchange(to_all, requests, answers)` appends to `answers`. The matrix must be kept no longer
/// than that function, which Python sees to.
void make_cluster_matrix(ClusterMatrix* self,
                         const std::vector<std::pair<std::size_t, std::size_t>>& chunks,
                         std::size_t columns, std::string_view type, nb::handle exchange) {
  ClusterMatrix matrix = {
      .chunks = {}, .columns = columns, .type = parse_choice<NumberType>(type), .exchange = {}};
  for (const auto& [rows, worker] : chunks) matrix.chunks.push_back({rows, worker});
  matrix.exchange = [exchange](std::string_view to_all,
                               std::span<const ClusterMatrix::Request> requests) {
    const GilHeld held;
    nb::dict to_each;
    for (const auto& [worker, bytes] : requests) to_each[nb::int_(worker)] = as_bytes(bytes);
    const nb::list given;
    call_python(exchange, as_bytes(to_all), to_each, given);
    std::vector<std::string> answers;
    for (const nb::handle answer : given) {
      nb::object keeper;
      answers.emplace_back(bytes_of(answer, keeper));
    }
    return answers;
  };
  new (self) ClusterMatrix(std::move(matrix));
}

nb::bytes answer_request(ClusterWorker& self, const nb::bytes& to_all, const nb::bytes& to_this,
                         const Execution& execution) {
  const std::string_view all(to_all.c_str(), to_all.size());
  const std::string_view own(to_this.c_str(), to_this.size());
  return as_bytes(without_gil([&] { return self.answer(all, own, execution); }));
}

}  // namespace

void bind_cluster(nb::module_& module) {
  nb::class_<ClusterMatrix>(module, "ClusterMatrix")
      .def("__init__", &make_cluster_matrix, nb::keep_alive<1, 5>());
  nb::class_<ClusterWorker>(module, "ClusterWorker")
      .def("__init__", [](ClusterWorker* self,
                          const Shards& chunks) { new (self) ClusterWorker(shards_from(chunks)); })
      .def_static("least_bytes", &ClusterWorker::least_bytes)
      .def("answer", &answer_request);
}

}  // namespace divgroup::python
