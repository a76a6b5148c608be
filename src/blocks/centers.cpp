// Each task sums a run of one group's rows in float64, so sums need no merging across threads beyond a
// fixed list of runs. One pass over the points, bound by memory.
#include "blocks/centers.hpp"

#include <algorithm>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blocks/centers.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

void sum_rows(const Matrix<float>& points, std::span<const std::uint32_t> rows, double* sums) {
  const hn::ScalableTag<double> d;
  const hn::Rebind<float, decltype(d)> narrow;
  const std::size_t columns = points.columns();
  for (const std::uint32_t r : rows) {
    const float* row = points[r];
    std::size_t c = 0;
    for (; c + hn::Lanes(d) <= columns; c += hn::Lanes(d)) {
      hn::StoreU(hn::Add(hn::LoadU(d, sums + c), hn::PromoteTo(d, hn::LoadU(narrow, row + c))), d, sums + c);
    }
    for (; c < columns; ++c) sums[c] += row[c];
  }
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(sum_rows);

void move_to_means(const Matrix<float>& points, const Groups& groups, Matrix<float>& centers,
                   const Executor& executor) {
  constexpr std::size_t run_length = 2048;
  const auto runs = groups.runs(run_length);
  const std::size_t columns = points.columns();
  Matrix<double> sums(runs.size(), columns);
  executor.parallel_for(runs.size(), 1, [&](std::size_t run, std::size_t) {
    // Summed apart, because neighbouring rows of a narrow matrix share a cache line.
    Buffer<double> sum(round_up(columns, 8), 0.0);
    HWY_DYNAMIC_DISPATCH(sum_rows)(points, runs[run], sum.data());
    std::copy_n(sum.data(), columns, sums[run]);
  });
  for (std::size_t g = 0, run = 0; g < groups.size(); ++g) {
    const std::size_t size = groups[g].size();
    const std::size_t end = run + ceil_div(size, run_length);
    for (std::size_t c = 0; c < columns && size > 0; ++c) {
      double total = 0;
      for (std::size_t r = run; r < end; ++r) total += sums[r][c];
      centers[g][c] = static_cast<float>(total / static_cast<double>(size));
    }
    run = end;
  }
}

}  // namespace lanewise
#endif
