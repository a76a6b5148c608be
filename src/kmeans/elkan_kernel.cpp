// A row meets only the centres that its bounds do not rule out, by 16-bit products: 2 bytes and half a
// multiplication a column. Rows with many such centres go in batches against all, which the multipliers bind;
// the others go alone, bound by the second-level cache. Close calls are decided again in float32.
#include <algorithm>
#include <bit>
#include <optional>

#include "base/indices.hpp"
#include "base/view.hpp"
#include "kmeans/elkan.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kmeans/elkan_kernel.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>

#include "kmeans/difference-inl.h"
#include "kmeans/directions-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

class BoundedSearch {
 public:
  explicit BoundedSearch(const ElkanPass& pass)
      : pass_(pass),
        rows_(pass.rows),
        k_(pass.centers.rows()),
        width_(pass.directions.columns()),
        // Each coordinate of both directions is off by up to a half, and each length by its sum's rounding.
        cosine_error_(1.01F * std::sqrt(static_cast<float>(width_)) / direction_length),
        rounding_(static_cast<float>(width_ + 256) * 0x1p-26F),
        all_(all_indices(pass.lengths.size())),
        values_(width_, 0.0F),
        made_(batch_size, width_),
        products_(batch_size + 1, pass.lengths.size() + 2 * elkan_padding, 0),
        listed_(products_.columns()),
        lengths_(products_.columns(), 0.0F),
        lower_(products_.columns()),
        units_(products_.columns()) {}

  Work run(std::size_t begin, std::size_t end) {
    // A row waits for the next that is due, while its values come in.
    std::optional<std::uint32_t> due;
    for (std::uint32_t row = begin; row < end; ++row) {
      if (!pass_.moves.empty() && !wear_bounds(row)) continue;
      fetch_ahead(row);
      if (due) visit(*due);
      due = row;
    }
    if (due) visit(*due);
    run_batch();
    const std::size_t columns = pass_.centers.columns(),
                      bound_bytes = sizeof(std::uint16_t) * rows_.lower.columns();
    const std::size_t bytes_a_visit =
        std::min(row_bytes(*pass_.points.data().dense()), sizeof(std::int16_t) * columns);
    return Work::of_integers(static_cast<double>(2 * columns * distances_), sizeof(std::int16_t)) +
           Work{0, static_cast<double>(visits_ * bytes_a_visit + (end - begin) * bound_bytes)};
  }

 private:
  using Bounds = hn::RebindToUnsigned<Shorts>;
  static constexpr std::size_t batch_size = 8;

  struct Row {
    std::uint32_t number;
    const std::int16_t* direction;
    float length;
  };

  struct Range {
    Vector least, most;
  };

  HWY_INLINE std::uint16_t upper_bound(std::size_t row) const {
    return static_cast<std::uint16_t>(std::min(rows_.upper[row] * rows_.per_unit + 1, 65535.0F));
  }

  HWY_INLINE std::uint16_t as_bound(float distance) const {
    return static_cast<std::uint16_t>(std::min(distance * rows_.per_unit, 65535.0F));
  }

  /// True if some other centre may now be nearer.
  HWY_INLINE bool wear_bounds(std::size_t row) {
    const Bounds d;
    rows_.upper[row] = 1.0000003F * (rows_.upper[row] + pass_.moves[pass_.labels[row]]);
    std::uint16_t* bounds = rows_.lower[row];
    auto least = hn::Set(d, 65535);
    const std::uint16_t* losses = pass_.losses.data();
    for (std::size_t g = 0, count = rows_.lower.columns(); g < count; g += hn::Lanes(d)) {
      hwy::Prefetch(bounds + g + 4 * count);
      const auto worn = hn::SaturatedSub(hn::Load(d, bounds + g), hn::Load(d, losses + g));
      hn::Store(worn, d, bounds + g);
      least = hn::Min(least, worn);
    }
    return !hn::AllFalse(d, hn::Eq(hn::SaturatedSub(least, hn::Set(d, upper_bound(row))), hn::Zero(d)));
  }

  HWY_INLINE void fetch_ahead(std::uint32_t row) const {
    if (rows_.lengths.empty() || pass_.moves.empty()) return pass_.points.prefetch({&row, 1});
    for (std::size_t c = 0; c < width_; c += 32) hwy::Prefetch(rows_.directions[row] + c);
  }

  HWY_INLINE Row fetch(std::uint32_t row) {
    const bool is_kept = !rows_.lengths.empty();
    std::int16_t* direction = is_kept ? rows_.directions[row] : made_[waiting_];
    if (is_kept && !pass_.moves.empty()) return {row, direction, rows_.lengths[row]};
    pass_.points.load({&row, 1}, values_.data(), 0);
    const float length = make_direction(values_.data(), width_, direction);
    if (is_kept) rows_.lengths[row] = length;
    return {row, direction, length};
  }

