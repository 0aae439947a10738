#include "kernels/runtime/gpu.hpp"
#include "tests/cuda_on_cpu/runtime.hpp"
#include "tests/kernels/pretend_gpu.hpp"
#include "tests/support/device_matrices.hpp"
#include "tests/support/refusal.hpp"

namespace divgroup::test {
namespace {

Coreset coreset_of_host_copy(const StoredMatrix& matrix, const OrderOptions& options) {
  return coreset(Vectors(matrix.at(matrix.bytes.data())), options, {.device = Device::kReference});
}

TEST_F(PretendGpu, AMatrixOfAnyTypeAndLayoutIsOrderedAsItsHostCopyIs) {
  gpu::Gpu owner(GpuOptions{});
  for (const StoredMatrix& matrix : awkward_matrices(21, 7)) {
    const auto copy = ready_copy<std::byte>(owner, matrix.bytes);
    for (const Metric metric : {Metric::kCosine, Metric::kEuclidean}) {
      const OrderOptions options = {.metric = metric};
      EXPECT_PRED2(same_bytes,
                   order_device_matrix(backend(), {matrix.at(copy.data())}, options, {}),
                   coreset_of_host_copy(matrix, options));
    }
    EXPECT_EQ(owner.fetch(copy.data(), copy.size()), matrix.bytes);
  }
}

TEST_F(PretendGpu, AMatrixIsOrderedWithScoresAsItsHostCopyIs) {
  gpu::Gpu owner(GpuOptions{});
  Random random(1);
  const StoredMatrix matrix = stored_matrix(NumberType::kFloat16, 40, 5, 5, 1);
  const auto copy = ready_copy<std::byte>(owner, matrix.bytes);
  for (const Metric metric : kMetrics) {
    const OrderOptions options = {
        .limit = Share{0.5}, .metric = metric, .scores = random_scores(random, 40, 4)};
    EXPECT_PRED2(same_bytes, order_device_matrix(backend(), {matrix.at(copy.data())}, options, {}),
                 coreset_of_host_copy(matrix, options));
  }
}

TEST_F(PretendGpu, AMatrixIsCentredOrRefusedAsItsHostCopyIs) {
  gpu::Gpu owner(GpuOptions{});
  Random random(1);
  std::vector<double> values(60);
  for (double& value : values) value = 6e9 + random.uniform();
  const OrderOptions options = {.metric = Metric::kEuclidean};
  const auto view = [](const double* data) {
    return MatrixView{data, NumberType::kFloat64, 20, 3, 3};
  };
  const auto together = ready_copy<double>(owner, values);
  EXPECT_PRED2(same_bytes, order_device_matrix(backend(), {view(together.data())}, options, {}),
               coreset(Vectors(view(values.data())), options, {.device = Device::kReference}));
  std::vector<double> strayed = values;
  strayed[21] = 0;
  const auto apart = ready_copy<double>(owner, strayed);
  EXPECT_REFUSED(order_device_matrix(backend(), {view(apart.data())}, options, {}),
                 "row 7 (counting from 0) lies so far");
}

TEST_F(PretendGpu, AMatrixDoesNotPassThroughTheHost) {
  gpu::Gpu owner(GpuOptions{});
  const StoredMatrix matrix = stored_matrix(NumberType::kFloat32, 20, 600, 600, 1);
  const auto copy = ready_copy<std::byte>(owner, matrix.bytes);
  usage.uploaded_bytes = 0;
  order_device_matrix(backend(), {matrix.at(copy.data())}, {.limit = 3}, {});
  EXPECT_LT(usage.uploaded_bytes + usage.downloaded_bytes, matrix.bytes.size() / 8);
}

/// Here queued work runs only when something waits for it, so without the wait there is rubbish.
TEST_F(PretendGpu, AMatrixIsReadAfterTheWorkOnItsStream) {
  gpu::Gpu owner(GpuOptions{});
  const StoredMatrix matrix = stored_matrix(NumberType::kFloat32, 9, 5, 5, 1);
  const Coreset expected = coreset_of_host_copy(matrix, {});
  for (const auto& [given, same] :
       {std::pair<void*, bool>(owner.stream(), false), {owner.stream(), true}, {nullptr, false}}) {
    const gpu::DeviceArray<std::byte> copy(owner, matrix.bytes.size());
    cudaMemcpyAsync(copy.data(), matrix.bytes.data(), copy.size(), cudaMemcpyHostToDevice,
                    given == nullptr ? cuda_on_cpu::legacy_stream() : owner.stream());
    EXPECT_PRED2(same_bytes,
                 order_device_matrix(backend({.stream = same ? given : nullptr}),
                                     {matrix.at(copy.data()), given}, {}, {}),
                 expected);
  }
}

TEST_F(PretendGpu, AMatrixMustBeFiniteAndOnAGpu) {
  const gpu::CurrentDevice current(1);
  gpu::Gpu owner(GpuOptions{.index = 1});
  const std::vector<float> values = {1, 2, 3, INFINITY};
  const auto copy = ready_copy<float>(owner, values);
  DeviceMatrix matrix = {{.data = copy.data(), .rows = 2, .columns = 2, .row_stride = 2}};
  EXPECT_EQ(divgroup_cuda_plugin()->gpu_holding(matrix), 1);
  EXPECT_REFUSED(order_device_matrix(backend({.index = 1}), matrix, {}, {}),
                 "row 1 (counting from 0) holds NaN");
  EXPECT_REFUSED(coreset_on_gpu(matrix, {}, {.device = Device::kCpu}), "only the GPU can read");

  matrix.view.data = values.data();
  EXPECT_REFUSED(divgroup_cuda_plugin()->gpu_holding(matrix), "not in a GPU's memory");
  matrix.view.data = reinterpret_cast<const char*>(copy.data()) + 1;
  EXPECT_REFUSED(coreset_on_gpu(matrix), "not aligned");
  matrix.view.columns = 0;
  EXPECT_REFUSED(coreset_on_gpu(matrix), "0 dimensions");
}

TEST_F(PretendGpu, FallingBackToCublasIsAWarning) {
  gpu::Gpu owner(GpuOptions{});
  const StoredMatrix matrix = stored_matrix(NumberType::kFloat32, 9, 5, 5, 1);
  const auto copy = ready_copy<std::byte>(owner, matrix.bytes);
  machine.wrong_mma = 0;
  std::string warning;
  const OrderOptions options = {.metric = Metric::kEuclidean};
  EXPECT_PRED2(same_bytes,
               order_device_matrix(backend({}, {}), {matrix.at(copy.data())}, options,
                                   {.on_warning = [&](std::string_view text) { warning = text; }}),
               coreset_of_host_copy(matrix, options));
  EXPECT_THAT(warning, testing::HasSubstr("cuBLAS did the work again"));
}

}  // namespace
}  // namespace divgroup::test
