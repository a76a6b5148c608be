// Assignment for few columns. After Hamerly (2010), a row keeps one number: how much farther its second
// centre is than its own. Moves wear that gap down, and only rows that have none left meet the centres again.
// Memory: 4 bytes a row.
#include <algorithm>
#include <bit>
#include <cmath>

#include "kmeans/assigner.hpp"
#include "kmeans/tiles.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kmeans/hamerly.cpp"
#include <hwy/foreach_target.h>

#include "kmeans/best_two-inl.h"

#ifndef LANEWISE_KMEANS_HAMERLY_SHARED_
#define LANEWISE_KMEANS_HAMERLY_SHARED_
namespace lanewise {

struct HamerlyPass {
  const Points& points;
  const Matrix<float>& centers;
  Matrix<float> tiles;
  /// What a row of each cluster loses of its gap; empty at a fresh start.
  std::vector<float> losses;
  std::uint32_t* labels;
  float* gaps;
};

}  // namespace lanewise
#endif

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

HWY_INLINE void assign_strip(const HamerlyPass& pass, const KeyRounding& rounding, const Strip& strip) {
  const Floats d;
  const Ints di;
  HWY_ALIGN float gaps[strip_rows];
  HWY_ALIGN std::int32_t places[strip_rows];
  const BestTwo best = find_best_two(strip.columns_first, pass.points.columns(), strip.lengths, pass.tiles, 0,
                                     rounding.place_bits);
  for (std::size_t v = 0, i = 0; v < row_vectors; ++v, i += lanes) {
    hn::Store(rounding.gap(best.first[v], best.second[v], hn::Load(d, strip.lengths + i)), d, gaps + i);
    hn::Store(hn::And(best.first[v], hn::Set(di, rounding.place_bits)), di, places + i);
  }
  for (std::size_t i = 0; i < strip.rows.size(); ++i) {
    const std::uint32_t row = strip.rows[i];
    pass.labels[row] = places[i];
    pass.gaps[row] = gaps[i];
    if (HWY_UNLIKELY(!(gaps[i] > 0)))
      pass.gaps[row] = decide_by_differences(strip.values(i), pass.centers, pass.labels[row]);
  }
}

Work hamerly_kernel(const HamerlyPass& pass, std::size_t begin, std::size_t end) {
  Buffer<std::uint32_t> due(end - begin);
  std::size_t count = 0;
  if (pass.losses.empty()) {
    for (std::size_t row = begin; row < end; ++row) due[count++] = row;
  } else {
    const float* losses = pass.losses.data();
    const std::uint32_t* labels = pass.labels;
    float* gaps = pass.gaps;
    for (std::size_t row = begin; row < end; ++row) {
      // The factor covers this line's own rounding.
      const float gap = gaps[row] = 0.9999997F * gaps[row] - losses[labels[row]];
      due[count] = row;
      count += std::bit_cast<std::int32_t>(gap) <= 0 ? 1 : 0;
    }
  }
  const KeyRounding rounding(pass.points.columns(), pass.tiles.rows() * tile_centers);
  for_each_strip(pass.points, std::span(due).first(count),
                 [&](const Strip& strip) HWY_ATTR { assign_strip(pass, rounding, strip); });
  return pass.points.work_of(count * pass.centers.rows(), count) +
         Work{0, static_cast<double>(sizeof(float) * due.size())};
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(hamerly_kernel);

namespace {

/// A centre's own move, plus the longest of the others'.
std::vector<float> losses_from(std::span<const float> moves) {
  std::vector<float> losses(moves.begin(), moves.end());
  if (moves.empty()) return losses;
  const std::size_t longest = std::ranges::max_element(moves) - moves.begin();
  for (std::size_t j = 0; j < moves.size(); ++j) {
    if (j == longest) continue;
    losses[j] += moves[longest];
    losses[longest] = std::max(losses[longest], losses[j]);
  }
  return losses;
}

class HamerlyAssigner final : public Assigner {
 public:
  HamerlyAssigner(const Points& points, const Executor& executor)
      : points_(points), executor_(executor), gaps_(points.rows()) {}

  Work assign(const Matrix<float>& centers, std::span<const float> moves,
              std::span<std::uint32_t> labels) override {
    const HamerlyPass pass{points_,       centers,     make_tiles(centers), losses_from(moves),
                           labels.data(), gaps_.data()};
    const std::size_t grain = std::clamp<std::size_t>((1 << 24) / centers.values().size(), 256, 8192);
    return total_of(executor_.map_chunks(points_.rows(), grain, [&](std::size_t begin, std::size_t end) {
      return HWY_DYNAMIC_DISPATCH(hamerly_kernel)(pass, begin, end);
    }));
  }

  void forget(std::size_t row) override { gaps_[row] = 0; }

 private:
  const Points& points_;
  const Executor& executor_;
  Buffer<float> gaps_;
};

}  // namespace

std::unique_ptr<Assigner> make_hamerly_assigner(const Points& points, const Executor& executor) {
  return std::make_unique<HamerlyAssigner>(points, executor);
}

}  // namespace lanewise
#endif
