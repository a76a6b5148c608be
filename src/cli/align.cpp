#include "cli/align.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "align/divided.hpp"
#include "align/fields.hpp"
#include "align/pair_list.hpp"
#include "base/indices.hpp"
#include "base/words.hpp"
#include "cli/run.hpp"
#include "io/cells.hpp"

namespace lanewise::cli {
namespace {

constexpr std::size_t most_plotted_pairs = 12, most_json_pairs = 1'000'000;

Json json_field(const auto& value) { return value; }
Json json_field(align::Probability probability) { return probability.value(); }
Json json_field(std::optional<double> number) { return number ? Json(*number) : Json(); }

struct Align {
  CommonOptions common;
  SignificanceOptions options;
  std::string query_path, subject_path, output, plot_path;
  std::string encoding = "UTF-8";
  bool show = false;

  std::vector<Sequence> queries, subjects;
  SignificanceResult result;

  std::vector<Sequence> read(const std::string& path, Run& run) const {
    run.require_for_all_ranks(path);
    SequenceFile file = read_sequences(path, {encoding}, run.context());
    run.absorb(file.report);
    return std::move(file.sequences);
  }

  ShownPair shown(const PairSignificance& pair) const {
    return {pair, queries[pair.query], subjects[pair.subject], result};
  }

  /// Hands over the text of all pairs in pieces, so that it is never whole in memory.
  void write_pairs(const Executor& executor, const auto& text_of, const auto& write) const {
    constexpr std::size_t wave = 16'384, grain = 256;
    for (std::size_t first = 0; first < result.pairs.size(); first += wave) {
      const std::span pairs =
          std::span(result.pairs).subspan(first, std::min(wave, result.pairs.size() - first));
      const auto parts = executor.map_chunks(pairs.size(), grain, [&](std::size_t begin, std::size_t end) {
        std::string text;
        for (std::size_t i = begin; i < end; ++i) text += text_of(shown(pairs[i]));
        return text;
      });
      for (const std::string& part : parts) write(part);
    }
  }

  void write_table(const Executor& executor, char delimiter, const auto& write) const {
    write(table_header(shown(result.pairs[0]), delimiter, show));
    write_pairs(
        executor, [&](const ShownPair& pair) { return table_row(pair, delimiter, show); }, write);
  }

  /// A pair's shuffles are the same alone, so the few that are plotted are made again rather than all kept.
  void write_plot(OutputFile& file, Run& run) const {
    std::vector<std::uint32_t> order = all_indices(result.pairs.size());
    if (order.size() > most_plotted_pairs) {
      std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return result.pairs[i].log10_p; });
      order.resize(most_plotted_pairs);
      run.note(fmt::format("The plot has the {} pairs with the lowest P.", order.size()));
    }
    SignificanceOptions again = options;
    again.alphabet = result.alphabet;
    again.keep_shuffled_scores = true;
    figure::Drawing drawing;
    for (const std::uint32_t i : order) {
      const ShownPair pair = shown(result.pairs[i]);
      if (!pair.found.shuffled_scores.empty()) {
        plot_pair(drawing, pair);
      } else {
        const SignificanceResult alone =
            significance({&pair.query, 1}, {&pair.subject, 1}, again, run.context());
        plot_pair(drawing, {alone.pairs[0], pair.query, pair.subject, result});
      }
    }
    file.write(drawing.bytes_for(file.path()));
  }

  Json json_keys() const {
    Json pairs = Json::array();
    for (const PairSignificance& found : result.pairs) {
      const ShownPair pair = shown(found);
      Json& fields = pairs.emplace_back();
      align::for_each_field(found, pair.query, pair.subject, result,
                            [&](const char* name, const auto& value) { fields[name] = json_field(value); });
      if (!show) continue;
      const AlignedLetters rows = aligned_letters(found.alignment, pair.query, pair.subject);
      fields["query_aligned"] = rows.query;
      fields["subject_aligned"] = rows.subject;
    }
    double seconds = 0;
    for (const Stage& stage : result.report.stages) seconds += stage.name == "device" ? 0 : stage.seconds;
    return {{"alphabet", result.alphabet == Alphabet::dna ? "dna" : "protein"},
            {"gcups", result.cells / seconds / 1e9},
            {"pairs", std::move(pairs)}};
  }

