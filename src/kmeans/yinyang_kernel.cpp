// The rows that are due are sorted by the groups of centres that they must meet, so that neighbours share
// vectors and each row is transposed once. On noise, multiply-adds are the largest cost, then loading rows.
#include "base/indices.hpp"
#include "kmeans/yinyang.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kmeans/yinyang_kernel.cpp"
#include <hwy/foreach_target.h>

#include "kmeans/best_two-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

class GroupSearch {
 public:
  explicit GroupSearch(const YinyangPass& pass)
      : pass_(pass), rounding_(pass.points.columns(), pass.groups.centers.size()) {}

  Work run(std::size_t begin, std::size_t end) {
    Buffer<std::uint8_t> wanted(end - begin, (1U << center_groups) - 1);
    if (pass_.losses.rows() > 0) wear_gaps(begin, wanted);
    const Buffer<std::uint32_t> due = sort_due_rows(begin, wanted);
    for_each_strip(pass_.points, due, [&](const Strip& strip) HWY_ATTR {
      std::uint32_t groups = 0;
      for (const std::uint32_t row : strip.rows) groups |= wanted[row - begin];
      meet_groups(groups, strip);
      for (std::size_t first = 0; first < strip.rows.size(); first += lanes) settle(strip, first);
    });
    return pass_.points.work_of(distances_, due.size()) +
           Work{0, static_cast<double>(sizeof(std::uint16_t) * center_groups * wanted.size())};
  }

 private:
  /// The key of a group that a row did not meet.
  static constexpr std::int32_t unmet = 0x7F400000;
  static_assert(center_groups <= 8, "a byte holds a row's set of groups");
  using Words8 = hn::RebindToSigned<Floats8>;
  using Halves8 = hn::Rebind<std::uint16_t, Floats8>;

  static HWY_INLINE Vector8 load_gaps(const std::uint16_t* gaps) {
    return hn::BitCast(Floats8(), hn::ShiftLeft<16>(hn::PromoteTo(Words8(), hn::LoadU(Halves8(), gaps))));
  }

  /// Rounds down, and saturates what is negative to 0.
  static HWY_INLINE void store_gaps(Vector8 values, std::uint16_t* gaps) {
    hn::StoreU(hn::DemoteTo(Halves8(), hn::ShiftRight<16>(hn::BitCast(Words8(), values))), Halves8(), gaps);
  }

