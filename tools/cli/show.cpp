#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_show(const Arguments& args, Console& console) {
  if (args.words.empty() && args.numbers.empty()) throw OptionError("show needs a word or --group");
  Outputs outputs(args);
  const Grouping grouping = read_grouping(args.grouping, args.grouping_options, args.execution);
  const Vocabulary counts = tabulate_files(args.source_files(), {}, args.execution).vocabulary;
  const Report report =
      show(grouping, {args.words, args.numbers, counts.size() > 0 ? &counts : nullptr, args.limit});
  console.erase_bar();
  outputs.result.write(args.json ? report.json() : report.text());
  outputs.commit();
}

}  // namespace divgroup::cli