  /// Lists the centres of each open group, and of the row's own.
  HWY_INLINE std::size_t list_centers(std::size_t row) {
    const Ints d;
    const hn::Rebind<std::uint16_t, Floats> narrow;
    const IntVector closed = hn::Set(d, upper_bound(row) + 1);
    std::uint16_t* bounds = rows_.lower[row];
    const std::size_t shift = rows_.shift, groups = ceil_div(k_, std::size_t{1} << shift);
    const IntVector own = hn::Set(d, static_cast<std::int32_t>(pass_.labels[row] >> shift));
    std::uint32_t* listed = listed_.data();
    float* lengths = lengths_.data();
    std::size_t count = 0;
    for (std::size_t g = 0; g < groups; g += lanes) {
      const auto numbers = hn::BitCast(d, hn::LoadU(hn::RebindToUnsigned<Ints>(), all_.data() + g));
      const auto open =
          hn::Or(hn::Lt(hn::PromoteTo(d, hn::Load(narrow, bounds + g)), closed), hn::Eq(numbers, own));
      count += store_chosen(hn::RebindMask(Floats(), open), hn::Load(Floats(), pass_.lengths.data() + g),
                            all_.data() + g, lengths + count, listed + count);
    }
    while (listed[count - 1] >= groups) --count;
    if (shift == 0) return count;
    // From the back, so that the groups become their centres in place.
    const std::size_t last = std::size_t{listed[count - 1] + 1} << shift;
    const std::size_t centers = (count << shift) - (last - std::min(last, k_));
    for (std::size_t i = centers; i-- > 0;) {
      listed[i] = (listed[i >> shift] << shift) + (i & ((std::size_t{1} << shift) - 1));
      lengths[i] = pass_.lengths[listed[i]];
    }
    return centers;
  }

  HWY_INLINE Range squared_distances(const Row& row, const std::int32_t* products,
                                     const float* lengths) const {
    const Floats d;
    const Vector other = hn::Load(d, lengths), both = hn::Mul(hn::Set(d, 2 * row.length), other);
    const Vector cosine = hn::Mul(hn::ConvertTo(d, hn::Load(Ints(), products)),
                                  hn::Set(d, 1 / (direction_length * direction_length)));
    const Vector squares = hn::MulAdd(other, other, hn::Set(d, row.length * row.length));
    const Vector middle = hn::NegMulAdd(both, cosine, squares);
    const Vector error = hn::MulAdd(both, hn::Set(d, cosine_error_),
                                    hn::MulAdd(squares, hn::Set(d, rounding_), hn::Set(d, 1e-20F)));
    return {hn::Max(hn::Sub(middle, error), hn::Zero(d)), hn::Add(middle, error)};
  }

  /// Of the listed centres with these products, finds the nearest, and sets the bounds of all.
  HWY_INLINE void settle(const Row& row, std::span<const std::uint32_t> centers, const std::int32_t* products,
                         const float* lengths) {
    distances_ += centers.size();
    const Floats d;
    Vector most = hn::Inf(d);
    for (std::size_t i = 0; i < centers.size(); i += lanes) {
      const Range range = squared_distances(row, products + i, lengths + i);
      const auto is_listed = hn::FirstN(d, std::min(lanes, centers.size() - i));
      most = hn::Min(most, hn::IfThenElse(is_listed, range.most, hn::Inf(d)));
      hn::Store(hn::IfThenElse(is_listed, hn::Sqrt(range.least), hn::Inf(d)), d, lower_.data() + i);
    }
    float upper = std::sqrt(lane_min(d, most));
    rivals_.clear();
    for (std::size_t i = 0; i < centers.size(); i += lanes) {
      for (auto bits = mask_bits(d, hn::Le(hn::Load(d, lower_.data() + i), hn::Set(d, upper))); bits != 0;
           bits &= bits - 1)
        rivals_.push_back(i + std::countr_zero(bits));
    }
    const std::size_t best = rivals_.size() == 1 ? rivals_[0] : decide_exactly(row.number, centers, upper);
    pass_.labels[row.number] = centers[best];
    rows_.upper[row.number] = upper;
    lower_[best] = INFINITY;
    store_bounds(rows_.lower[row.number], centers);
  }

  std::size_t decide_exactly(std::uint32_t row, std::span<const std::uint32_t> centers, float& upper) {
    pass_.points.load({&row, 1}, values_.data(), 0);
    std::size_t best = 0;
    float least = INFINITY;
    for (const std::size_t i : rivals_) {
      const float squared =
          squared_difference(values_.data(), pass_.centers[centers[i]], pass_.centers.columns());
      lower_[i] = std::sqrt(squared * (1 - rounding_));
      if (squared < least) std::tie(best, least) = std::pair(i, squared);
    }
    upper = std::sqrt(least * (1 + rounding_));
    return best;
  }

