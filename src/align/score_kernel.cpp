// Smith-Waterman with affine gaps (Gotoh, 1982), one shuffle a lane. A strip of the subject's positions stays
// in registers while the query passes, so memory is two vectors for each query letter.
//
// Every value is raised by the cost of extending a gap for each row and column that lies before it. Extending
// is then free, and a cell takes 8 operations in place of 9: six maxima, an addition and a subtraction, none
// of them saturating. The price is that "zero" differs between anti-diagonals, and that the rows go in
// blocks, after each of which the values are lowered again. Vector issue binds it.
#include <algorithm>
#include <limits>
#include <optional>

#include "align/batch.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "align/score_kernel.cpp"
#include <hwy/foreach_target.h>

#include "simd/byte_table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {
using namespace align;

/// Each position of a strip takes three registers.
constexpr std::size_t strip = HWY_TARGET == HWY_AVX3 || HWY_ARCH_ARM_A64 ? 8 : 4;
static_assert(strip <= padding_positions);

/// Scores shuffles in unsigned lanes of type T, as far as those hold them.
template <class T>
class LaneScorer {
  using D = hn::Repartition<T, Floats>;
  using V = hn::Vec<D>;

 public:
  static constexpr std::size_t width = hn::MaxLanes(D()), lane_bytes = sizeof(T);

  explicit LaneScorer(const Profile& query)
      : query_(query),
        extend_(query.gaps.extend),
        block_(sizeof(T) > 1 ? 64 : std::clamp(48 / std::max(extend_, 1), 8, 48)),
        diagonals_(block_ + strip - 1),
        first_zero_(std::max(-query.lowest, query.gaps.open + extend_)),
        limit_(std::int64_t{std::numeric_limits<T>::max()} - zero_at(diagonals_ - 1) - query.highest) {}

  /// Whether this is wide enough for an ordinary score.
  bool is_worth_trying() const { return limit_ >= 4 * query_.highest; }

  /// `letters` points to the first lane's in a group's first row. False if some score is too high.
  bool score(const Code* letters, std::size_t length, std::span<std::int32_t> scores,
             const Executor& executor) {
    if (zeros_.rows() == 0) allocate();
    best_ = zeros_;
    for (std::size_t first = 0; first < query_.size(); first += block_) {
      for (std::size_t row = 0; row < std::min(block_, query_.size() - first); ++row) {
        const V zero = hn::Load(d, zeros_[row + strip - 1]);
        hn::Store(zero, d, edge_[first + row]);
        hn::Store(hn::Sub(zero, all(query_.gaps.open)), d, edge_[first + row] + width);
      }
    }
    for (std::size_t column = 0; column < length; column += strip) {
      look_up_scores(letters + column * group_shuffles);
      maxima_crowd_one_port() ? sweep_strip<true>() : sweep_strip<false>();
      executor.check_cancelled();
      if ((column + strip) % 128 == 0 && !collect(scores)) return false;
    }
    return collect(scores);
  }

 private:
  static constexpr D d{};
  /// In rows. A long query's edge does not fit the first cache.
  static constexpr std::size_t fetch_ahead = 6;

  static V all(std::int64_t value) { return hn::Set(d, static_cast<T>(value)); }
  std::int64_t zero_at(std::size_t diagonal) const {
    return first_zero_ + static_cast<std::int64_t>(diagonal) * extend_;
  }

  void allocate() {
    zeros_ = {diagonals_, width};
    for (std::size_t i = 0; i < diagonals_; ++i) hn::Store(all(zero_at(i)), d, zeros_[i]);
    edge_ = {query_.size() + fetch_ahead, 2 * width};
    strip_scores_ = {query_.rows.size(), strip * width};
    for (const std::uint32_t row : query_.row_of) scores_of_.push_back(strip_scores_[row]);
  }

  /// A diagonal step passes a row and a column. The step into the strip also takes back the last strip's
  /// rise.
  void look_up_scores(const Code* letters) {
    ByteIndices indices[strip];
    for (std::size_t k = 0; k < strip; ++k) {
      const auto own = hn::LoadU(hn::Rebind<Code, D>(), letters + k * group_shuffles);
      indices[k] = ByteIndices(widened_to_full(own));
    }
    const V rise = all(2 * extend_), fall = all(strip * extend_);
    T* to = strip_scores_[0];
    for (const ScoreRow& row : query_.rows) {
      ByteTable table(reinterpret_cast<const std::uint8_t*>(row.data()));
      if constexpr (sizeof(T) == 1) {
        table.low = hn::Add(table.low, rise);
        table.high = hn::Add(table.high, rise);
      }
      for (std::size_t k = 0; k < strip; ++k, to += width) {
        V scores;
        if constexpr (sizeof(T) == 1) {
          scores = table[indices[k]];
        } else {
          scores = hn::Add(sign_extended(table[indices[k]]), rise);
        }
        hn::Store(k == 0 ? hn::Sub(scores, fall) : scores, d, to);
      }
    }
  }

  template <class Part>
  static ByteVector widened_to_full(Part part) {
    if constexpr (std::is_same_v<Part, ByteVector>) {
      return part;
    } else {
      return widened_to_full(hn::ZeroExtendVector(hn::Twice<hn::DFromV<Part>>(), part));
    }
  }

  static V sign_extended(ByteVector bytes) {
    const hn::RebindToSigned<D> wide;
    const auto half = hn::LowerHalf(hn::BitCast(hn::RebindToSigned<ByteLanes>(), bytes));
    if constexpr (sizeof(T) == 2) {
      return hn::BitCast(d, hn::PromoteTo(wide, half));
    } else {
      return hn::BitCast(d, hn::PromoteTo(wide, hn::LowerHalf(half)));
    }
  }

