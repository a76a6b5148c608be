// A batch goes to the device as its queries and subjects, and only the scores come back. Everything is tried
// in 16 bits first; units that overflow go again in 32.
#include <algorithm>
#include <bit>
#include <cstring>

#include "align/batch.hpp"
#include "gpu/array.hpp"

namespace lanewise::align {
namespace {

constexpr gpu::Program align_kernels{
    "align.cl",
#include "embedded/align.cl.inc"
};
constexpr std::size_t strip_rows = align_kernels.constant("STRIP");

/// The units of one launch, in the fields that align.cl lists.
class Launch {
 public:
  void add(const Job& unit) {
    const auto [query, subject] = std::pair(unit.query, unit.subject);
    if (units.empty() || query != units.back().query) append_query(*query);
    if (units.empty() || subject != units.back().subject) append_subject(*subject);
    const std::size_t length = subject->letters.size();
    const std::array<std::uint64_t, align_kernels.constant("UNIT_FIELDS")> values{
        rows_at_,
        row_of_at_,
        query->size(),
        std::uint64_t(query->gaps.open),
        std::uint64_t(query->gaps.extend),
        subject_at_,
        length,
        subject->dinucleotide ? 0 : subject->window,
        subject->key,
        subject->key >> 32,
        unit.first,
        unit.scores.size(),
        columns};
    fields.insert(fields.end(), values.begin(), values.end());
    units.push_back(unit);
    columns += length;
    longest_subject = std::max(longest_subject, length);
    strips = std::max(strips, ceil_div(query->size(), strip_rows));
  }

  std::vector<Job> units;
  std::vector<std::uint32_t> fields, data;
  std::size_t columns = 0, longest_subject = 0, strips = 0;

 private:
  void append_query(const Profile& query) {
    rows_at_ = data.size();
    row_of_at_ = rows_at_ + query.rows.size() * sizeof(ScoreRow) / sizeof(std::uint32_t);
    data.resize(row_of_at_);
    std::memcpy(&data[rows_at_], query.rows.data(), query.rows.size() * sizeof(ScoreRow));
    data.insert(data.end(), query.row_of.begin(), query.row_of.end());
  }

  void append_subject(const Subject& subject) {
    subject_at_ = data.size();
    if (subject.dinucleotide) {
      data.insert(data.end(), {subject.steps.first, subject.steps.last});
      data.insert(data.end(), subject.steps.counts.begin(), subject.steps.counts.end());
    } else {
      data.insert(data.end(), subject.letters.begin(), subject.letters.end());
    }
  }

  std::size_t rows_at_ = 0, row_of_at_ = 0, subject_at_ = 0;
};

class DeviceScorer {
 public:
  DeviceScorer(const Executor& executor, const CellsDone& done)
      : executor_(executor), device_(*executor.device()), done_(done) {}

  /// `sides` shuffles an item. Returns the units that were too high for that.
  std::vector<Job> score(std::vector<Job> jobs, std::size_t sides) {
    // The longest go first, so that the device's units finish together.
    std::ranges::stable_sort(jobs, std::greater(), &Job::cells_a_shuffle);
    std::vector<Job> too_high;
    Launch launch;
    for (const Job& job : jobs) {
      for (std::size_t at = 0; at < job.scores.size(); at += sides * gpu::group_size) {
        if (!launch.units.empty() && launch.columns + job.subject->letters.size() > most_columns_)
          run(std::exchange(launch, {}), sides, too_high);
        const std::size_t count = std::min(sides * gpu::group_size, job.scores.size() - at);
        launch.add({job.query, job.subject, job.first + at, job.scores.subspan(at, count)});
      }
    }
    if (!launch.units.empty()) run(launch, sides, too_high);
    return too_high;
  }

 private:
  void run(const Launch& launch, std::size_t sides, std::vector<Job>& too_high) {
    const gpu::Indices fields(device_, launch.fields), data(device_, launch.data);
    // Few sizes, so that freed memory serves again.
    const std::size_t columns =
        std::max(launch.columns, std::min(std::bit_ceil(launch.columns), most_columns_));
    gpu::Indices letters(device_, columns, gpu::group_size), cells(device_, columns, gpu::group_size),
        gaps(device_, columns, gpu::group_size), bests(device_, launch.units.size(), gpu::group_size);
    const gpu::WorkGroups groups{launch.units.size()};
    device_.launch(align_kernels, "shuffle_subjects", groups, fields, data, sides, letters);

    // A launch should end within about half a second, for Ctrl-C.
    const std::size_t columns_in_a_row = std::max(launch.columns / compute_units_, launch.longest_subject);
    const std::size_t strips = ceil_div(device_.info().kind == "gpu" ? 400'000 : 10'000, columns_in_a_row);
    for (std::size_t first = 0; first < launch.strips; first += strips) {
      device_.launch(align_kernels, sides == 2 ? "score_packed" : "score_wide", groups, fields, data, letters,
                     first, strips, cells, gaps, bests);
      device_.driver().finish();
      executor_.check_cancelled();
    }

    const Matrix<std::uint32_t> found = bests.read();
    std::vector<std::uint8_t> has_overflowed(launch.units.size());
    const double finished = executor_.sum(launch.units.size(), 1, [&](std::size_t u, std::size_t) {
      const Job& unit = launch.units[u];
      const std::int32_t zero = unit.query->gaps.open + unit.query->gaps.extend;
      for (std::size_t i = 0; i < unit.scores.size(); ++i)
        unit.scores[i] =
            static_cast<std::int32_t>(sides == 2 ? found[u][i / 2] >> 16 * (i % 2) & 0xFFFF : found[u][i]) -
            zero;
      // The first cell to pass this cannot wrap round, so it always shows.
      has_overflowed[u] =
          sides == 2 && std::ranges::max(unit.scores) > INT16_MAX - zero - unit.query->highest ? 1 : 0;
      return has_overflowed[u] != 0 ? 0 : unit.cells_a_shuffle() * static_cast<double>(unit.scores.size());
    });
    for (std::size_t u = 0; u < launch.units.size(); ++u) {
      if (has_overflowed[u] != 0) too_high.push_back(launch.units[u]);
    }
    Trace::count(Work::of_integers(operations_a_cell * finished, sizeof(std::uint32_t) / sides));
    done_(finished);
  }

  const Executor& executor_;
  gpu::Device& device_;
  const CellsDone& done_;
  const std::size_t compute_units_ = device_.compute_units();
  /// A column takes three words an item. This gives each compute unit some twenty units of ordinary proteins.
  const std::size_t most_columns_ =
      std::min(10'000 * compute_units_, device_.info().memory_bytes / 4 / (12 * gpu::group_size));
};

}  // namespace

void score_on_gpu(std::span<const Job> jobs, const Executor& executor, const CellsDone& done) {
  DeviceScorer scorer(executor, done);
  scorer.score(scorer.score({jobs.begin(), jobs.end()}, 2), 1);
}

}  // namespace lanewise::align
