#include "kmeans/sums.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/indices.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kmeans/sums.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

#ifndef LANEWISE_KMEANS_SUMS_SHARED_
#define LANEWISE_KMEANS_SUMS_SHARED_
namespace lanewise {

constexpr std::uint32_t no_cluster = UINT32_MAX;
/// After a cluster's columns come its weight, its count of rows, and the size of all that has left it.
enum Extra : std::size_t { extra_weight, extra_count, extra_departed, extras };

}  // namespace lanewise
#endif

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

/// Adds the row times a weight, which is negative for one that leaves.
HWY_INLINE void add_row(const float* row, std::size_t columns, double weight, double* sums) {
  const hn::CappedTag<double, 4> d;
  const hn::Rebind<float, decltype(d)> narrow;
  auto sizes = hn::Zero(d);
  double size = 1;
  std::size_t c = 0;
  for (; c + hn::Lanes(d) <= columns; c += hn::Lanes(d)) {
    const auto values = hn::PromoteTo(d, hn::LoadU(narrow, row + c));
    hn::StoreU(hn::MulAdd(values, hn::Set(d, weight), hn::LoadU(d, sums + c)), d, sums + c);
    sizes = hn::Max(sizes, hn::Abs(values));
  }
  for (; c < columns; ++c) {
    sums[c] += weight * row[c];
    size = std::max<double>(size, std::abs(row[c]));
  }
  sums[columns + extra_weight] += weight;
  sums[columns + extra_count] += weight > 0 ? 1 : -1;
  if (weight < 0) sums[columns + extra_departed] -= weight * std::max(size, lane_max(d, sizes));
}

HWY_INLINE void add_entries(std::span<const SparseEntry> entries, std::size_t columns, double weight,
                            double* sums) {
  double size = 1;
  for (const auto [column, value] : entries) {
    sums[column] += weight * value;
    size = std::max<double>(size, std::abs(value));
  }
  sums[columns + extra_weight] += weight;
  sums[columns + extra_count] += weight > 0 ? 1 : -1;
  if (weight < 0) sums[columns + extra_departed] -= weight * size;
}

HWY_INLINE std::vector<std::uint32_t> moved_rows(const std::uint32_t* from, const std::uint32_t* to,
                                                 std::size_t begin, std::size_t end,
                                                 const SlicedSums::Part& part) {
  const hn::RebindToUnsigned<Floats> d;
  std::vector<std::uint32_t> moved;
  moved.reserve(end - begin);
  for (std::size_t first = begin; first < end; first += 64) {
    std::uint64_t differ = 0;
    if (first + 64 <= end) {
      for (std::size_t i = 0; i < 64; i += lanes)
        differ |= mask_bits(d, hn::Ne(hn::LoadU(d, from + first + i), hn::LoadU(d, to + first + i))) << i;
    } else {
      for (std::size_t i = 0; first + i < end; ++i)
        differ |= std::uint64_t{from[first + i] != to[first + i]} << i;
    }
    for (; differ != 0; differ &= differ - 1) {
      const std::uint32_t row = first + std::countr_zero(differ);
      if (part.has(from[row]) || part.has(to[row])) moved.push_back(row);
    }
  }
  return moved;
}