  /// `compares` takes one of the maxima as a comparison and a choice.
  template <bool compares>
  HWY_NOINLINE void sweep_strip() {
    // For each position: the cell up and to the left, the best gap from above, and its anti-diagonal's best.
    V corner[strip], down[strip], best[strip];
    for (std::size_t k = 0; k < strip; ++k) {
      corner[k] = all(zero_at(k == 0 ? strip : k) - 2 * extend_);
      down[k] = hn::Zero(d);
    }
    const V open = all(query_.gaps.open), fall = all(strip * extend_);
    const std::size_t rows = query_.size(), block = block_;
    const T* const* scores_of = scores_of_.data();
    T* edge = edge_[0];
    for (std::size_t first = 0; first < rows; first += block) {
      const T* zeros = zeros_[0];
      T* bests = best_[0];
      for (std::size_t k = 0; k + 1 < strip; ++k) best[k] = hn::Load(d, bests + k * width);
      for (const T* const* end = scores_of + std::min(block, rows - first); scores_of != end; ++scores_of) {
        const T* scores = *scores_of;
        for (std::size_t line = 0; line < 2 * width; line += 64 / sizeof(T))
          __builtin_prefetch(edge + fetch_ahead * 2 * width + line, 1);
        V left = hn::Load(d, edge), across = hn::Sub(hn::Load(d, edge + width), fall);
        best[strip - 1] = hn::Load(d, bests + (strip - 1) * width);
#pragma GCC unroll 8
        for (std::size_t k = 0; k < strip; ++k) {
          V cell = hn::Add(corner[k], hn::Load(d, scores + k * width));
          corner[k] = left;
          cell = hn::Max(hn::Max(cell, hn::Load(d, zeros + k * width)), down[k]);
          if (k == 0) {
            hn::Store(hn::Max(best[0], cell), d, bests);
          } else {
            best[k - 1] = hn::Max(best[k], cell);
          }
          // Two gaps side by side cost the same in either order, so none needs to open from `across`.
          left = hn::Max(cell, across);
          cell = hn::Sub(cell, open);
          across = hn::Max(across, cell);
          down[k] = compares ? hn::IfThenElse(hn::Gt(cell, down[k]), cell, down[k]) : hn::Max(down[k], cell);
        }
        hn::Store(left, d, edge);
        hn::Store(across, d, edge + width);
        edge += 2 * width;
        zeros += width;
        bests += width;
      }
      for (std::size_t k = 0; k + 1 < strip; ++k) hn::Store(best[k], d, bests + k * width);
      const V risen = all(block * extend_);
      for (std::size_t k = 0; k < strip; ++k) {
        corner[k] = hn::Sub(corner[k], risen);
        down[k] = hn::Sub(down[k], risen);
      }
    }
  }

  /// The first cell to pass the limit cannot wrap round, so it always shows.
  bool collect(std::span<std::int32_t> scores) const {
    V best = hn::Zero(d);
    for (std::size_t i = 0; i < diagonals_; ++i)
      best = hn::Max(best, hn::Sub(hn::Load(d, best_[i]), hn::Load(d, zeros_[i])));
    HWY_ALIGN T found[width];
    hn::Store(best, d, found);
    std::copy_n(found, scores.size(), scores.begin());
    return hn::AllFalse(d, hn::Gt(best, all(limit_)));
  }

  const Profile& query_;
  std::int32_t extend_;
  std::size_t block_, diagonals_;
  std::int32_t first_zero_;
  /// The highest score that is sure to be right.
  std::int64_t limit_;
  /// For each anti-diagonal of a block.
  Matrix<T> zeros_, best_;
  /// For each query letter, the last strip's final cell and gap.
  Matrix<T> edge_;
  Matrix<T> strip_scores_;
  std::vector<const T*> scores_of_;
};

/// Tries the narrowest lanes first, and gives what overflows them to the next. Returns the bytes of the lanes
/// that held the scores.
template <class Narrow, class... Wider>
std::size_t score_widening(const Code* letters, std::size_t length, std::span<std::int32_t> scores,
                           const Executor& executor, Narrow& narrow, Wider&... wider) {
  std::size_t lane_bytes = 0;
  for (std::size_t lane = 0; lane < scores.size(); lane += Narrow::width) {
    const std::span part = scores.subspan(lane, std::min(Narrow::width, scores.size() - lane));
    if (narrow.is_worth_trying() && narrow.score(letters + lane, length, part, executor)) {
      lane_bytes += part.size() * Narrow::lane_bytes;
      continue;
    }
    if constexpr (sizeof...(Wider) > 0) {
      lane_bytes += score_widening(letters + lane, length, part, executor, wider...);
    } else {
      throw std::logic_error("a score passed 32 bits");
    }
  }
  return lane_bytes;
}

Work score_kernel(const Job& job, const Executor& executor) {
  LaneScorer<std::uint8_t> bytes(*job.query);
  LaneScorer<std::uint16_t> shorts(*job.query);
  LaneScorer<std::uint32_t> words(*job.query);
  Matrix<Code> group;
  std::size_t lane_bytes = 0;
  for (std::size_t at = 0; at < job.scores.size(); at += group_shuffles) {
    shuffle_group(*job.subject, job.first + at, group);
    const std::span scores = job.scores.subspan(at, std::min(group_shuffles, job.scores.size() - at));
    lane_bytes +=
        score_widening(group[0], job.subject->letters.size(), scores, executor, bytes, shorts, words);
  }
  return Work::of_integers(operations_a_cell * job.cells_a_shuffle(), lane_bytes);
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(score_kernel);

Work align::score_job(const Job& job, const Executor& executor) {
  return HWY_DYNAMIC_DISPATCH(score_kernel)(job, executor);
}

}  // namespace lanewise
#endif
