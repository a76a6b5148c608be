// A radix sort on the high half of each float64's bits, and a comparison sort on the short runs that share
// one. Its scattered stores bind it.
#include "tree/sorted.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <numeric>

#include "base/random.hpp"

namespace lanewise {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
constexpr std::uint64_t missing_key = UINT64_MAX;
/// No value has it.
constexpr std::uint64_t unused_key = 0;

/// Keys are in the order of their values.
std::uint64_t key_of(double value) {
  // Adding zero makes -0 and 0 one value.
  const auto bits = std::bit_cast<std::uint64_t>(value + 0.0);
  const std::uint64_t negative = 0 - (bits >> 63);
  return std::isnan(value) ? missing_key : (bits ^ (negative | sign_bit)) - negative;
}

double value_of(std::uint64_t key) {
  return std::bit_cast<double>(key < sign_bit ? (sign_bit - key) ^ sign_bit : key ^ sign_bit);
}

std::uint64_t commonest_in_sample(std::span<const std::uint64_t> keys) {
  std::vector<std::uint64_t> sample(std::min<std::size_t>(keys.size(), 64));
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = keys[Random(0).below(keys.size(), i)];
  std::erase(sample, missing_key);
  if (sample.empty()) return key_of(0);
  return std::ranges::max(sample, {}, [&](std::uint64_t key) { return std::ranges::count(sample, key); });
}

class ColumnSorter {
 public:
  /// `keys` are those of `rows`. `room(count)` gives the place for the entries, which may be the keys' own.
  void sort(SortedColumn& column, std::span<const std::uint64_t> keys, std::span<const std::uint32_t> rows,
            std::uint64_t usual, const auto& room) {
    places_.resize(keys.size() + 1);
    std::size_t count = 0;
    std::uint64_t any = 0;
    missing_.clear();
    for (std::uint32_t i = 0; i < keys.size(); ++i) {
      if (keys[i] == missing_key) [[unlikely]] {
        missing_.push_back(make_entry(missing_rank, rows[i]));
        continue;
      }
      places_[count] = make_entry(rank_of(keys[i]), i);
      count += keys[i] != usual ? 1 : 0;
      any |= keys[i];
    }
    places_.resize(count);
    sort_by_high_half();
    if (row_of(any | usual) == 0) {
      column.usual_rank = rank_of(usual);
    } else {
      column.usual_rank = rank_exactly(keys, usual);
    }
    column.usual_value = value_of(usual);
    column.entries = {room(count + missing_.size()), count + missing_.size()};
    const auto end = std::ranges::transform(places_, column.entries.begin(), [&](Entry place) {
      return make_entry(rank_of(place), rows[row_of(place)]);
    });
    std::ranges::copy(missing_, end.out);
  }

 private:
  void sort_by_high_half() {
    if (places_.size() < 256) return std::sort(places_.begin(), places_.end());
    // Counting from the lowest spares the digits in which only the exponent's carry differs.
    std::uint32_t lowest = UINT32_MAX, highest = 0, varying_bits = 0;
    for (const Entry entry : places_) {
      lowest = std::min(lowest, rank_of(entry)), highest = std::max(highest, rank_of(entry));
      varying_bits |= rank_of(entry ^ places_[0]);
    }
    if (varying_bits == 0) return;
    const std::size_t first = std::countr_zero(varying_bits), bits = std::bit_width(highest - lowest) - first;
    const std::size_t width = ceil_div(bits, ceil_div(bits, 11));
    spare_.resize(places_.size());
    for (std::size_t shift = 32 + first; shift < 32 + first + bits; shift += width) {
      const auto digit = [shift, base = make_entry(lowest, 0), mask = (Entry{1} << width) - 1](Entry entry) {
        return (entry - base) >> shift & mask;
      };
      std::vector<std::uint32_t> starts(std::size_t{1} << width);
      for (const Entry entry : places_) ++starts[digit(entry)];
      std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
      for (const Entry entry : places_) spare_[starts[digit(entry)]++] = entry;
      places_.swap(spare_);
    }
  }

  /// Finishes the order, and numbers the values. Returns the rank that it left free for the usual one.
  std::uint32_t rank_exactly(std::span<const std::uint64_t> keys, std::uint64_t usual) {
    const auto key = [&](Entry place) { return keys[row_of(place)]; };
    const auto same_half = [](Entry a, Entry b) { return rank_of(a) == rank_of(b); };
    const auto above = std::partition_point(places_.begin(), places_.end(),
                                            [&](Entry p) { return rank_of(p) < rank_of(usual); });
    std::size_t below = above - places_.begin();
    std::uint32_t rank = 0;
    for (auto run = places_.begin(), end = run; run != places_.end(); run = end) {
      for (++end; end != places_.end() && same_half(*run, *end);) ++end;
      if (end - run == 1 && rank_of(*run) != rank_of(usual)) {
        *run = make_entry(rank += 2, row_of(*run));
        continue;
      }
      if (!std::ranges::is_sorted(run, end, {}, key)) std::ranges::stable_sort(run, end, {}, key);
      std::uint64_t last = unused_key;
      for (Entry& place : std::span(run, end)) {
        if (rank_of(place) == rank_of(usual) && key(place) < usual) ++below;
        rank += std::exchange(last, key(place)) != key(place) ? 2 : 0;
        place = make_entry(rank, row_of(place));
      }
    }
    return below == 0 ? 1 : rank_of(places_[below - 1]) + 1;
  }

