// The host's side of the alignment core. A batch is as many shuffles of one subject as a bank holds. They lie
// across the arrays, then across the interleaved slots, then one after another in rounds.
#include <fmt/core.h>

#include "align/alphabet.hpp"
#include "align/batch.hpp"
#include "fpga/packets.hpp"

namespace lanewise::align {
namespace {

using fpga::field;
using fpga::Request;
using fpga::Word;

struct AlignCoreShape {
  explicit AlignCoreShape(fpga::Transport& core) {
    const Word word = fpga::describe(core, Request::pass);
    arrays = field(word, 0, 8), cells = field(word, 8, 8), slots = field(word, 24, 4);
    highest_score = (1 << field(word, 16, 8)) - 1;
    places = std::size_t{2} << field(word, 28, 4);
  }

  std::size_t streams() const { return arrays * slots; }
  /// Each ends in a mark.
  std::size_t round_places(const Subject& subject) const { return (subject.letters.size() + 1) * slots; }

  std::size_t arrays, cells, slots, places;
  std::int32_t highest_score;
};

class CoreScorer {
 public:
  CoreScorer(fpga::Transport& core, const Executor& executor)
      : core_(core), shape_(core), executor_(executor) {}

  /// Returns the shuffles that overflowed.
  std::size_t score(std::span<const Job> jobs, const CellsDone& done) {
    constexpr std::size_t batches_at_once = 32;
    std::vector<Job> batches;
    for (const Job& job : jobs) {
      const std::size_t most = shape_.places / shape_.round_places(*job.subject) * shape_.streams();
      for (std::size_t at = 0; at < job.scores.size(); at += most) {
        const std::size_t count = std::min(most, job.scores.size() - at);
        batches.push_back({job.query, job.subject, job.first + at, job.scores.subspan(at, count)});
      }
    }
    std::size_t overflowed = 0;
    for (std::size_t at = 0; at < batches.size(); at += batches_at_once) {
      const auto some = std::span(batches).subspan(at, std::min(batches_at_once, batches.size() - at));
      overflowed += exchange(some);
      for (const Job& batch : some) done(batch.cells_a_shuffle() * static_cast<double>(batch.scores.size()));
    }
    return overflowed;
  }

 private:
  /// Of the shuffles that share a word.
  std::size_t rows_of(const Job& batch) const { return ceil_div(batch.scores.size(), shape_.arrays); }
  std::size_t places_of(const Job& batch) const {
    return ceil_div(rows_of(batch), shape_.slots) * shape_.round_places(*batch.subject);
  }
  std::size_t place_of(const Job& batch, std::size_t row, std::size_t position) const {
    return row / shape_.slots * shape_.round_places(*batch.subject) + position * shape_.slots +
           row % shape_.slots;
  }

  void write_letters(const Job& batch, Word bank, std::span<Word> words) const {
    const std::size_t length = batch.subject->letters.size(), count = batch.scores.size();
    Matrix<Code> group, shuffles(length, round_up(count, group_shuffles));
    for (std::size_t at = 0; at < count; at += group_shuffles) {
      shuffle_group(*batch.subject, batch.first + at, group);
      for (std::size_t i = 0; i < length; ++i) std::copy_n(group[i], group_shuffles, shuffles[i] + at);
    }
    // All ones are end marks.
    std::ranges::fill(words, ~Word{0});
    words[0] = static_cast<Word>(Request::letters) | bank << 8;
    for (std::size_t row = 0; row < rows_of(batch); ++row) {
      const std::size_t first = row * shape_.arrays, used = std::min(shape_.arrays, count - first);
      Word* place = &words[1 + place_of(batch, row, 0)];
      for (std::size_t i = 0; i < length; ++i) {
        Word word = 0;
        for (std::size_t array = 0; array < used; ++array)
          word |= Word{shuffles[i][first + array]} << 5 * array;
        place[i * shape_.slots] = word;
      }
    }
  }

