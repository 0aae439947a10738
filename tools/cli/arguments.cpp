#include "arguments.hpp"

#include <algorithm>

#include "commands.hpp"
#include "flags.hpp"

namespace divgroup::cli {
namespace {

/// Declares one command's flags.
class Command {
 public:
  Command(CLI::App& program, Arguments& arguments, void (*run)(const Arguments&, Console&),
          const std::string& name, const std::string& purpose, const std::string& example)
      : app(*program.add_subcommand(name, purpose)), args(arguments) {
    app.footer("Example:\n  " + example);
    app.parse_complete_callback([&arguments, run] { arguments.command = run; });
    app.add_flag("-q,--quiet", args.quiet, "Print only warnings and errors on standard error");
    add_number<unsigned>(app, "--threads", args.execution.threads, "Threads (default: all cores)");
  }

  void takes_device() {
    add_choice(app, "--device", args.execution.device, "Where to compute; all give the same bytes");
    takes_gpu();
  }

  void takes_gpu() {
    add_setting(app, "--gpu", args.execution.gpu.index, "Which GPU");
    app.add_option("--gpu-memory", args.execution.gpu.memory_limit,
                   "The most GPU memory to use, as in 2GiB")
        ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
        ->check(CLI::Range(std::size_t{0}, std::size_t{1} << 62).description(""))
        ->type_name("SIZE");
  }

  void takes_corpus_options() {
    add_choice(app, "--corpus-format", args.corpus_options.format,
               "With text, a corpus is never refused as JSON or a table");
    app.add_option("--field", args.corpus_options.field, "Read this string of each JSON line")
        ->type_name("NAME")
        ->check([](const std::string& name) { return name.empty() ? "the name is empty" : ""; });
  }

  CLI::Option* takes_corpora() {
    takes_corpus_options();
    return add_files(app, "CORPUS", args.corpora,
                     "Tokenised text, plain or compressed; - is standard input");
  }

  void takes_counts() {
    add_files(app, "--counts", args.counts, "Words and their counts; several files add up")
        ->allow_extra_args(false);
    add_choice(app, "--counts-format", args.counts_options.format, "The form of the counts")
        ->needs("--counts");
    takes_columns("--counts-columns", args.counts_options.columns, "--counts");
  }

  void takes_pruning() {
    add_number<std::uint64_t>(app, "--min-count", args.prune.min_count,
                              "Drop words rarer than this");
    add_number<std::size_t>(app, "--max-words", args.prune.max_words,
                            "Keep only the N most frequent words");
  }

  CLI::Option* takes_vectors() {
    const auto set = [&into = args](const std::vector<std::string>& files) {
      into.vectors = files.front();
      into.more_vectors.assign(files.begin() + 1, files.end());
    };
    CLI::Option* vectors =
        app.add_option_function<std::vector<std::string>>(
               "--vectors", set, "Vectors as text, .npy and more; several files are shards")
            ->type_name("FILE")
            ->check(kFileName)
            ->allow_extra_args(false);
    add_file(app, "--words", args.vectors_options.words,
             "The words of a bare matrix's rows, one a line (default: 0, 1, ...)")
        ->needs(vectors);
    add_choice(app, "--vectors-format", args.vectors_options.format, "The form of the vectors")
        ->needs(vectors);
    takes_columns("--vectors-columns", args.vectors_options.columns, "--vectors");
    app.add_option("--matrix", args.vectors_options.matrix,
                   "Which matrix of an .npz or safetensors file")
        ->type_name("NAME")
        ->needs(vectors);
    return vectors;
  }

  CLI::Option* takes_scores() {
    CLI::Option* scores = add_file(app, "--scores", args.scores,
                                   "How good each row is: numbers by row, or a table by word");
    takes_columns("--scores-columns", args.scores_options.columns, "--scores");
    return scores;
  }

  CLI::Option* takes_grouping(const std::string& flag, const std::string& help) {
    CLI::Option* grouping = add_file(app, flag, args.grouping, help);
    add_choice(app, "--grouping-format", args.grouping_options.format, "The form of the grouping")
        ->needs(grouping);
    takes_columns("--grouping-columns", args.grouping_options.columns, flag);
    return grouping;
  }

  void takes_columns(const std::string& own_flag, std::string& own, const std::string& table) {
    if (app.get_option_no_throw("--columns") == nullptr) {
      app.add_option("--columns", args.columns, "A table's columns, by name or by number from 1")
          ->type_name("WORD,VALUE");
    }
    app.add_option(own_flag, own, "--columns for " + table + " alone")
        ->type_name("WORD,VALUE")
        ->needs(table);
  }

