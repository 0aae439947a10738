#include <fmt/format.h>

#include "commands.hpp"
#include "inputs.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_order(const Arguments& args, Console& console) {
  Output output(args.output);
  const auto [words, vectors] = read_vectors(args.vectors, args.vectors_options, args.execution);
  OrderOptions options = args.order;
  if (args.first_word) {
    options.first = index_of(words, *args.first_word, "--first");
    if (vectors.is_missing(*options.first)) {
      throw InputError(
          fmt::format("--first {:?}: its vector is zero; choose another word", *args.first_word));
    }
  }
  const std::vector<std::uint32_t> order = farthest_first(vectors, options, args.execution);

  console.erase_bar();
  write_order(words, order, output);
  output.commit();
  console.note("words ordered", with_share(order.size(), words.size()));
  console.note("dimensions", with_commas(vectors.dimensions()));
  if (const std::size_t missing = words.size() - count_present(vectors); missing > 0) {
    console.note("without vectors", with_commas(missing) + ", which come last");
  }
}

}  // namespace divgroup::cli