  void operator()() {
    Run run(common);
    const std::vector inputs{query_path, subject_path, options.matrix};
    OutputFile* file = output.empty() ? nullptr : &run.output(output, {".tsv", ".csv"}, inputs);
    OutputFile* plot = plot_path.empty() ? nullptr : &run.output(plot_path, {".svg", ".png"}, inputs);
    queries = read(query_path, run);
    subjects = subject_path == query_path ? queries : read(subject_path, run);
    const std::size_t pairs = align::PairList(queries, subjects, options.paired).size();
    if (common.json && pairs > most_json_pairs) {
      throw InputError(
          fmt::format("--json is limited to {} pairs, and these are {}; leave it out for a table",
                      most_json_pairs, pairs));
    }
    options.seed = common.seed;
    options.keep_shuffled_scores = plot != nullptr && pairs <= most_plotted_pairs;
    result = significance(queries, subjects, options, run.context(), run.ranks());
    if (!run.ranks().is_first()) return;
    run.absorb(result.report);

    Executor& executor = run.executor();
    if (plot != nullptr) executor.timed("plot", [&] { write_plot(*plot, run); });
    if (file != nullptr) {
      executor.timed("write", [&] {
        write_table(executor, ending_of(output) == ".csv" ? ',' : '\t',
                    [&](const std::string& text) { file->write(text); });
      });
    }
    run.finish(common.json ? json_keys() : Json::object(), "");
    if (common.json) return;
    if (file != nullptr) {
      print_result(
          fmt::format("{}, scored with {}\n{}\n", counted(pairs, "pair"), describe_scoring(result), output));
    } else if (show) {
      write_pairs(executor, pair_report, print_result);
    } else {
      write_table(executor, '\t', print_result);
    }
  }
};

void declare_scoring(Command& command, SignificanceOptions& options) {
  const auto whole = [&](const std::string& name, std::optional<int>& target, std::string help) {
    command.options.push_back({name, "N", std::move(help), [name, &target](const std::string& value) {
                                 target = parse_whole<int>(value.substr(value.starts_with('+') ? 1 : 0));
                                 if (!target)
                                   throw InputError(
                                       fmt::format("{} takes a whole number, not '{}'", name, value));
                               }});
  };
  command.text("--matrix", "NAME|FILE", options.matrix,
               "Such as BLOSUM45 or PAM250, or a file in NCBI's layout (default BLOSUM62)");
  whole("--gap-open", options.gap_open, "A gap of k letters costs open + k x extend (default 11; DNA 5)");
  whole("--gap-extend", options.gap_extend, "(default 1; DNA 2)");
  command.choice(
      "--alphabet", {"auto", "protein", "dna"},
      [&](std::size_t i) { options.alphabet = static_cast<Alphabet>(i); },
      "What the letters are (default auto)");
  whole("--match", options.match, "DNA: the score of equal bases (default 2)");
  whole("--mismatch", options.mismatch, "DNA: the score of unequal bases (default -3)");
  command.choice(
      "--strand", {"both", "plus"}, [&](std::size_t i) { options.both_strands = i == 0; },
      "DNA: whether to try the reverse complement too (default both)");
}

void declare_shuffles(Command& command, SignificanceOptions& options) {
  command.count_or_auto(
      "--shuffles", options.shuffles,
      "Of each subject (default 1000); auto stops once E is clearly on one side of --alpha");
  command.number("--alpha", 0, options.alpha, "The line for --shuffles auto (default 0.05)");
  command.count(
      "--window", 2, SIZE_MAX, [&](std::size_t n) { options.window = n; },
      "Shuffle within runs of this many letters, which keeps local composition");
  command.flag("--dinucleotide", options.dinucleotide, "DNA: shuffles keep the count of each two neighbours");
  command.number("--db-size", 1, options.database_size,
                 "How many sequences were searched; E is P times this (default 1)");
}

}  // namespace

Command align_command() {
  const auto job = std::make_shared<Align>();
  Command command{"align",
                  "Tell whether sequences are related, or align as well by chance",
                  "lanewise align examples/query.fa examples/subjects.fa --show --plot shuffles.png",
                  {},
                  [job] { (*job)(); }};
  command.text("QUERIES", "FILE", job->query_path, "FASTA, or a position-specific matrix from PSI-BLAST");
  command.text("SUBJECTS", "FILE", job->subject_path, "FASTA; these are the ones shuffled");
  command.text("-o,--output", "FILE", job->output,
               "A row for each pair, as .tsv or .csv (default: TSV on stdout)");
  command.flag("--paired", job->options.paired,
               "The first with the first, and so on, in place of all with all");
  command.flag("--show", job->show,
               "Print the alignments to be read; with -o or --json, add their letters there");
  command.text("--plot", "FILE", job->plot_path, "Draw the shuffles' scores and the curve, as .svg or .png");
  declare_scoring(command, job->options);
  declare_shuffles(command, job->options);
  command.text("--encoding", "NAME", job->encoding, "Such as windows-1252 or UTF-16 (default UTF-8)");
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