  HWY_INLINE void store_bounds(std::uint16_t* bounds, std::span<const std::uint32_t> centers) {
    const Floats d;
    const hn::Rebind<std::uint16_t, Floats> narrow;
    if (rows_.shift == 0) {
      std::uint16_t* out = centers.size() == k_ ? bounds : units_.data();
      for (std::size_t i = 0; i < centers.size(); i += lanes) {
        const Vector units = hn::Mul(hn::Load(d, lower_.data() + i), hn::Set(d, rows_.per_unit));
        hn::Store(hn::DemoteTo(narrow, hn::ConvertTo(Ints(), hn::Min(units, hn::Set(d, 65535)))), narrow,
                  out + i);
      }
      for (std::size_t i = 0; i < centers.size() && out != bounds; ++i) bounds[centers[i]] = out[i];
      return;
    }
    const std::size_t group = std::size_t{1} << rows_.shift;
    for (std::size_t i = 0; i < centers.size(); i += group) {
      float least = lower_[i];
      for (std::size_t j = i + 1; j < std::min(i + group, centers.size()); ++j)
        least = std::min(least, lower_[j]);
      bounds[centers[i] >> rows_.shift] = as_bound(least);
    }
  }

  HWY_INLINE std::array<const std::int16_t*, 4> four_centers(std::span<const std::uint32_t> centers,
                                                             std::size_t first) const {
    std::array<const std::int16_t*, 4> four;
    for (std::size_t i = 0; i < 4; ++i)
      four[i] = pass_.directions[centers[std::min(first + i, centers.size() - 1)]];
    return four;
  }

  HWY_INLINE void visit(std::uint32_t number) {
    ++visits_;
    const Row row = fetch(number);
    if (pass_.moves.empty()) {
      std::fill(rows_.lower[number], rows_.lower[number + 1], 65535);
      return add_to_batch(row);
    }
    std::int32_t* products = products_[batch_size];
    if (k_ > 128) {
      // Among many centres, the true distance to its own closes more bounds than one product costs.
      const std::uint32_t own = pass_.labels[number];
      IntVector sum = hn::Zero(Ints());
      for (std::size_t c = 0; c < width_; c += hn::Lanes(Shorts()))
        sum = add_products(hn::Load(Shorts(), row.direction + c),
                           hn::Load(Shorts(), pass_.directions[own] + c), sum);
      hn::Store(hn::SumOfLanes(Ints(), sum), Ints(), products);
      hn::Store(hn::Set(Floats(), pass_.lengths[own]), Floats(), lengths_.data());
      const float upper = std::sqrt(hn::GetLane(squared_distances(row, products, lengths_.data()).most));
      rows_.upper[number] = std::min(rows_.upper[number], upper);
    }
    const std::span listed(listed_.data(), list_centers(number));
    if (listed.size() > k_ / 2 + 4) return add_to_batch(row);
    if (listed.size() == 1) return;
    for (std::size_t i = 0; i < listed.size(); i += 4)
      multiply_directions<1>({row.direction}, four_centers(listed, i), width_, {products + i});
    settle(row, listed, products, lengths_.data());
  }

  HWY_INLINE void add_to_batch(const Row& row) {
    batch_[waiting_++] = row;
    if (waiting_ == batch_size) run_batch();
  }

  void run_batch() {
    const auto all = std::span(all_).first(k_);
    for (std::size_t j = 0; j < k_; j += 4) {
      const auto four = four_centers(all, j);
      for (std::size_t i = 0; i < waiting_; i += 2) {
        multiply_directions<2>({batch_[i].direction, batch_[std::min(i + 1, waiting_ - 1)].direction}, four,
                               width_, {products_[i] + j, products_[i + 1] + j});
      }
    }
    for (std::size_t i = 0; i < waiting_; ++i) settle(batch_[i], all, products_[i], pass_.lengths.data());
    waiting_ = 0;
  }

  const ElkanPass& pass_;
  ElkanRows& rows_;
  std::size_t k_, width_;
  float cosine_error_, rounding_;
  std::vector<std::uint32_t> all_;
  Buffer<float> values_;
  std::array<Row, batch_size> batch_{};
  std::size_t waiting_ = 0, visits_ = 0, distances_ = 0;
  Matrix<std::int16_t> made_;
  /// A row for each in the batch, and one for a row that goes alone.
  Matrix<std::int32_t> products_;
  Buffer<std::uint32_t> listed_;
  Buffer<float> lengths_, lower_;
  Buffer<std::uint16_t> units_;
  std::vector<std::size_t> rivals_;
};

Work bounds_kernel(const ElkanPass& pass, std::size_t begin, std::size_t end) {
  return BoundedSearch(pass).run(begin, end);
}

void directions_kernel(const Matrix<float>& centers, Matrix<std::int16_t>& directions, float* lengths) {
  Buffer<float> values(directions.columns(), 0.0F);
  for (std::size_t j = 0; j < centers.rows(); ++j) {
    std::copy_n(centers[j], centers.columns(), values.data());
    lengths[j] = make_direction(values.data(), values.size(), directions[j]);
  }
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(bounds_kernel);
HWY_EXPORT(directions_kernel);

void make_directions(ElkanPass& pass) {
  HWY_DYNAMIC_DISPATCH(directions_kernel)(pass.centers, pass.directions, pass.lengths.data());
}

Work assign_by_bounds(const ElkanPass& pass, std::size_t begin, std::size_t end) {
  return HWY_DYNAMIC_DISPATCH(bounds_kernel)(pass, begin, end);
}

}  // namespace lanewise
#endif
