#include "kernels/runtime/gpu.hpp"
#include "sampling/medoids/device_medoids.hpp"
#include "tests/cuda_on_cpu/runtime.hpp"
#include "tests/kernels/pretend_gpu.hpp"
#include "tests/support/device_matrices.hpp"

namespace divgroup::test {
namespace {

TEST_F(PretendGpu, AMatrixHasTheMedoidsOfItsHostCopy) {
  gpu::Gpu owner(GpuOptions{});
  std::size_t turn = 0;
  for (const StoredMatrix& matrix : awkward_matrices(21, 7)) {
    const auto copy = ready_copy<std::byte>(owner, matrix.bytes);
    const MedoidsOptions options = {.k = 3, .metric = kMetrics[turn++ % 2], .assign = true};
    EXPECT_EQ(
        medoids_of_device_matrix(*backend(), {matrix.at(copy.data())}, options, {}),
        medoids(Vectors(matrix.at(matrix.bytes.data())), options, {.device = Device::kReference}));
  }
}

TEST_F(PretendGpu, MedoidsLeaveAMatrixOnTheDevice) {
  gpu::Gpu owner(GpuOptions{});
  const StoredMatrix matrix = stored_matrix(NumberType::kFloat64, 20, 1000, 1000, 1);
  const auto copy = ready_copy<std::byte>(owner, matrix.bytes);
  usage.uploaded_bytes = 0;
  medoids_of_device_matrix(*backend(), {matrix.at(copy.data())}, {.k = 3}, {});
  EXPECT_LT(usage.uploaded_bytes + usage.downloaded_bytes, matrix.bytes.size() / 8);
}

}  // namespace
}  // namespace divgroup::test
