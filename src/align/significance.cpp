// Pairwise statistical significance (Agrawal, Brendel and Huang, 2008): align a pair, score the query against
// shuffles of the subject, and fit a curve to those scores.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "align/alphabet.hpp"
#include "align/batch.hpp"
#include "align/divided.hpp"
#include "align/pair_list.hpp"
#include "align/scoring.hpp"
#include "align/trace.hpp"
#include "align/verdict.hpp"
#include "gpu/choose.hpp"
#include "io/cells.hpp"

namespace lanewise {
namespace align {
namespace {

/// With `shuffles` unset, a pair starts with the first number, and doubles it up to the second.
constexpr std::size_t first_round = 128, last_round = 16'384;
/// A wave of pairs is in memory together, and keeps a large GPU busy.
constexpr std::size_t wave_pairs = 4096, wave_letters = 4'000'000, wave_scores = 16'000'000;
/// About where a GPU repays its start; an estimate.
constexpr double cells_for_a_gpu = 5e11;

/// A pair whose shuffles are being scored.
struct OpenPair {
  std::size_t index = 0;
  std::vector<Profile> strands;
  std::optional<Subject> subject;
  /// For each strand.
  std::vector<std::vector<std::int32_t>> scores;
  bool is_settled = false;
};

class Assessor {
 public:
  Assessor(const PairList& list, const Scoring& scoring, const SignificanceOptions& options,
           SignificanceResult& result, fpga::Transport* core, Ranks& ranks, Executor& executor)
      : list_(list),
        scoring_(scoring),
        options_(options),
        result_(result),
        core_(core),
        ranks_(ranks),
        executor_(executor) {}

  void assess_all() {
    result_.pairs.assign((list_.size() + ranks_.count() - 1 - ranks_.rank()) / ranks_.count(), {});
    result_.cells = 0;
    for (std::size_t next = ranks_.rank(); next < list_.size();) {
      std::vector<OpenPair> wave = take_wave(next);
      for_each_pair("align", wave, [&](OpenPair& pair) { return prepare_and_align(pair); });
      std::size_t done = 0, wanted = options_.shuffles.value_or(first_round);
      for (; !wave.empty(); done = std::exchange(wanted, 2 * wanted)) {
        executor_.timed("shuffles", [&] { score_shuffles(wave, done, wanted); });
        for_each_pair("fit", wave, [&](OpenPair& pair) { return judge_scores(pair); });
        std::erase_if(wave, [](const OpenPair& pair) { return pair.is_settled; });
      }
    }
    gather_pairs(result_.pairs, ranks_);
    result_.cells = ranks_.sum(result_.cells), overflowed_ = ranks_.sum(overflowed_);
    if (overflowed_ > 0)
      executor_.note(
          fmt::format("{} shuffle(s) overflowed in the core, and were scored on the CPU.", overflowed_));
  }

 private:
  std::vector<OpenPair> take_wave(std::size_t& next) const {
    const std::size_t most =
        std::clamp<std::size_t>(wave_scores / options_.shuffles.value_or(1), 1, wave_pairs);
    std::vector<OpenPair> wave;
    for (std::size_t letters = 0; next < list_.size() && wave.size() < most && letters < wave_letters;
         next += ranks_.count()) {
      wave.emplace_back().index = next;
      letters += list_.query(next).letters.size() + list_.subject(next).letters.size();
    }
    return wave;
  }

  template <class Body>
  void for_each_pair(std::string_view stage, std::vector<OpenPair>& wave, const Body& body) {
    executor_.timed(stage, [&] {
      Trace::count(total_of(
          executor_.map_chunks(wave.size(), 1, [&](std::size_t i, std::size_t) { return body(wave[i]); })));
    });
  }

  Work prepare_and_align(OpenPair& pair) const {
    const Sequence &query = list_.query(pair.index), &subject = list_.subject(pair.index);
    pair.strands = scoring_.strands_of(query);
    pair.subject.emplace(encode(subject.letters, scoring_.alphabet()), options_.window, options_.dinucleotide,
                         options_.seed);
    pair.scores.resize(pair.strands.size());

    PairSignificance& found = result_.pairs[pair.index / ranks_.count()];
    found.query = list_.query_index(pair.index);
    found.subject = list_.subject_index(pair.index);
    Alignment& best = found.alignment = trace_alignment(pair.strands[0], pair.subject->letters, executor_);
    if (pair.strands.size() > 1) {
      Alignment other = trace_alignment(pair.strands[1], pair.subject->letters, executor_);
      if (other.score > best.score) {
        const std::size_t mirror = query.letters.size() + 1;
        other.query_start = mirror - std::exchange(other.query_end, mirror - other.query_start);
        other.minus_strand = true;
        best = std::move(other);
      }
    }
    const AlignedLetters rows = aligned_letters(best, query, subject);
    for (std::size_t i = 0; i < best.length; ++i)
      best.identical += are_identical(rows.query[i], rows.subject[i], scoring_.alphabet()) ? 1 : 0;
    const std::size_t cells = pair.strands.size() * query.letters.size() * subject.letters.size();
    return Work::of_integers(operations_a_cell * static_cast<double>(cells), sizeof(std::int32_t));
  }

