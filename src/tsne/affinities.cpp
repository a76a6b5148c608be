#include "tsne/affinities.hpp"

#include <algorithm>
#include <bit>

#include "base/index_map.hpp"

namespace lanewise {
namespace {

/// Calls take(row, j, place) for each of these rows' choices that lies among the `count` rows from `first`.
template <class Take>
void for_each_choice_of(const Choices& choices, std::span<const std::uint32_t> rows, std::uint32_t first,
                        std::uint32_t count, const Take& take) {
  const std::size_t k = choices.ids.columns();
  std::vector<std::uint32_t> among(k);
  for (const std::uint32_t row : rows) {
    const std::uint32_t* ids = choices.ids[row];
    // Listing them first saves a branch that nothing predicts.
    std::size_t found = 0;
    for (std::uint32_t j = 0; j < k; ++j) among[found] = j, found += ids[j] - first < count ? 1 : 0;
    for (const std::uint32_t j : std::span(among).first(found)) take(row, j, ids[j] - first);
  }
}

/// Lays out each row as k places for its own neighbours, then the rows that chose it, ascending.
Affinities transpose_into_place(const Choices& choices, std::size_t first, std::size_t count,
                                std::span<const std::uint32_t> choosers, Buffer<Affinities::Entry> room,
                                const Executor& executor) {
  // Slices of rows have their own cursors. The layout is the same for any slices.
  const std::size_t slices = std::min(executor.threads(), 8);
  const auto rows_of = [&](std::size_t slice) {
    return choosers.first(choosers.size() * (slice + 1) / slices).subspan(choosers.size() * slice / slices);
  };
  auto cursors = executor.map_chunks(slices, 1, [&](std::size_t slice, std::size_t) {
    std::vector<std::size_t> counts(count);
    for_each_choice_of(choices, rows_of(slice), first, count,
                       [&](std::size_t, std::size_t, std::uint32_t place) { ++counts[place]; });
    return counts;
  });
  const auto outside = std::span(std::ranges::lower_bound(choices.from_outside, first, {}, &Arc::to),
                                 std::ranges::lower_bound(choices.from_outside, first + count, {}, &Arc::to));
  std::vector<std::size_t>& outside_cursor = cursors.emplace_back(count);
  for (const Arc& arc : outside) ++outside_cursor[arc.to - first];
  Affinities p{std::vector<std::size_t>(count), std::vector<std::uint32_t>(count), std::move(room)};
  std::size_t next = 0;
  for (std::size_t row = 0; row < count; ++row) {
    p.starts[row] = next;
    next += choices.ids.columns();
    for (auto& slice : cursors) next += std::exchange(slice[row], next);
    p.sizes[row] = static_cast<std::uint32_t>(next - p.starts[row]);
  }
  if (next > p.entries.capacity())
    p.entries = Buffer<Affinities::Entry>(), p.entries.reserve(next + next / 8);
  p.entries.resize(next);
  for (const Arc& arc : outside) p.entries[outside_cursor[arc.to - first]++] = {arc.from, arc.weight};
  executor.parallel_for(slices, 1, [&](std::size_t slice, std::size_t) {
    std::size_t* cursor = cursors[slice].data();
    for_each_choice_of(
        choices, rows_of(slice), first, count, [&](std::size_t row, std::size_t j, std::uint32_t place) {
          p.entries[cursor[place]++] = {static_cast<std::uint32_t>(row), choices.probability(row, j)};
        });
  });
  return p;
}

}  // namespace

Matrix<std::uint32_t> nearest_first(const Neighbors& neighbors, std::size_t count, const Executor& executor) {
  Matrix<std::uint32_t> nearest(neighbors.ids.rows(), count);
  executor.parallel_for(nearest.rows(), 1024, [&](std::size_t begin, std::size_t end) {
    // The bits of floats that are not negative sort as the floats do.
    std::vector<std::uint64_t> keys(neighbors.ids.columns());
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t j = 0; j < keys.size(); ++j) {
        keys[j] = std::uint64_t{std::bit_cast<std::uint32_t>(neighbors.squared_distances[row][j])} << 32 |
                  neighbors.ids[row][j];
      }
      std::ranges::partial_sort(keys, keys.begin() + static_cast<std::ptrdiff_t>(count));
      for (std::size_t j = 0; j < count; ++j) nearest[row][j] = static_cast<std::uint32_t>(keys[j]);
    }
  });
  return nearest;
}

