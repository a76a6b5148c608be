#include "map/page/pack.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "base/indices.hpp"
#include "base/random.hpp"
#include "io/column.hpp"
#include "io/dates.hpp"
#include "io/summary.hpp"
#include "io/utf8.hpp"

namespace lanewise::page {
namespace {

using Coding = PackedColumn::Coding;
using Rows = std::span<const std::uint32_t>;

struct Detail {
  /// The middle 90% of a column's numbers spans at least this many steps; 0 keeps them exact.
  double steps;
  std::size_t text_bytes;
};
constexpr std::array<Detail, 9> levels_of_detail{{{0, SIZE_MAX},
                                                  {1e6, 4000},
                                                  {1e5, 1000},
                                                  {1e4, 400},
                                                  {3000, 200},
                                                  {1000, 120},
                                                  {300, 80},
                                                  {100, 60},
                                                  {30, 40}}};

/// Up to here a power of ten is exact, so dividing by it rounds just as reading the decimal does.
constexpr int most_decimals = 22;

class DecimalGrid {
 public:
  explicit DecimalGrid(int decimals) : is_coarse_(decimals < 0), power_(std::pow(10.0, std::abs(decimals))) {}

  double steps_to(double value) const { return std::rint(is_coarse_ ? value / power_ : value * power_); }
  double value_at(double steps) const { return is_coarse_ ? steps * power_ : steps / power_; }