  void takes_keep_entropy() {
    add_number<double>(app, "--keep-entropy", args.group.keep_entropy,
                       "The fewest groups that keep this share, 0 to 1, of the words' entropy")
        ->type_name("SHARE");
  }

  void takes_output() {
    add_file(app, "-o,--output", args.output, "Where to write (default: standard output)");
  }

  CLI::App& app;
  Arguments& args;
};

void declare_count(CLI::App& program, Arguments& args) {
  Command count(program, args, run_count, "count", "Count the words of a corpus",
                "divgroup count corpus.txt.gz --min-count 2 -o counts.tsv");
  count.takes_corpora()->required();
  count.takes_pruning();
  count.takes_output();
}

void declare_group(CLI::App& program, Arguments& args) {
  Command group(program, args, run_group, "group", "Split a vocabulary into groups",
                "divgroup group corpus.txt --groups 4000 -o groups.tsv");
  CLI::App& app = group.app;
  group.takes_corpora();
  add_choice(app, "--method", args.group.method, "How to group");
  add_number<std::size_t>(app, "--groups", args.group.groups,
                          "How many groups (default: one for each Metaphone code)");
  group.takes_keep_entropy();
  add_number<std::size_t>(app, "--per-word", args.group.per_word,
                          "How many different groups each word gets (default: 1)")
      ->type_name("K");
  app.add_flag("--balance-each", args.group.balance_each,
               "Make the loads even within each corpus and --counts file");
  add_number<std::size_t>(app, "--vocab-size", args.vocab_size,
                          "Give every token id below N a row, as a model's table has");
  group.takes_output();
  app.add_flag("--keepdims", args.grouping_output.keepdims,
               "With one group a word, write a .npy array as V x 1");
  group.takes_counts();
  group.takes_vectors();
  add_choice(app, "--metric", args.group.metric, "How --method distance measures");
  group.takes_pruning();
  add_setting(app, "--seed", args.group.seed, "For the methods that draw at random");
  app.add_option("--pin", args.words, "Give this word a group of its own, numbered from 0")
      ->type_name("WORD")
      ->allow_extra_args(false);
  group.takes_grouping("--init", "Start the entropy search from this grouping");
  app.add_flag("--freeze", args.group.freeze, "Add the new words to --init, and move or drop none");
  add_setting(app, "--tolerance", args.group.tolerance, "Stop at gains of this many bits");
  add_setting(app, "--effort", args.group.effort,
              "The passes of diverse, or rounds of moves with a table");
  add_setting(app, "--entropy-slack", args.group.entropy_slack, "The bits that diverse may give up")
      ->type_name("BITS");
  add_file(app, "--report", args.report, "Also write the summary as JSON");
  group.takes_device();
}

void declare_sweep(CLI::App& program, Arguments& args) {
  Command sweep(program, args, run_sweep, "sweep", "Show what each number of groups keeps",
                "divgroup sweep corpus.txt --html sweep.html");
  sweep.takes_corpora();
  add_numbers(sweep.app, "--groups", args.numbers,
              "The numbers to try (default: 2, 5, 10, 20, ...)")
      ->allow_extra_args(false);
  sweep.takes_keep_entropy();
  sweep.takes_counts();
  sweep.takes_pruning();
  sweep.app.add_flag("--json", args.json, "Print JSON");
  add_file(sweep.app, "--html", args.html, "Also write a page with a plot");
  sweep.takes_output();
}

void declare_show(CLI::App& program, Arguments& args) {
  Command show(program, args, run_show, "show", "Show a word's groups, or a group's words",
               "divgroup show --grouping groups.tsv cat dog --counts counts.tsv");
  CLI::App& app = show.app;
  app.add_option("WORD", args.words, "Put -- before a word that starts with a dash");
  show.takes_grouping("--grouping", "The grouping to look into")->required();
  add_numbers(app, "--group", args.numbers, "Groups to list")->allow_extra_args(false);
  show.takes_counts();
  add_files(app, "--corpus", args.corpora, "Text to take the counts from")->allow_extra_args(false);
  show.takes_corpus_options();
  add_number<std::size_t>(
      app, "--limit", args.limit,
      fmt::format("The most words to list of a group (default: {}, or all for --group)",
                  kShownForAWord));
  app.add_flag("--json", args.json, "Print JSON");
  show.takes_output();
}

void declare_order(CLI::App& program, Arguments& args) {
  Command order(program, args, run_order, "order", "List words farthest first, or pick a coreset",
                "divgroup order --vectors glove.txt --first the --limit 20");
  order.takes_vectors()->required()->allow_extra_args();
  order.takes_scores();
  add_number<double>(
      order.app, "--diversity", args.order.options.diversity,
      fmt::format("From 0, scores alone, to 1, distance alone (default: {})", kDefaultDiversity))
      ->type_name("L");
  add_choice(order.app, "--metric", args.order.options.metric, "How to measure distance");
  CLI::Option* first =
      order.app
          .add_option_function<std::string>(
              "--first", [&args](const std::string& word) { args.order.first = word; },
              "The first word (default: the best score, or the seed's choice)")
          ->type_name("WORD");
  add_file(order.app, "--start", args.order.start_file,
           "Words already chosen, one a line; write only new ones")
      ->excludes(first);
  add_amount(order.app, "--limit", args.order.options.limit,
             "Stop after N new words, or a share such as 5%");
  add_number<double>(order.app, "--radius", args.order.options.radius,
                     "Pick no word within R of a pick")
      ->type_name("R");
  order.app.add_flag("--distances", args.distances,
                     "Write each word's distance to its nearest earlier pick");
  add_file(order.app, "--assign", args.report, "Also write every word and its nearest pick");
  add_file(order.app, "--html", args.html,
           "Also write a page that sets the picks beside random rows");
  add_setting(order.app, "--seed", args.order.options.seed, "Chooses the first word");
  order.takes_output();
  order.takes_device();
}

void declare_medoids(CLI::App& program, Arguments& args) {
  Command medoids(program, args, run_medoids, "medoids", "Pick k rows that stand for the rest",
                  "divgroup medoids --vectors embeddings.npy -k 5% -o picks.npy");
  CLI::App& app = medoids.app;
  medoids.takes_vectors()->required()->allow_extra_args();
  add_amount(app, "-k", args.medoids.k, "How many to pick, or a share such as 5%")->required();
  add_choice(app, "--metric", args.medoids.metric, "How to measure distance");
  medoids.takes_scores();
  add_file(app, "--assign", args.report, "Also write every word and its nearest pick");
  add_file(app, "--html", args.html, "Also write a page that sets the picks beside random rows");
  add_setting(app, "--effort", args.medoids.effort,
              "More takes longer, and covers a little better");
  add_setting(app, "--seed", args.medoids.seed, "Chooses the picks to start from");
  medoids.takes_output();
  medoids.takes_device();
}

void declare_encode(CLI::App& program, Arguments& args) {
  Command encode(program, args, run_encode, "encode", "Write a corpus with its words' group ids",
                 "divgroup encode --grouping groups.tsv corpus.txt --format concat -o train.src");
  CLI::App& app = encode.app;
  encode.takes_corpora()->expected(1)->description("Tokenised text (default: standard input)");
  encode.takes_grouping("--grouping", "What `divgroup group` wrote")->required();
  add_choice(app, "--format", args.encode.format, "How to write the ids");
  add_choice(app, "--unknown", args.encode.unknown, "What a word without a group gets");
  app.add_option("--prefix", args.encode.prefix,
                 "Text before each id (default: none, or g for marian)");
  add_file(app, "--marian-vocab", args.report, "Also write Marian's factored vocabulary (.fsv)");
  encode.takes_output();
}

void declare_eval(CLI::App& program, Arguments& args) {
  Command eval(program, args, run_eval, "eval", "Measure how good a grouping is",
               "divgroup eval --grouping groups.tsv corpus.txt --html report.html");
  eval.takes_corpora();
  eval.takes_grouping("--grouping", "The grouping to measure")->required();
  eval.takes_counts();
  eval.takes_vectors();
  add_files(eval.app, "--held-out", args.eval.held_out,
            "Text to recover from its ids, by a bigram model of the corpus")
      ->allow_extra_args(false);
  eval.app.add_flag("--scan", args.eval.scan, "Find the best single operation left");
  eval.app.add_flag("--json", args.json, "Print JSON");
  add_file(eval.app, "--html", args.html, "Also write a page with plots and sample groups");
  eval.takes_device();
}

void declare_select(CLI::App& program, Arguments& args) {
  Command select(program, args, run_select, "select", "Pick k faithful yet diverse paraphrases",
                 "divgroup select --method dips -k 5 candidates.jsonl -o selected.jsonl");
  CLI::App& app = select.app;
  SelectOptions& options = args.select;
  add_file(app, "FILE", args.candidates,
           R"(Lines of {"source": "...", "candidates": ["...", ...]} (default: standard input))");
  add_choice(app, "--method", options.method, "How to select");
  add_number<std::size_t>(app, "-k", options.k, "How many to pick on each line")->required();
  select.takes_output();
  CLI::Option* vectors = select.takes_vectors();
  add_choice(app, "--similarity", options.similarity, "How to compare two words' vectors")
      ->needs(vectors);
  add_setting(app, "--sigma", options.sigma, "The Gaussian's width")->needs(vectors);
  DipsOptions& dips = options.dips;
  add_setting(app, "--lambda", dips.lambda, "dips: from 0, diversity, to 1, fidelity");
  add_setting(app, "--l1", dips.l1, "dips: weight of shared n-grams");
  add_setting(app, "--l2", dips.l2, "dips: weight of similar words");
  add_setting(app, "--d1", dips.d1, "dips: weight of distinct n-grams");
  add_setting(app, "--d2", dips.d2, "dips: weight of edit closeness");
  add_setting(app, "--alpha", dips.alpha, "dips: L1 counts an n-gram X^n");
  add_setting(app, "--beta", dips.beta, "dips: D1 counts an n-gram X^n");
  app.add_flag("--facility-location", dips.facility_location,
               "dips: D2 counts only each candidate's closest pick");
  app.add_flag("--sample", options.sample, "dpp: draw a sample, not the greedy mode");
  add_setting(app, "--seed", options.seed, "For --sample");
}

void declare_devices(CLI::App& program, Arguments& args) {
  Command devices(program, args, run_devices, "devices", "List the CPU and the GPUs",
                  "divgroup devices --check");
  devices.app.add_flag("--check", args.check, "Check that the devices agree, and time them");
  devices.takes_gpu();
}

/// --columns serves the tables that have no flag of their own.
void share_columns(Arguments& args) {
  if (args.columns.empty()) return;
  const int kinds = (args.counts.empty() ? 0 : 1) + (args.grouping.empty() ? 0 : 1) +
                    (args.vectors.empty() ? 0 : 1) + (args.scores.empty() ? 0 : 1);
  if (kinds == 0) throw OptionError("--columns goes with --counts, --vectors or a grouping");
  const bool shared = kinds > 1;
  const auto apply = [&](auto& options) {
    if (!options.columns.empty()) return;
    options.columns = args.columns;
    options.shared_columns = shared;
  };
  apply(args.counts_options);
  apply(args.grouping_options);
  apply(args.vectors_options);
  apply(args.scores_options);
}

}  // namespace

std::vector<std::filesystem::path> Arguments::inputs() const {
  std::vector all = {vectors, vectors_options.words, grouping, scores, order.start_file};
  all.insert(all.end(), more_vectors.begin(), more_vectors.end());
  all.insert(all.end(), corpora.begin(), corpora.end());
  all.insert(all.end(), counts.begin(), counts.end());
  all.insert(all.end(), eval.held_out.begin(), eval.held_out.end());
  if (command == run_encode && corpora.empty()) all.emplace_back("-");
  if (command == run_select) all.push_back(candidates);
  return all;
}

std::optional<Arguments> parse_arguments(int argc, const char* const* argv) {
  Arguments args;
  args.execution.terms = Terms::kFlags;
  CLI::App program("Splits a vocabulary into groups of dissimilar words.", "divgroup");
  program.set_version_flag("--version", fmt::format("divgroup {}", version()));
  program.require_subcommand(0, 1);
  program.get_formatter()->column_width(28);
  for (const auto declare :
       {declare_count, declare_group, declare_sweep, declare_show, declare_order, declare_medoids,
        declare_encode, declare_eval, declare_select, declare_devices}) {
    declare(program, args);
  }
  program.footer(
      "Example:\n  divgroup group corpus.txt -o groups.tsv\n  divgroup encode --grouping "
      "groups.tsv corpus.txt");
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    program.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw OptionError(error.what());
  }
  if (args.command == nullptr) throw OptionError("name a command, such as group");
  if (std::ranges::count(args.inputs(), "-") > 1) {
    throw OptionError("only one input can come from standard input");
  }
  if (!args.corpus_options.field.empty() && args.corpora.empty() && args.command != run_encode) {
    throw OptionError("--field goes with a corpus");
  }
  share_columns(args);
  return args;
}

}  // namespace divgroup::cli
