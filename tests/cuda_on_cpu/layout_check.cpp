// Prints how many entries of fragments.hpp there are, and how many differ from NVIDIA's CuTe. Its
// layouts map a lane and an element to an index in a column-major matrix.
#include <cstdio>
#include <cute/layout.hpp>
// CuTe's traits need the header above first.
#include <cute/atom/mma_traits_sm75.hpp>
#include <cute/atom/mma_traits_sm80.hpp>

#include "tests/cuda_on_cpu/fragments.hpp"

namespace {

template <class Shape, class Traits>
void compare() {
  int entries = 0;
  int different = 0;
  const auto matrix = [&](auto layout, auto place, int outers, int inners) {
    for (int lane = 0; lane < 32; ++lane) {
      for (int i = 0; i < outers * inners / 32; ++i, ++entries) {
        different += layout(lane, i) != place(lane, i).outer + outers * place(lane, i).inner;
      }
    }
  };
  matrix(typename Traits::ALayout{}, Shape::a, Shape::kRows, Shape::kDepth);
  matrix(typename Traits::BLayout{}, Shape::b, 8, Shape::kDepth);
  matrix(typename Traits::CLayout{}, Shape::d, Shape::kRows, 8);
  std::printf("%d %d\n", entries, different);
}

}  // namespace

int main() {
  compare<cuda_on_cpu::M16N8K32, cute::MMA_Traits<cute::SM80_16x8x32_S32S8S8S32_TN>>();
  compare<cuda_on_cpu::M8N8K16, cute::MMA_Traits<cute::SM75_8x8x16_S32S8S8S32_TN>>();
}
