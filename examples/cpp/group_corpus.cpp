// Groups the words of a corpus, and prints the group ids of a sentence.
//
//   group_corpus CORPUS GROUPS SENTENCE
#include <divgroup/divgroup.hpp>
#include <iostream>
#include <string>

int main(int argc, char** argv) try {
  if (argc != 4) {
    std::cerr << "usage: group_corpus CORPUS GROUPS SENTENCE\n";
    return 2;
  }
  const auto vocabulary = divgroup::count_words({argv[1]});
  const auto result = divgroup::group({vocabulary.counts()}, {.groups = std::stoul(argv[2])});
  std::cerr << result.entropy_bits << " of at most " << result.bound_bits << " bits\n";

  const divgroup::Encoder encoder({vocabulary.words(), result.group_of});
  for (const std::uint32_t id : encoder.encode(argv[3])) std::cout << id << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