  void add_pass(const Job& batch, Word bank, std::size_t first_position) {
    const Profile& query = *batch.query;
    // A gap that costs more than any score never pays, whatever it costs.
    const std::int32_t gap_first = std::min(query.gaps.open + query.gaps.extend, shape_.highest_score);
    const std::int32_t gap_next =
        std::min({query.gaps.extend, shape_.highest_score + 1 - gap_first, shape_.highest_score});
    const std::size_t groups = ceil_div(shape_.cells, sizeof(Word));
    const std::span<Word> words = packets_.add(1 + letter_count * groups);
    std::ranges::fill(words, 0);
    words[0] = static_cast<Word>(Request::pass) | bank << 8 | Word{first_position == 0} << 9 |
               static_cast<Word>(gap_first) << 16 | static_cast<Word>(gap_next) << 32 |
               (places_of(batch) - 1) << 48;
    auto* scores = reinterpret_cast<std::int8_t*>(&words[1]);
    for (std::size_t cell = 0; cell < std::min(shape_.cells, query.size() - first_position); ++cell) {
      const ScoreRow& row = query.rows[query.row_of[first_position + cell]];
      for (std::size_t letter = 0; letter < letter_count; ++letter)
        scores[letter * groups * sizeof(Word) + cell] = row[letter];
    }
  }

  /// Returns the place of each batch's letters among the packets.
  std::vector<std::size_t> add_requests(std::span<const Job> batches) {
    std::vector<std::size_t> letters;
    const auto add_next_letters = [&] {
      if (letters.size() == batches.size()) return;
      packets_.add(1 + places_of(batches[letters.size()]));
      letters.push_back(packets_.ends.size() - 1);
    };
    add_next_letters();
    for (std::size_t i = 0; i < batches.size(); ++i) {
      const Job& batch = batches[i];
      for (std::size_t position = 0; position < batch.query->size(); position += shape_.cells) {
        add_pass(batch, i % 2, position);
        // They load while that pass runs.
        if (position == 0) add_next_letters();
      }
      const Word ceiling = shape_.highest_score - batch.query->highest;
      for (std::size_t row = 0; row < rows_of(batch); ++row) {
        packets_.add(1)[0] = static_cast<Word>(Request::scores) | ceiling << 16 |
                             place_of(batch, row, batch.subject->letters.size()) << 48;
      }
    }
    return letters;
  }

  std::size_t exchange(std::span<const Job> batches) {
    constexpr std::int32_t overflow_flag = 1 << 15;
    packets_.clear();
    const std::vector<std::size_t> letters = add_requests(batches);
    executor_.parallel_for(batches.size(), 1, [&](std::size_t i, std::size_t) {
      write_letters(batches[i], i % 2, packets_[letters[i]]);
    });
    std::size_t rows = 0, overflowed = 0;
    for (const Job& batch : batches) rows += rows_of(batch);
    const fpga::Packets replies = fpga::ask(core_, packets_, Request::scores, rows);
    std::vector<Job> again;
    rows = 0;
    for (const Job& batch : batches) {
      for (std::size_t i = 0; i < batch.scores.size(); ++i) {
        const std::size_t slot = 1 + i % shape_.arrays;
        const Word word = replies[rows + i / shape_.arrays][slot / 4];
        batch.scores[i] = static_cast<std::int32_t>(field(word, 16 * (slot % 4), 16));
      }
      rows += rows_of(batch);
      // The CPU scores a whole group in the time of one.
      for (std::size_t at = 0; at < batch.scores.size(); at += group_shuffles) {
        const auto group = batch.scores.subspan(at, std::min(group_shuffles, batch.scores.size() - at));
        const auto count = std::ranges::count_if(group, [](auto score) { return score >= overflow_flag; });
        if (count > 0) again.push_back({batch.query, batch.subject, batch.first + at, group});
        overflowed += count;
      }
    }
    score_on_cpu(again, executor_, [](double) {});
    return overflowed;
  }

  fpga::Transport& core_;
  AlignCoreShape shape_;
  const Executor& executor_;
  fpga::Packets packets_;
};

}  // namespace

void check_for_align_core(std::span<const Sequence> subjects, fpga::Transport& core) {
  const AlignCoreShape shape(core);
  const std::size_t most = shape.places / shape.slots - 1;
  for (const Sequence& subject : subjects) {
    if (subject.letters.size() <= most) continue;
    throw InputError(
        fmt::format("{}: the alignment core was built for subjects of at most {} letters, and this has {}; "
                    "give it as the query, or use --device cpu",
                    describe(subject), most, subject.letters.size()));
  }
}

std::size_t score_on_fpga(std::span<const Job> jobs, fpga::Transport& core, const Executor& executor,
                          const CellsDone& done) {
  return CoreScorer(core, executor).score(jobs, done);
}

}  // namespace lanewise::align
