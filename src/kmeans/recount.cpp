// Two passes over the data, each bound by memory.
#include "kmeans/recount.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kmeans/sums.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kmeans/recount.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

/// Sums offsets from each cluster's anchor, then weights. Shares of the total weight cannot overflow.
void offsets_kernel(const Points& points, const std::uint32_t* labels, const Matrix<double>& anchors,
                    const SlicedSums::Part& part) {
  const hn::CappedTag<double, 4> d;
  const std::size_t columns = points.columns();
  Matrix<double> block(ceil_div(1024, columns), columns);
  std::vector<std::uint32_t> rows;
  for (std::size_t next = part.begin; next < part.end;) {
    for (rows.clear(); next < part.end && rows.size() < block.rows(); ++next) {
      if (part.has(labels[next])) rows.push_back(next);
    }
    points.read(rows, block[0]);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double share = points.weight(rows[i]) / points.total_weight(), *anchor = anchors[labels[rows[i]]];
      double* sums = part.sums[labels[rows[i]]];
      const auto half = hn::Set(d, 0.5);
      std::size_t c = 0;
      for (; c + hn::Lanes(d) <= columns; c += hn::Lanes(d)) {
        const auto offset =
            hn::MulSub(hn::LoadU(d, block[i] + c), half, hn::Mul(hn::LoadU(d, anchor + c), half));
        hn::Store(hn::MulAdd(offset, hn::Set(d, share), hn::Load(d, sums + c)), d, sums + c);
      }
      for (; c < columns; ++c) sums[c] += (block[i][c] / 2 - anchor[c] / 2) * share;
      sums[columns] += share;
    }
  }
}

double inertia_kernel(const Points& points, const KMeansResult& result, std::size_t begin, std::size_t end) {
  const hn::CappedTag<double, 4> d;
  const std::size_t columns = points.columns();
  std::vector<std::uint32_t> rows(end - begin);
  std::iota(rows.begin(), rows.end(), begin);
  Matrix<double> block(rows.size(), columns);
  points.read(rows, block[0]);
  auto total = hn::Zero(d);
  double rest = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double weight = points.weight(begin + i),
                 *center = &result.centers[result.labels[begin + i] * columns];
    if (weight == 0) continue;
    auto sum = hn::Zero(d);
    std::size_t c = 0;
    for (; c + hn::Lanes(d) <= columns; c += hn::Lanes(d)) {
      const auto offset = hn::Sub(hn::LoadU(d, block[i] + c), hn::LoadU(d, center + c));
      sum = hn::MulAdd(offset, offset, sum);
    }
    total = hn::MulAdd(sum, hn::Set(d, weight), total);
    for (; c < columns; ++c) rest += (block[i][c] - center[c]) * (block[i][c] - center[c]) * weight;
  }
  return lane_sum(d, total) + rest;
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(offsets_kernel);
HWY_EXPORT(inertia_kernel);

namespace {

/// Offsets from one member keep the mean of equal rows exact.
void recount_centers(const Points& points, std::span<const std::uint32_t> labels, KMeansResult& result,
                     const Executor& executor) {
  const std::size_t columns = points.columns();
  // The last is for the rows of clusters that were dropped.
  std::vector<std::uint32_t> members(result.k + 1, UINT32_MAX);
  for (std::uint32_t row = labels.size(); row-- > 0;) {
    if (points.weight(row) > 0) members[labels[row]] = points.share().first + row;
  }
  points.ranks().keep_least(std::span(members));
  const Matrix<double> anchors = points.read_anywhere(members);
  SlicedSums sums(points.rows(), result.k, columns + 1);
  sums.for_each_part(
      [&](const auto& part) {
        HWY_DYNAMIC_DISPATCH(offsets_kernel)
        (points, labels.data(), anchors, part);
      },
      executor);
  sums.join(points.ranks());
  for (std::size_t j = 0; j < result.k; ++j) {
    const std::vector<double> total = sums.total(j);
    if (total[columns] == 0) continue;
    const std::span center(&result.centers[j * columns], columns);
    for (std::size_t c = 0; c < columns; ++c)
      center[c] = anchors[j][c] + total[c] / total[columns] + total[c] / total[columns];
    const double length = std::sqrt(std::inner_product(center.begin(), center.end(), center.begin(), 0.0));
    for (double& value : center) value /= points.is_spherical() && length > 0 ? length : 1;
  }
}

}  // namespace

double count_inertia(const Points& points, const KMeansResult& result, const Executor& executor) {
  const double own =
      executor.sum(points.rows(), ceil_div(1 << 16, points.columns()), [&](auto begin, auto end) {
        double sum = 0;
        for (const std::size_t block = ceil_div(1024, points.columns()); begin < end; begin += block)
          sum += HWY_DYNAMIC_DISPATCH(inertia_kernel)(points, result, begin, std::min(begin + block, end));
        return sum;
      });
  return points.heaviest() * points.ranks().sum(own);
}

void recount(const Points& points, const Clustering& clustering, KMeansResult& result,
             const Executor& executor) {
  const auto narrow = clustering.centers.values();
  result.centers.resize(narrow.size());
  for (std::size_t i = 0; i < narrow.size(); ++i)
    result.centers[i] = points.origin()[i % points.columns()] + narrow[i] / points.scale();
  if (points.is_sparse()) {
    result.inertia = points.in_callers_units(points.inertia(clustering.centers, clustering.labels, executor));
    return;
  }
  recount_centers(points, clustering.averaged, result, executor);
  result.inertia = count_inertia(points, result, executor);
}

}  // namespace lanewise
#endif