 private:
  bool is_coarse_;
  double power_;
};

double largest_size(const std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

/// The fewest decimals that give every value back, if a type's sure digits are enough.
template <class Float>
std::optional<int> exact_decimals(const std::vector<double>& values) {
  const double largest = largest_size(values), limit = std::pow(10.0, std::numeric_limits<Float>::digits10);
  for (int decimals = 0; decimals <= most_decimals; ++decimals) {
    const DecimalGrid grid(decimals);
    if (grid.steps_to(largest) >= limit) break;
    const auto comes_back = [&](double value) {
      return std::isnan(value) || static_cast<Float>(grid.value_at(grid.steps_to(value))) == value;
    };
    if (std::ranges::all_of(values, comes_back)) return decimals;
  }
  return std::nullopt;
}

/// The spread is taken over distinct values, so that a column of mostly zeros keeps its others.
std::optional<int> rounded_decimals(const Column& column, Rows sample, double steps, bool is_measure) {
  if (steps == 0) return std::nullopt;
  std::vector<double> values(sample.size());
  read_numbers(column, sample, values.data());
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  if (values.size() < 20) return std::nullopt;
  const double spread = values[values.size() - 1 - values.size() / 20] - values[values.size() / 20];
  const double decimals = std::ceil(std::log10(steps / spread));
  if (std::abs(decimals) > most_decimals) return std::nullopt;
  return is_measure ? static_cast<int>(decimals) : std::max(static_cast<int>(decimals), 0);
}

void code_as_decimals(const std::vector<double>& values, int decimals, PackedColumn& packed) {
  const DecimalGrid grid(decimals);
  double least = INFINITY;
  for (const double value : values) least = std::min(least, value);
  packed.coding = Coding::decimal;
  packed.decimals = decimals;
  packed.base = std::isinf(least) ? 0 : static_cast<std::int64_t>(grid.steps_to(least)) - 1;
  std::vector<std::uint64_t> codes(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    codes[i] = std::isnan(values[i]) ? 0 : static_cast<std::int64_t>(grid.steps_to(values[i])) - packed.base;
  packed.codes = pack_wholes(codes);
}

void code_as_bits(const std::vector<double>& values, bool is_single, PackedColumn& packed) {
  std::vector<std::uint64_t> codes(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    codes[i] = is_single ? std::bit_cast<std::uint32_t>(static_cast<float>(values[i]))
                         : std::bit_cast<std::uint64_t>(values[i]);
  }
  packed.coding = is_single ? Coding::bits32 : Coding::bits64;
  packed.codes = pack_wholes(codes);
}

void add_texts(std::size_t count, const auto& text_of, std::size_t most_bytes, PackedColumn& packed) {
  std::vector<std::uint64_t> lengths(count);
  std::string letters;
  for (std::size_t i = 0; i < count; ++i) {
    const auto& text = text_of(i);
    std::size_t kept = std::min(text.size(), most_bytes);
    while (kept > 0 && kept < text.size() && continues_character(text[kept])) --kept;
    const std::string_view mark = kept < text.size() ? "…" : "";
    if (!mark.empty()) packed.cut_at = most_bytes;
    letters.append(text.data(), kept).append(mark);
    lengths[i] = kept + mark.size();
  }
  packed.lengths = pack_wholes(lengths);
  packed.letters = pack_text(letters);
}

void code_numbers(const Column& column, Rows rows, std::optional<int> rounded, PackedColumn& packed) {
  std::vector<double> values(rows.size());
  read_numbers(column, rows, values.data());
  const auto is_of = [&]<class T>(T) { return std::holds_alternative<const T*>(column.numbers.data); };
  const double largest = largest_size(values);
  const auto exact = is_of(float{}) ? exact_decimals<float>(values) : exact_decimals<double>(values);
  packed.is_rounded =
      rounded && (!exact || *rounded < *exact) && DecimalGrid(*rounded).steps_to(largest) < 1e15;
  if (packed.is_rounded) return code_as_decimals(values, rounded.value_or(0), packed);
  if (exact) return code_as_decimals(values, *exact, packed);
  // JavaScript's numbers cannot hold these.
  if ((is_of(std::int64_t{}) || is_of(std::uint64_t{})) && largest >= 0x1p53)
    return add_texts(
        rows.size(), [&](std::size_t i) { return cell_text(column, rows[i]); }, SIZE_MAX, packed);
  code_as_bits(values, is_of(float{}), packed);
}

/// In days, seconds or milliseconds: the coarsest that loses nothing, if any does.
void code_times(const std::vector<double>& seconds, Rows rows, PackedColumn& packed) {
  const auto are_whole = [&](double tick) {
    return std::ranges::none_of(
        rows, [&](std::uint32_t row) { return std::abs(std::fmod(seconds[row], tick)) > 0; });
  };
  constexpr double day = 86400;
  packed.tick = are_whole(day) ? day : are_whole(1) ? 1 : 0.001;
  std::vector<double> ticks(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) ticks[i] = seconds[rows[i]] / packed.tick;
  code_as_decimals(ticks, 0, packed);
}

/// `seconds` are those of a date column.
PackedColumn pack_column(const Table& table, WantedColumn wanted, const std::vector<double>& seconds,
                         Rows rows, Rows sample, Detail detail) {
  const Column& column = table.columns[wanted.index];
  PackedColumn packed{wanted.index};
  if (column.type == ColumnType::number) {
    code_numbers(column, rows, rounded_decimals(column, sample, detail.steps, wanted.is_measure), packed);
  } else if (column.type == ColumnType::category) {
    std::vector<std::uint64_t> codes(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) codes[i] = column.codes[rows[i]] + 1;
    packed.coding = Coding::levels;
    packed.codes = pack_wholes(codes);
    // Cut, two levels could become one.
    add_texts(
        column.levels.size(), [&](std::size_t i) { return column.levels[i]; }, SIZE_MAX, packed);
  } else {
    if (column.type == ColumnType::date) {
      code_times(seconds, rows, packed);
      // Their spelling costs twice as much as the times, so it is the first thing to go.
      if (detail.steps > 0) return packed;
    }
    packed.coding = Coding::texts;
    add_texts(
        rows.size(), [&](std::size_t i) { return column.cells[rows[i]]; }, detail.text_bytes, packed);
  }
  return packed;
}

/// In bytes, if it had `scale` times the rows. Text that deflates very well still fills the browser's memory.
double cost_of(const PackedColumn& packed, double scale) {
  const std::size_t texts =
      packed.lengths.deflated.size() + std::max(packed.letters.deflated.size(), packed.letters.size() / 8);
  return scale * static_cast<double>(packed.codes.deflated.size()) +
         (packed.coding == Coding::levels ? 1 : scale) * static_cast<double>(texts);
}

/// In order, each that there is still room for.
std::vector<PackedColumn> that_fit(std::vector<PackedColumn> columns, double scale, std::size_t room) {
  std::vector<PackedColumn> fitting;
  auto left = static_cast<double>(room);
  for (PackedColumn& column : columns) {
    if (cost_of(column, scale) > left) continue;
    left -= cost_of(column, scale);
    fitting.push_back(std::move(column));
  }
  return fitting;
}

}  // namespace

std::vector<PackedColumn> pack_columns(const Table& table, std::span<const WantedColumn> wanted,
                                       std::size_t room, const Executor& executor) {
  const auto sample = Random(0).sample(table.rows, 4000);
  const double scale = static_cast<double>(table.rows) / static_cast<double>(sample.size());
  std::vector<WantedColumn> kept(wanted.begin(), wanted.end());
  std::vector<std::vector<double>> seconds(table.columns.size());
  executor.parallel_for(kept.size(), 1, [&](std::size_t i, std::size_t) {
    const Column& column = table.columns[kept[i].index];
    if (column.type == ColumnType::date) seconds[kept[i].index] = date_seconds(column);
  });
  const auto pack_kept = [&](Rows rows, Detail detail) {
    return executor.map_chunks(kept.size(), 1, [&](std::size_t i, std::size_t) {
      return pack_column(table, kept[i], seconds[kept[i].index], rows, sample, detail);
    });
  };
  const auto seems_to_fit = [&](Detail detail) {
    return that_fit(pack_kept(sample, detail), scale, room).size() == kept.size();
  };

  Detail detail = levels_of_detail.front();
  if (!seems_to_fit(detail)) {
    // A column that cannot fit at all must not cost the others their digits.
    const auto fitting = that_fit(pack_kept(sample, levels_of_detail.back()), scale, room);
    std::erase_if(kept, [&](const WantedColumn& column) {
      return std::ranges::count(fitting, column.index, &PackedColumn::index) == 0;
    });
    detail = *std::find_if(levels_of_detail.begin(), levels_of_detail.end() - 1, seems_to_fit);
  }
  auto packed = that_fit(pack_kept(all_indices(table.rows), detail), 1, room);
  std::ranges::sort(packed, {}, &PackedColumn::index);
  return packed;
}

}  // namespace lanewise::page
