// One chunk's cells of one text column. While values repeat, each is kept once, so that all later work on
// a category is done for its levels and not for its rows.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "io/cells.hpp"

namespace lanewise {

/// A text column is a category if it has at most this many values, and each appears twice on average.
constexpr std::size_t max_levels = 1000;

class TextRun {
 public:
  explicit TextRun(std::size_t most_rows) : most_rows_(most_rows) {}

  /// `add_padded` may read so many bytes from the start of a cell.
  static constexpr std::size_t head_bytes = 24;

  void add(std::string_view cell) { is_coded() ? add_coded(cell, head_of(cell)) : keep(cell); }

  /// It has no branch on the cell's length, which would often be mispredicted.
  [[gnu::always_inline]] void add_padded(std::string_view cell) {
    if (!is_coded()) return keep(cell);
    static constexpr std::array<std::uint64_t, 6> ones_then_zeros{UINT64_MAX, UINT64_MAX, UINT64_MAX};
    const auto word_at = [](const void* bytes, std::size_t offset) {
      std::uint64_t word = 0;
      std::memcpy(&word, static_cast<const char*>(bytes) + offset, sizeof word);
      return word;
    };
    const auto word = [&, beyond = head_bytes - std::min(cell.size(), head_bytes)](std::size_t offset) {
      return word_at(cell.data(), offset) & word_at(ones_then_zeros.data(), beyond + offset);
    };
    add_coded(cell, {word(0), word(8), word(16), cell.size()});
  }

  /// Frees what only adding needs.
  void finish() { slots_ = std::vector<std::uint16_t>(), heads_ = std::vector<Head>(); }

  /// The first rows have codes; once values seldom repeat, each further row has a value of its own.
  bool is_coded() const { return coded_values_ == SIZE_MAX; }
  std::size_t rows() const { return codes_.size() + (is_coded() ? 0 : values_.size() - coded_values_); }
  std::string_view cell(std::size_t row) const {
    return values_[row < codes_.size() ? codes_[row] : row - codes_.size() + coded_values_];
  }
  /// Visits each row's place in `values`.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    for (const std::uint16_t code : codes_) visit(code);
    for (std::size_t v = coded_values_; v < values_.size(); ++v) visit(v);
  }
  /// How many rows have each of the values.
  std::vector<std::size_t> counts() const {
    std::vector<std::size_t> counts(values_.size());
    for_each_row([&](std::size_t v) { ++counts[v]; });
    return counts;
  }
  void append_cells(std::vector<std::string_view>& cells) const {
    for (const std::uint16_t code : codes_) cells.push_back(values_[code]);
    if (!is_coded())
      cells.insert(cells.end(), values_.data() + coded_values_, values_.data() + values_.size());
  }
  /// The places in `values` that spell a missing cell, other than by being empty.
  std::span<const std::size_t> gap_spellings() const { return gap_spellings_; }
  std::vector<std::string_view>& values() { return values_; }
  const std::vector<std::string_view>& values() const { return values_; }

 private:
  /// A cell's first bytes, filled up with zeros, and its size.
  using Head = std::array<std::uint64_t, 4>;

  static constexpr std::uint16_t vacant = UINT16_MAX;

  static Head head_of(std::string_view cell) {
    Head head{0, 0, 0, cell.size()};
    cell.copy(reinterpret_cast<char*>(head.data()), head_bytes);
    return head;
  }

  // Judged now, while the cell's text is in the cache.
  [[gnu::always_inline]] void keep(std::string_view cell) {
    if (!cell.empty() && is_missing(cell)) gap_spellings_.push_back(values_.size());
    values_.push_back(cell);
  }

  // Open addressing with a short hash: this lookup runs once for every cell of a category.
  [[gnu::always_inline]] std::size_t locate(std::string_view cell, const Head& head) const {
    const bool is_long = cell.size() > head_bytes;
    std::uint64_t hash =
        head[0] * 0x9E3779B97F4A7C15 + head[1] * 0xC2B2AE3D27D4EB4F + head[2] * 0xD6E8FEB86659FD93;
    if (is_long) hash += std::hash<std::string_view>()(cell.substr(head_bytes));
    for (std::size_t at = (hash >> 32) * slots_.size() >> 32;; at = (at + 1) & (slots_.size() - 1)) {
      const std::uint16_t code = slots_[at];
      if (code == vacant) return at;
      const Head& other = heads_[code];
      const std::uint64_t differences =
          (other[0] ^ head[0]) | (other[1] ^ head[1]) | (other[2] ^ head[2]) | (other[3] ^ head[3]);
      if (differences == 0 && (!is_long || values_[code] == cell)) return at;
    }
  }

  [[gnu::always_inline]] void add_coded(std::string_view cell, const Head& head) {
    const std::size_t at = locate(cell, head);
    if (slots_[at] == vacant) return add_value(cell, at);
    codes_.push_back(slots_[at]);
  }

  [[gnu::noinline]] void add_value(std::string_view cell, std::size_t at) {
    // A category's levels all get codes, and so do the spellings of a missing cell.
    constexpr std::size_t always_coded = max_levels + 24, most_coded = 16'384;
    codes_.push_back(slots_[at] = static_cast<std::uint16_t>(values_.size()));
    keep(cell);
    heads_.push_back(head_of(cell));
    const std::size_t count = values_.size();
    if (count == most_coded || (count == always_coded && 8 * codes_.size() < 9 * count)) {
      coded_values_ = count;
      values_.reserve(most_rows_);
    } else if (4 * count >= slots_.size()) {
      slots_.assign(4 * slots_.size(), vacant);
      for (std::size_t i = 0; i < count; ++i)
        slots_[locate(values_[i], heads_[i])] = static_cast<std::uint16_t>(i);
    }
  }

  std::size_t most_rows_, coded_values_ = SIZE_MAX;
  std::vector<std::string_view> values_;
  std::vector<std::size_t> gap_spellings_;
  std::vector<std::uint16_t> codes_;
  std::vector<std::uint16_t> slots_ = std::vector<std::uint16_t>(64, vacant);
  std::vector<Head> heads_;
};

inline std::size_t count_rows(std::span<const TextRun> runs) {
  std::size_t rows = 0;
  for (const TextRun& run : runs) rows += run.rows();
  return rows;
}

/// Up to 200 cells from all over the column, none of them empty or unwanted.
template <class Test>
std::vector<std::string_view> spread_cells(std::span<const TextRun> runs, const Test& is_unwanted) {
  const std::size_t step = 1 + count_rows(runs) / 200;
  std::vector<std::string_view> sample;
  std::string_view unwanted;
  std::size_t row = 0;
  for (const TextRun& run : runs) {
    while (row < run.rows()) {
      const std::string_view cell = run.cell(row);
      if (cell.empty() || cell == unwanted || is_unwanted(cell)) {
        unwanted = cell;
        ++row;
      } else {
        sample.push_back(cell);
        row += step;
      }
    }
    row -= run.rows();
  }
  return sample;
}

}  // namespace lanewise
