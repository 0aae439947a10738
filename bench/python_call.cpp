// The C++ side of python_call.py: prints the seconds of the quickest call, and the entropy.
//
//   divgroup_bench_call COUNTS GROUPS CALLS
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>

#include "divgroup/divgroup.hpp"

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const divgroup::Vocabulary vocabulary = divgroup::read_counts(argv[1]);
  const divgroup::GroupOptions options = {.groups = std::stoul(argv[2])};
  auto quickest = std::chrono::duration<double>::max();
  double entropy_bits = 0;
  for (int call = std::stoi(argv[3]); call > 0; --call) {
    const auto start = std::chrono::steady_clock::now();
    entropy_bits =
        divgroup::group({vocabulary.counts()}, options, {divgroup::Device::kCpu}).entropy_bits;
    quickest = std::min<decltype(quickest)>(quickest, std::chrono::steady_clock::now() - start);
  }
  std::printf("%.9f %.17g\n", quickest.count(), entropy_bits);
}