  void score_shuffles(std::vector<OpenPair>& wave, std::size_t first, std::size_t end) {
    std::vector<Job> jobs;
    for (OpenPair& pair : wave) {
      for (std::size_t strand = 0; strand < pair.strands.size(); ++strand) {
        pair.scores[strand].resize(end);
        jobs.push_back(
            {&pair.strands[strand], &*pair.subject, first, std::span(pair.scores[strand]).subspan(first)});
      }
    }
    // Later rounds cannot be foreseen, so only the first moves the bar.
    const double all = list_.total_area() * static_cast<double>(end * wave[0].strands.size()) /
                       static_cast<double>(ranks_.count());
    const auto count = [&](double cells) {
      result_.cells += cells;
      if (first == 0) executor_.progress("shuffles", std::min(1.0, progress_ += cells / all));
    };
    if (core_ != nullptr) {
      overflowed_ += score_on_fpga(jobs, *core_, executor_, count);
    } else {
      (executor_.device() != nullptr ? score_on_gpu : score_on_cpu)(jobs, executor_, count);
    }
  }

  Work judge_scores(OpenPair& pair) const {
    std::vector<std::int32_t>& best = pair.scores[0];
    std::ranges::transform(best, pair.scores.back(), best.begin(), std::ranges::max);
    PairSignificance& found = result_.pairs[pair.index / ranks_.count()];
    const bool is_open = judge(found, best, list_.area(pair.index), options_);
    pair.is_settled = options_.shuffles || !is_open || best.size() >= last_round;
    const Work work{0, static_cast<double>(pair.scores.size() * std::span(best).size_bytes())};
    if (pair.is_settled && options_.keep_shuffled_scores) found.shuffled_scores = std::move(best);
    return work;
  }

  const PairList& list_;
  const Scoring& scoring_;
  const SignificanceOptions& options_;
  SignificanceResult& result_;
  fpga::Transport* core_;
  Ranks& ranks_;
  Executor& executor_;
  std::size_t overflowed_ = 0;
  double progress_ = 0;
};

void check_options(const SignificanceOptions& options) {
  if (options.shuffles == 0U || options.shuffles > max_shuffles)
    throw InputError(fmt::format("shuffles must be from 1 to {}, not {}", max_shuffles, *options.shuffles));
  if (!(options.alpha > 0 && std::isfinite(options.alpha)))
    throw InputError(fmt::format("alpha must be above 0, not {}", options.alpha));
  if (!(options.database_size >= 1 && std::isfinite(options.database_size)))
    throw InputError(fmt::format("the database size must be 1 or more, not {}", options.database_size));
  if (options.window == 1)
    throw InputError("a window of 1 shuffles nothing; take 2 or more, such as 10 or 20");
  if (options.window > 0 && options.dinucleotide)
    throw InputError("shuffles keep either windows or dinucleotides; leave one out");
}

void note_fits(const PairList& list, const SignificanceResult& result, Executor& executor) {
  const auto note = [&](std::string_view opening, std::string_view consequence, const auto& applies) {
    const auto count = std::ranges::count_if(result.pairs, applies);
    if (count == 0) return;
    const std::size_t first = std::ranges::find_if(result.pairs, applies) - result.pairs.begin();
    executor.note(fmt::format(
        "{} '{}' and '{}'{}{}", opening, excerpt(list.query(first).name), excerpt(list.subject(first).name),
        count > 1 ? fmt::format(" and {} more of the {} pairs", count - 1, list.size()) : "", consequence));
  };
  note("The curve fits the shuffles badly for", ". P goes by their count there, which more shuffles sharpen.",
       [](const PairSignificance& pair) { return pair.fit == FitQuality::poor; });
  note("No curve could be fitted for",
       ", since there are too few shuffles or different scores. P is the empirical one there.",
       [](const PairSignificance& pair) { return pair.fit == FitQuality::none; });
  // Where chance alignments stay local, K is below about 1.
  note("Chance alone gives long alignments for",
       ", which can hide a real one. Raise the gap costs, or lower the scores.",
       [](const PairSignificance& pair) {
         return pair.curve && pair.curve->k > 5 && pair.alignment.length >= 50;
       });
}

}  // namespace
}  // namespace align

SignificanceResult significance(std::span<const Sequence> queries, std::span<const Sequence> subjects,
                                const SignificanceOptions& options, const Context& context) {
  return significance(queries, subjects, options, context, Ranks::alone());
}

SignificanceResult significance(std::span<const Sequence> queries, std::span<const Sequence> subjects,
                                const SignificanceOptions& options, const Context& context, Ranks& ranks) {
  align::check_options(options);
  const align::PairList list(queries, subjects, options.paired);
  const double cells = list.total_area() * static_cast<double>(options.shuffles.value_or(align::first_round));
  SignificanceResult result;
  const auto job = [&](Executor& executor, fpga::Transport* core) {
    const align::Scoring scoring(queries, subjects, options, executor);
    result.alphabet = scoring.alphabet();
    result.matrix = scoring.name();
    result.gap_open = scoring.gaps().open;
    result.gap_extend = scoring.gaps().extend;
    if (core != nullptr) align::check_for_align_core(subjects, *core);
    align::Assessor(list, scoring, options, result, core, ranks, executor).assess_all();
    executor.timed("fit", [&] { align::set_q_values(result.pairs); });
    align::note_fits(list, result, executor);
  };
  result.report = gpu::run_on_device_or_core(context, cells >= align::cells_for_a_gpu, "align", job);
  return result;
}

}  // namespace lanewise
