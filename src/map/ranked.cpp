#include "map/ranked.hpp"

#include <algorithm>
#include <cmath>

#include "io/column.hpp"

namespace lanewise {
namespace {

/// Counts and pixels need no sort. False unless all values are small whole steps from the lowest.
bool rank_whole_numbers(const Buffer<double>& cells, RankedColumn& column) {
  double low = INFINITY, high = -INFINITY;
  for (const double cell : cells) {
    low = cell < low ? cell : low;
    high = cell > high ? cell : high;
  }
  if (!(low <= high && high - low < static_cast<double>(cells.size()))) return false;
  const auto gap = static_cast<std::uint32_t>(high - low) + 1;
  std::vector<std::uint32_t> rank_of(gap + 1);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::uint32_t step = std::isnan(cells[i]) ? gap : static_cast<std::uint32_t>(cells[i] - low);
    if (step != gap && low + step != cells[i]) return false;
    column.ranks[i] = step;
    rank_of[step] = 1;
  }
  for (std::uint32_t step = 0; step <= gap; ++step) {
    const bool occurs = std::exchange(rank_of[step], static_cast<std::uint32_t>(column.values.size())) != 0;
    if (occurs && step < gap) column.values.push_back(low + step);
  }
  for (std::uint32_t& rank : column.ranks) rank = rank_of[rank];
  return true;
}

void rank_by_sorting(const Buffer<double>& cells, RankedColumn& column) {
  std::vector<std::pair<double, std::uint32_t>> sorted;
  for (std::uint32_t i = 0; i < cells.size(); ++i) {
    if (!std::isnan(cells[i])) sorted.emplace_back(cells[i], i);
  }
  std::ranges::sort(sorted, {}, &std::pair<double, std::uint32_t>::first);
  for (const auto& [value, row] : sorted) {
    if (column.values.empty() || column.values.back() != value) column.values.push_back(value);
    column.ranks[row] = static_cast<std::uint32_t>(column.values.size() - 1);
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (std::isnan(cells[i])) column.ranks[i] = static_cast<std::uint32_t>(column.values.size());
  }
}

}  // namespace

RankedColumn rank_column(const Column& column, std::span<const std::uint32_t> rows) {
  RankedColumn ranked{column.type == ColumnType::category, {}, Buffer<std::uint32_t>(rows.size())};
  Buffer<double> cells(rows.size());
  if (ranked.categorical) {
    std::ranges::transform(rows, cells.begin(), [&](std::uint32_t row) -> double {
      return column.codes[row] == Column::missing_code ? NAN : column.codes[row];
    });
  } else {
    read_numbers(column, rows, cells.data());
  }
  if (!rank_whole_numbers(cells, ranked)) rank_by_sorting(cells, ranked);
  return ranked;
}

Tally tally(const RankedColumn& column, std::span<const std::uint32_t> rows, const Labeled& target) {
  const std::size_t classes = target.classes, gap = column.values.size();
  Tally result{{}, {}, std::vector<std::uint32_t>(classes)};
  if (gap * classes > 32 * rows.size()) {
    // Few rows among many values: sorting them beats clearing a histogram.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> sorted;
    sorted.reserve(rows.size());
    for (const std::uint32_t row : rows) sorted.emplace_back(column.ranks[row], target.labels[row]);
    std::ranges::sort(sorted);
    for (const auto& [rank, label] : sorted) {
      if (rank != gap && (result.ranks.empty() || result.ranks.back() != rank)) {
        result.ranks.push_back(rank);
        result.counts.resize(result.counts.size() + classes);
      }
      ++(rank == gap ? result.missing[label] : result.counts[result.counts.size() - classes + label]);
    }
    return result;
  }
  auto& counts = result.counts;
  // Where few values recur, rows take turns among copies, so that no count waits for its last increment.
  const std::size_t size = (gap + 1) * classes, copies = 8 * size < rows.size() ? 4 : 1;
  counts.resize(copies * size);
  const auto count = [cells = counts.data(), ranks = column.ranks.data(), labels = target.labels.data(),
                      classes](std::size_t first, std::uint32_t row) {
    ++cells[first + ranks[row] * classes + labels[row]];
  };
  std::size_t i = 0;
  for (; copies == 4 && i + 4 <= rows.size(); i += 4)
    count(0, rows[i]), count(size, rows[i + 1]), count(2 * size, rows[i + 2]), count(3 * size, rows[i + 3]);
  for (; i < rows.size(); ++i) count(0, rows[i]);
  for (std::size_t first = size; first < counts.size(); first += size)
    std::transform(counts.data(), &counts[size], &counts[first], counts.data(), std::plus());
  std::copy_n(&counts[gap * classes], classes, result.missing.begin());
  result.ranks.resize(gap);
  std::size_t kept = 0;
  for (std::uint32_t rank = 0; rank < gap; ++rank) {
    std::uint32_t any = 0;
    for (std::size_t c = 0; c < classes; ++c) any |= counts[kept * classes + c] = counts[rank * classes + c];
    result.ranks[kept] = rank;
    kept += any != 0 ? 1 : 0;
  }
  result.ranks.resize(kept);
  counts.resize(kept * classes);
  return result;
}

}  // namespace lanewise
