#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_medoids(const Arguments& args, Console& console) {
  Outputs outputs(args, Content::kTableOrArray, Content::kTableOrArray);
  MedoidsOptions options = args.medoids;
  options.assign = outputs.report.has_value();
  const auto [words, found, report] = commands::medoids(args, options, args.execution);
  console.erase_bar();
  write_order(words, found.picks, outputs.result);
  if (outputs.report && found.cover)
    write_assignment(words, {found.picks, {}, found.cover->nearest}, *outputs.report);
  outputs.commit();
  console.summarise(report);
}

}  // namespace divgroup::cli