  /// Gives each row a bit for each group that it must meet. A due row meets its own centre's group too.
  HWY_INLINE void wear_gaps(std::size_t begin, std::span<std::uint8_t> wanted) {
    const Floats8 d;
    const float* losses = pass_.losses[0];
    const std::uint8_t* group_of = pass_.groups.group_of.data();
    const std::uint32_t* labels = pass_.labels + begin;
    std::uint16_t* gaps = pass_.gaps[begin];
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::size_t label = labels[i];
      std::uint32_t due = 0;
      for (std::size_t g = 0; g < center_groups; g += lanes8) {
        // The factor covers this line's own rounding.
        const Vector8 worn = hn::MulSub(load_gaps(gaps + i * center_groups + g), hn::Set(d, 0.9999997F),
                                        hn::Load(d, losses + label * center_groups + g));
        store_gaps(worn, gaps + i * center_groups + g);
        due |= mask_bits(d, hn::Le(worn, hn::Zero(d))) << g;
      }
      wanted[i] = due | (due != 0 ? 1U : 0U) << group_of[label];
    }
  }

  /// In the order of a Gray code, where neighbouring sets differ by one group.
  static HWY_INLINE Buffer<std::uint32_t> sort_due_rows(std::size_t begin,
                                                        std::span<const std::uint8_t> wanted) {
    Buffer<std::uint32_t> ranks(wanted.begin(), wanted.end());
    for (std::uint32_t& rank : ranks) {
      for (std::size_t shift = 1; shift < center_groups; shift *= 2) rank ^= rank >> shift;
    }
    const Groups sorted(ranks, 1 << center_groups);
    // The rows of rank 0 want no group.
    const auto places = std::span(sorted.members()).subspan(sorted.start(1));
    Buffer<std::uint32_t> due(places.size());
    std::ranges::transform(places, due.begin(), [&](std::uint32_t place) { return begin + place; });
    return due;
  }

  HWY_INLINE void meet_groups(std::uint32_t groups, const Strip& strip) {
    for (auto& keys : firsts_) std::ranges::fill(keys, unmet);
    for (; groups != 0; groups &= groups - 1) {
      const std::size_t g = std::countr_zero(groups);
      distances_ += strip.rows.size() * pass_.groups.sizes[g];
      const BestTwo best = find_best_two(strip.columns_first, pass_.points.columns(), strip.lengths,
                                         pass_.tiles[g], pass_.groups.first_place(g), rounding_.place_bits);
      for (std::size_t v = 0; v < row_vectors; ++v) {
        hn::Store(best.first[v], Ints(), firsts_[g] + v * lanes);
        hn::Store(best.second[v], Ints(), seconds_[g] + v * lanes);
      }
    }
  }

  /// The gap to a group that was not met still holds, as the row's centre can only have come nearer.
  HWY_INLINE void settle(const Strip& strip, std::size_t first) {
    const auto rows = strip.rows.subspan(first, std::min(lanes, strip.rows.size() - first));
    const Floats d;
    const Ints di;
    constexpr std::size_t stride = std::max<std::size_t>(lanes, 8);
    HWY_ALIGN float by_group[center_groups][stride]{}, by_row[stride][center_groups];
    HWY_ALIGN std::int32_t places[lanes];
    IntVector best = hn::Set(di, unmet);
    for (const auto& keys : firsts_) best = hn::Min(best, hn::Load(di, keys + first));
    Vector narrowest = hn::Inf(d);
    for (std::size_t g = 0; g < center_groups; ++g) {
      const IntVector key = hn::Load(di, firsts_[g] + first);
      const IntVector rival = hn::IfThenElse(hn::Eq(key, best), hn::Load(di, seconds_[g] + first), key);
      const Vector gap = rounding_.gap(best, rival, hn::Load(d, strip.lengths + first));
      narrowest = hn::Min(narrowest, gap);
      hn::Store(hn::IfThenElse(hn::RebindMask(d, hn::Eq(key, hn::Set(di, unmet))), hn::Inf(d), gap), d,
                by_group[g]);
    }
    hn::Store(hn::And(best, hn::Set(di, rounding_.place_bits)), di, places);
    for (std::size_t i = 0; i < lanes; i += 8) transpose8(by_group[0] + i, stride, by_row[i], center_groups);
    const std::uint64_t clear = mask_bits(d, hn::Gt(narrowest, hn::Zero(d)));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      std::uint16_t* gaps = pass_.gaps[rows[i]];
      for (std::size_t g = 0; g < center_groups; g += lanes8) {
        const Vector8 gap = hn::Load(Floats8(), by_row[i] + g);
        store_gaps(hn::IfThenElse(hn::Eq(gap, hn::Inf(Floats8())), load_gaps(gaps + g), gap), gaps + g);
      }
      std::uint32_t& label = pass_.labels[rows[i]];
      label = pass_.groups.centers[places[i]];
      if (HWY_LIKELY((clear >> i & 1) != 0)) continue;
      // The centre that the keys chose may lose, and is then a rival with no gap.
      gaps[pass_.groups.group_of[label]] = 0;
      decide_by_differences(strip.values(first + i), pass_.centers, label);
    }
  }

  HWY_ALIGN std::int32_t firsts_[center_groups][strip_rows]{}, seconds_[center_groups][strip_rows]{};
  const YinyangPass& pass_;
  KeyRounding rounding_;
  std::size_t distances_ = 0;
};

Work groups_kernel(const YinyangPass& pass, std::size_t begin, std::size_t end) {
  return GroupSearch(pass).run(begin, end);
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(groups_kernel);

Work assign_by_groups(const YinyangPass& pass, std::size_t begin, std::size_t end) {
  return HWY_DYNAMIC_DISPATCH(groups_kernel)(pass, begin, end);
}

}  // namespace lanewise
#endif
