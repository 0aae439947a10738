#pragma once

#include <optional>
#include <string_view>

#include "commands/inputs.hpp"
#include "sampling/cluster/cluster.hpp"

namespace divgroup::commands {

/// The matrix that order and medoids pick from, whether it is here, on a GPU or on a cluster.
class PickedFrom {
 public:
  /// The arguments must outlive this.
  PickedFrom(std::string_view command, const Inputs& inputs, Metric metric,
             const Execution& execution)
      : vectors(inputs, execution), loaded_(inputs.loaded), metric_(metric), execution_(execution) {
    if (loaded_.on_gpu == nullptr && loaded_.on_cluster == nullptr && vectors.rows == nullptr)
      throw OptionError(std::string(command) + " needs vectors");
  }

  static void check_coverage(const Inputs& inputs) {
    if (inputs.loaded.on_gpu != nullptr)
      throw OptionError("coverage is measured on the host; copy the DeviceMatrix to Vectors");
  }

  [[nodiscard]] std::size_t rows() const {
    if (loaded_.on_gpu != nullptr) return loaded_.on_gpu->view.rows;
    return loaded_.on_cluster != nullptr ? loaded_.on_cluster->rows() : vectors.rows->size();
  }

  [[nodiscard]] std::size_t dimensions() const {
    if (loaded_.on_gpu != nullptr) return loaded_.on_gpu->view.columns;
    return loaded_.on_cluster != nullptr ? loaded_.on_cluster->columns : vectors.rows->dimensions();
  }

  /// The rows without a vector. On a GPU they are not counted.
  std::size_t missing() {
    if (loaded_.on_gpu != nullptr || metric_ != Metric::kCosine) return 0;
    return loaded_.on_cluster != nullptr ? cluster().missing() : vectors.rows->count_missing();
  }

  Coreset coreset(const OrderOptions& options) {
    if (loaded_.on_gpu != nullptr) return coreset_on_gpu(*loaded_.on_gpu, options, execution_);
    if (loaded_.on_cluster != nullptr) return cluster().coreset(options);
    return divgroup::coreset(*vectors.rows, options, execution_);
  }

  Medoids medoids(const MedoidsOptions& options) {
    if (loaded_.on_gpu != nullptr) return medoids_on_gpu(*loaded_.on_gpu, options, execution_);
    if (loaded_.on_cluster != nullptr) return cluster().medoids(options);
    return divgroup::medoids(*vectors.rows, options, execution_);
  }

  /// The picks' coverage, under the command's summary.
  Coverage coverage(std::span<const std::uint32_t> picks, CoverageOptions options,
                    const Report& summary) {
    options.words = vectors.words;
    Coverage found = loaded_.on_cluster != nullptr
                         ? cluster().coverage(picks, options)
                         : measure_coverage(*vectors.rows, picks, options, execution_);
    found.report = summary;
    return found;
  }

  InputVectors vectors;

 private:
  MeasuredCluster& cluster() {
    return cluster_ ? *cluster_ : cluster_.emplace(*loaded_.on_cluster, metric_, execution_);
  }

  const Loaded& loaded_;
  Metric metric_;
  const Execution& execution_;
  std::optional<MeasuredCluster> cluster_;
};

}  // namespace divgroup::commands
