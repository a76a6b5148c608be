// The path is followed back through a few columns at a time, which are made again from columns kept by
// halving. That takes at most 32 columns and one for each halving, and a few times the work of the score
// alone.
#include "align/trace.hpp"

#include <algorithm>

#include "align/sweep.hpp"

namespace lanewise::align {
namespace {

class Tracer {
 public:
  Tracer(const Profile& query, std::span<const Code> subject, const Executor& executor)
      : query_(query), subject_(subject), executor_(executor) {
    // Rows are made only for the subject's letters; the rest stay untouched.
    std::array<bool, letter_count> made{};
    for (const Code letter : subject) {
      if (std::exchange(made[letter], true)) continue;
      for (std::size_t i = 0; i < query.size(); ++i) scores_[letter][i] = query.score(i, letter);
      std::fill(scores_[letter] + query.size(), scores_[letter] + layout_.padded_rows, -1);
    }
  }

  Alignment trace() {
    Buffer<std::int32_t> zeros(layout_.size(), 0);
    row_ = query_.size();
    const BestCell end = sweep(zeros, 0, subject_.size(), two_columns_);
    if (end.score == 0) return {};
    row_ = end.row;
    column_ = end.column;
    follow_back_to(0, zeros);

    Alignment alignment{end.score, row_ + 1, end.row, column_ + 1, end.column, false, "", moves_.size()};
    for (auto run = moves_.rbegin(); run != moves_.rend();) {
      const auto next = std::find_if(run, moves_.rend(), [&](char move) { return move != *run; });
      alignment.cigar += std::to_string(next - run) + *run;
      run = next;
    }
    return alignment;
  }

 private:
  static constexpr std::size_t block_columns = 32;

  /// From the column `first`, which is given, to `last`, as far down as the path still is.
  BestCell sweep(const Buffer<std::int32_t>& given, std::size_t first, std::size_t last,
                 Matrix<std::int32_t>& columns) {
    std::ranges::copy(given, columns[0]);
    return sweep_columns(scores_, query_.gaps, subject_.subspan(first, last - first), row_, columns,
                         executor_);
  }

  void follow_back_to(std::size_t first, const Buffer<std::int32_t>& given) {
    while (!has_ended_ && column_ - first > block_columns) {
      const std::size_t middle = (first + column_) / 2;
      sweep(given, first, middle, two_columns_);
      const std::int32_t* made = two_columns_[(middle - first) % 2];
      follow_back_to(middle, {made, made + layout_.size()});
    }
    if (has_ended_) return;
    sweep(given, first, column_, block_);
    while (!has_ended_ && column_ > first) step_back(block_[column_ - first], block_[column_ - first - 1]);
  }

  void step_back(const std::int32_t* column, const std::int32_t* before) {
    const auto [open, extend] = query_.gaps;
    const std::int32_t cell = column[ColumnLayout::cell(row_)], gap = column[layout_.gap(row_)];
    const std::int32_t corner = before[ColumnLayout::cell(row_ - 1)];
    if (!in_gap_ && cell == corner + query_.score(row_ - 1, subject_[column_ - 1])) {
      moves_ += 'M';
      --row_;
      --column_;
      has_ended_ = corner == 0;
    } else if (in_gap_ || cell == gap) {
      moves_ += 'D';
      in_gap_ = gap != before[ColumnLayout::cell(row_)] - open - extend;
      --column_;
    } else {
      std::int32_t before_gap = cell + open;
      do {
        moves_ += 'I';
        before_gap += extend;
      } while (column[ColumnLayout::cell(--row_)] != before_gap);
    }
  }

  const Profile& query_;
  std::span<const Code> subject_;
  const Executor& executor_;
  ColumnLayout layout_{query_.size()};
  Matrix<std::int32_t> scores_{letter_count, layout_.padded_rows};
  Matrix<std::int32_t> two_columns_{2, layout_.size(), 0};
  Matrix<std::int32_t> block_{std::min(block_columns, subject_.size()) + 1, layout_.size()};
  /// Where the path is, and its moves from the last to the first.
  std::size_t row_ = 0, column_ = 0;
  bool in_gap_ = false, has_ended_ = false;
  std::string moves_;
};

}  // namespace

Alignment trace_alignment(const Profile& query, std::span<const Code> subject, const Executor& executor) {
  return Tracer(query, subject, executor).trace();
}

}  // namespace lanewise::align