  Buffer<Entry> places_, spare_;
  std::vector<Entry> missing_;
};

/// Neighbouring columns share cache lines, so they take each stretch of rows together.
void read_keys(const TreeData& data, std::span<const std::uint32_t> rows,
               std::span<const SortedColumn> columns, Matrix<std::uint64_t>& keys) {
  constexpr std::size_t stretch = 256;
  std::array<double, stretch> values;
  for (std::size_t begin = 0; begin < rows.size(); begin += stretch) {
    const auto some = rows.subspan(begin, std::min(stretch, rows.size() - begin));
    for (std::size_t i = 0; i < columns.size(); ++i) {
      data.read(columns[i].column, some, values.data());
      std::transform(values.data(), values.data() + some.size(), keys[i] + begin, key_of);
    }
  }
}

SortedColumns sort_dense(const TreeData& data, std::span<const std::uint32_t> rows, bool list_all,
                         const Executor& executor) {
  SortedColumns sorted;
  for (std::uint32_t c = 0; c < data.columns(); ++c) {
    if (!data.is_category(c)) sorted.columns.push_back({c, {}});
  }
  const std::size_t count = sorted.columns.size();
  // Lists are packed as they come, so that the memory which usual values spare is never touched.
  sorted.storage.resize(count * rows.size());
  std::atomic<std::size_t> packed = 0, next = 0;
  const std::size_t threads = executor.threads(),
                    together = std::clamp<std::size_t>(count / (16 * threads), 1, 16);
  executor.parallel_for(std::min(count, threads), 1, [&](std::size_t, std::size_t) {
    Matrix<std::uint64_t> keys(together, rows.size());
    ColumnSorter sorter;
    for (std::size_t begin = next.fetch_add(together); begin < count; begin = next.fetch_add(together)) {
      const auto columns = std::span(sorted.columns).subspan(begin, std::min(together, count - begin));
      read_keys(data, rows, columns, keys);
      for (std::size_t i = 0; i < columns.size(); ++i) {
        executor.check_cancelled();
        const std::span<const std::uint64_t> own(keys[i], rows.size());
        sorter.sort(columns[i], own, rows, list_all ? unused_key : commonest_in_sample(own),
                    [&](std::size_t size) {
                      return sorted.storage.data() + (list_all ? (begin + i) * size : packed.fetch_add(size));
                    });
      }
    }
  });
  return sorted;
}

SortedColumns sort_sparse(const SparseView& data, std::span<const std::uint32_t> rows,
                          const Executor& executor) {
  const auto for_each_entry = [&](const auto& visit) {
    for (const std::uint32_t row : rows) {
      for (auto entry = data.starts[row]; entry < data.starts[row + 1]; ++entry) visit(row, entry);
    }
  };
  std::vector<std::size_t> starts(data.columns + 2);
  for_each_entry([&](std::uint32_t, std::size_t entry) { ++starts[data.entry_columns[entry] + 2]; });
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  SortedColumns sorted{{}, Buffer<Entry>(starts.back())};
  Buffer<std::uint32_t> listed_rows(starts.back());
  for_each_entry([&](std::uint32_t row, std::size_t entry) {
    const std::size_t place = starts[data.entry_columns[entry] + 1]++;
    sorted.storage[place] = key_of(entry_at(data, entry));
    listed_rows[place] = row;
  });
  for (std::uint32_t c = 0; c < data.columns; ++c) {
    if (starts[c + 1] > starts[c])
      sorted.columns.push_back({c, {&sorted.storage[starts[c]], starts[c + 1] - starts[c]}});
  }
  executor.parallel_for(sorted.columns.size(), 16, [&](std::size_t begin, std::size_t end) {
    ColumnSorter sorter;
    for (SortedColumn& column : std::span(sorted.columns).subspan(begin, end - begin))
      sorter.sort(column, column.entries, {&listed_rows[starts[column.column]], column.entries.size()},
                  key_of(0), [&](std::size_t) { return column.entries.data(); });
  });
  return sorted;
}

}  // namespace

SortedColumns sort_columns(const TreeData& data, std::span<const std::uint32_t> rows, bool list_all,
                           const Executor& executor) {
  const auto& sparse = data.sparse();
  return sparse ? sort_sparse(*sparse, rows, executor) : sort_dense(data, rows, list_all, executor);
}

}  // namespace lanewise
