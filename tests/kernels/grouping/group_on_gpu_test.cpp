#include "kernels/runtime/gpu.hpp"
#include "tests/kernels/pretend_gpu.hpp"
#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

// commands::group() of a matrix that lies on the GPU.
namespace divgroup::test {
namespace {

TEST_F(PretendDevices, AMatrixOfAnyTypeAndLayoutIsGroupedAsItsHostCopyIs) {
  gpu::Gpu owner(GpuOptions{});
  for (const StoredMatrix& matrix : awkward_matrices(13, 5)) {
    const auto copy = ready_copy<std::byte>(owner, matrix.bytes);
    for (const Method method : {Method::kDistance, Method::kDiverse}) {
      EXPECT_TRUE(is_grouped_alike({matrix.at(copy.data())}, matrix.at(matrix.bytes.data()),
                                   {.options = {.method = method, .groups = 4}}));
    }
  }
}

TEST_F(PretendDevices, AMatrixOnTheGpuIsJoinedByIdAndAroundPins) {
  gpu::Gpu owner(GpuOptions{});
  std::vector<double> values(12 * 3);
  Random random(1);
  for (double& value : values) value = 6e9 + random.uniform();  // so they are seen from row 0
  const auto copy = ready_copy<double>(owner, values);
  const auto view = [](const double* data) {
    return MatrixView{data, NumberType::kFloat64, 12, 3, 3};
  };
  const std::vector<std::uint64_t> counts = {9, 7, 5, 3, 3, 2, 1, 1};
  const WordList ids = word_list({"11", "3", "7", "1", "4", "9", "2", "6"});
  EXPECT_TRUE(is_grouped_alike(
      {view(copy.data())}, view(values.data()),
      {.options = {.method = Method::kDistance, .groups = 3, .metric = Metric::kEuclidean},
       .pins = {"7"}},
      {.counts = counts, .words = &ids}));

  // A word that is no id has no vector, which under that metric is a point at zero.
  const StoredMatrix matrix = stored_matrix(NumberType::kFloat32, 12, 300, 300, 1);
  const auto wide = ready_copy<std::byte>(owner, matrix.bytes);
  const WordList with_unknown = word_list({"11", "<unk>", "7", "0", "4", "9", "2", "6"});
  for (const GroupOptions& options :
       {GroupOptions{.method = Method::kDistance, .groups = 3, .metric = Metric::kEuclidean},
        GroupOptions{.method = Method::kDistance, .groups = 3},
        GroupOptions{.groups = 5, .per_word = 2}, GroupOptions{.groups = 8}}) {
    EXPECT_TRUE(is_grouped_alike({matrix.at(wide.data())}, matrix.at(matrix.bytes.data()),
                                 {options}, {.counts = counts, .words = &with_unknown}));
  }
}

class WideMatrix : public PretendDevices {
 protected:
  commands::Grouped group(const StoredMatrix& matrix, const commands::GroupRequest& request,
                          Device device = Device::kCuda) {
    gpu::Gpu owner(GpuOptions{});
    const auto copy = ready_copy<std::byte>(owner, matrix.bytes);
    usage.uploaded_bytes = 0;
    const DeviceMatrix on_gpu = {matrix.at(copy.data())};
    commands::Inputs inputs;
    inputs.loaded.on_gpu = &on_gpu;
    return commands::group(inputs, request, {.device = device});
  }
};

TEST_F(WideMatrix, DoesNotPassThroughTheHostForDistance) {
  const StoredMatrix matrix = stored_matrix(NumberType::kFloat32, 12, 640, 640, 1);
  EXPECT_TRUE(
      group(matrix, {{.method = Method::kDistance, .groups = 3}}).result.mean_intra_distance);
  EXPECT_LT(usage.uploaded_bytes + usage.downloaded_bytes, matrix.bytes.size() / 8);
}

TEST_F(WideMatrix, IsRefusedByTheCpuOrIfItHoldsNan) {
  StoredMatrix matrix = stored_matrix(NumberType::kFloat32, 6, 4, 4, 1);
  EXPECT_REFUSED(group(matrix, {{.groups = 2}}, Device::kCpu), "only the GPU can read");
  std::fill_n(&matrix.bytes[matrix.origin + 3 * 4 * sizeof(float)], 4, std::byte{0xff});
  EXPECT_REFUSED(group(matrix, {{.groups = 2}}), "row 3");
}

TEST_F(PretendDevices, DiverseListsAWaveFromTheRowsWhereTheyLie) {
  gpu::Gpu owner(GpuOptions{});
  const StoredMatrix matrix = stored_matrix(NumberType::kFloat16, 516, 3, -7, 2);
  const auto copy = ready_copy<std::byte>(owner, matrix.bytes);
  EXPECT_TRUE(is_grouped_alike(
      {matrix.at(copy.data())}, matrix.at(matrix.bytes.data()),
      {.options = {.method = Method::kDiverse, .groups = 258, .effort = 1}, .pins = {1U}}));
  EXPECT_GT(usage.mmas, 0U);
}

}  // namespace
}  // namespace divgroup::test