void transfer_kernel(const Points& points, const std::uint32_t* from, const std::uint32_t* to,
                     const SlicedSums::Part& part) {
  constexpr std::size_t stretch = 8192;
  const bool sparse = points.is_sparse();
  const std::size_t columns = points.columns(),
                    block = sparse ? 1 : std::clamp<std::size_t>(512 / columns, 1, 16);
  Matrix<float> loaded(sparse ? 0 : block, columns);
  std::vector<SparseEntry> entries;
  for (std::size_t first = part.begin; first < part.end; first += stretch) {
    const std::vector<std::uint32_t> moved =
        moved_rows(from, to, first, std::min(first + stretch, part.end), part);
    for (std::span rest(moved); !rest.empty();) {
      const auto rows = rest.first(std::min(block, rest.size()));
      rest = rest.subspan(rows.size());
      points.prefetch(rest.first(std::min(block, rest.size())));
      sparse ? points.load_entries(rows[0], entries) : points.load(rows, loaded[0], columns);
      for (std::size_t i = 0; i < rows.size(); ++i) {
        const auto add = [&](std::uint32_t cluster, double weight) HWY_ATTR {
          if (weight == 0 || !part.has(cluster)) return;
          sparse ? add_entries(entries, columns, weight, part.sums[cluster])
                 : add_row(loaded[i], columns, weight, part.sums[cluster]);
        };
        add(from[rows[i]], -points.weight(rows[i]));
        add(to[rows[i]], points.weight(rows[i]));
      }
    }
  }
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(transfer_kernel);

SlicedSums::SlicedSums(std::size_t rows, std::size_t k, std::size_t width)
    : rows_(rows),
      slices_(std::clamp<std::size_t>(rows / (256 * k), 1,
                                      std::clamp<std::size_t>((1 << 20) / (k * width), 1, 64)),
              Matrix<double>(k, round_up(width, 8), 0.0)) {}

void SlicedSums::for_each_part(const std::function<void(const Part&)>& body, const Executor& executor) {
  const std::size_t k = slices_[0].rows(), slice_rows = ceil_div(rows_, slices_.size());
  const std::size_t wanted = rows_ * slices_[0].columns() < 1 << 16 ? 1 : executor.threads();
  const std::size_t share = ceil_div(k, ceil_div(wanted, slices_.size())), shares = ceil_div(k, share);
  executor.parallel_for(slices_.size() * shares, 1, [&](std::size_t task, std::size_t) {
    const std::size_t slice = task / shares, first = task % shares * share;
    body({std::min(rows_, slice * slice_rows), std::min(rows_, (slice + 1) * slice_rows), first,
          std::min(share, k - first), slices_[slice]});
  });
}

void SlicedSums::join(Ranks& ranks) {
  if (ranks.is_alone()) return;
  joined_ = {};
  Matrix<double> totals(slices_[0].rows(), slices_[0].columns());
  for (std::size_t j = 0; j < totals.rows(); ++j) std::ranges::copy(total(j), totals[j]);
  ranks.add_up(totals.values());
  joined_ = std::move(totals);
}

std::vector<double> SlicedSums::total(std::size_t cluster, std::size_t first) const {
  if (joined_.rows() > 0) return {joined_[cluster] + first, joined_[cluster + 1]};
  std::vector<double> sums(slices_[0].columns() - first);
  for (const Matrix<double>& slice : slices_)
    std::transform(sums.begin(), sums.end(), slice[cluster] + first, sums.begin(), std::plus());
  return sums;
}

RunningMeans::RunningMeans(const Points& points, std::size_t k, const Executor& executor)
    : points_(points),
      executor_(executor),
      k_(k),
      sums_(points.rows(), k, points.columns() + extras),
      labels_(points.rows(), no_cluster) {}

void RunningMeans::apply(std::span<const std::uint32_t> labels) {
  sums_.for_each_part(
      [&](const auto& part) {
        HWY_DYNAMIC_DISPATCH(transfer_kernel)(points_, labels_.data(), labels.data(), part);
      },
      executor_);
  sums_.join(points_.ranks());
  executor_.parallel_for(labels.size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
    std::copy_n(&labels[begin], end - begin, &labels_[begin]);
  });
}

void RunningMeans::update(std::span<const std::uint32_t> labels) {
  apply(labels);
  // A far or heavy row that leaves a cluster takes the low digits of its sums along.
  const auto is_spoilt = [&](std::size_t j) {
    const std::vector<double> extra = sums_.total(j, points_.columns());
    return extra[extra_count] > 0 && extra[extra_departed] > 1e6 * extra[extra_weight];
  };
  if (std::ranges::none_of(all_indices(k_), is_spoilt)) return;
  sums_ = SlicedSums(points_.rows(), k_, points_.columns() + extras);
  std::ranges::fill(labels_, no_cluster);
  apply(labels);
}

bool RunningMeans::has_empty() const {
  return std::ranges::any_of(
      all_indices(k_), [&](std::size_t j) { return sums_.total(j, points_.columns())[extra_count] == 0; });
}

std::vector<float> RunningMeans::move(Matrix<float>& centers) const {
  const std::size_t columns = points_.columns();
  std::vector<float> moves(k_);
  executor_.parallel_for(k_, ceil_div(1 << 13, columns), [&](std::size_t begin, std::size_t end) {
    for (std::size_t j = begin; j < end; ++j) {
      std::vector<double> sums = sums_.total(j);
      if (sums[columns + extra_count] == 0) continue;
      const std::span mean = std::span(sums).first(columns);
      for (double& value : mean) value /= sums[columns + extra_weight];
      moves[j] = points_.move_center(mean, centers[j]);
    }
  });
  return moves;
}

}  // namespace lanewise
#endif
