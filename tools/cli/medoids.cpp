#include "commands.hpp"
#include "output.hpp"

namespace divgroup::cli {

void run_medoids(const Arguments& args, Console& console) {
  Outputs outputs(args, Content::kTableOrArray, Content::kTableOrArray);
  commands::MedoidsRequest request = {args.medoids, outputs.page.has_value()};
  request.options.assign = outputs.report.has_value();
  const auto [words, found, report, coverage] = commands::medoids(args, request, args.execution);
  console.erase_bar();
  write_order(words, found.picks, outputs.result);
  if (outputs.report && found.cover)
    write_assignment(words, {found.picks, {}, found.cover->nearest}, *outputs.report);
  if (outputs.page && coverage)
    outputs.page->write(html_report(*coverage, input_name(args.vectors.filename())));
  outputs.commit();
  console.summarise(report);
}

}  // namespace divgroup::cli