Choices make_choices(Neighbors neighbors, double perplexity, const Executor& executor) {
  const std::size_t n = neighbors.ids.rows(), k = neighbors.ids.columns();
  calibrate(neighbors.squared_distances, perplexity, executor);
  Choices choices{std::move(neighbors.ids), {n, k}, std::vector<float>(n)};
  executor.parallel_for(n, 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row) {
      const std::span probabilities(neighbors.squared_distances[row], k);
      choices.units[row] = std::max(std::ranges::max(probabilities), 1e-30F) / UINT16_MAX;
      std::ranges::transform(
          probabilities, choices.shares[row],
          [per_unit = 1 / choices.units[row]](float value) { return to_share(value * per_unit); });
    }
  });
  return choices;
}

void renumber(Choices& choices, std::span<const std::uint32_t> order, const Executor& executor) {
  const std::size_t n = choices.rows(), k = choices.ids.columns();
  Buffer<std::uint32_t> rank(n);
  for (std::uint32_t i = 0; i < n; ++i) rank[order[i]] = i;
  // One array at a time, to hold less.
  const auto move_rows = [&]<class T>(Matrix<T>& matrix, const auto& change) {
    Matrix<T> moved(n, k);
    executor.parallel_for(n, 1024, [&](std::size_t begin, std::size_t end) {
      for (std::size_t row = begin; row < end; ++row)
        std::transform(matrix[row], matrix[row + 1], moved[rank[row]], change);
    });
    matrix = std::move(moved);
  };
  move_rows(choices.ids, [&](std::uint32_t id) { return id < n ? rank[id] : id; });
  move_rows(choices.shares, std::identity());
  std::vector<float> units(n);
  for (std::size_t i = 0; i < n; ++i) units[i] = choices.units[order[i]];
  choices.units = std::move(units);
  for (Arc& arc : choices.from_outside) arc.to = rank[arc.to];
  std::ranges::stable_sort(choices.from_outside, {}, &Arc::to);
}

Affinities make_affinities(const Choices& choices, std::size_t first, std::size_t last,
                           std::span<const std::uint32_t> choosers, const Executor& executor,
                           Buffer<Affinities::Entry> room) {
  const std::size_t k = choices.ids.columns();
  Affinities p = transpose_into_place(choices, first, last - first, choosers, std::move(room), executor);
  const float share = 0.5F / static_cast<float>(choices.rows() + choices.rows_elsewhere);
  executor.parallel_for(p.rows(), 512, [&](std::size_t begin, std::size_t end) {
    IndexMap own(8 * k);
    for (std::size_t row = begin; row < end; ++row) {
      Affinities::Entry* entries = p.entries.data() + p.starts[row];
      const std::uint32_t* ids = choices.ids[first + row];
      for (std::size_t j = 0; j < k; ++j)
        entries[own.find_or_add(ids[j])] = {ids[j], share * choices.probability(first + row, j)};
      std::size_t size = k;
      for (std::size_t j = k; j < p.sizes[row]; ++j) {
        const Affinities::Entry chooser = entries[j];
        const std::size_t twin = own.find(chooser.column);
        entries[size] = {chooser.column, 0};
        entries[twin < k ? twin : size].value += share * chooser.value;
        size += twin < k ? 0 : 1;
      }
      p.sizes[row] = static_cast<std::uint32_t>(size);
      own.clear();
    }
  });
  return p;
}

}  // namespace lanewise
