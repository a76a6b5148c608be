#include "io/chunk.hpp"

#include <algorithm>
#include <cmath>

#include "io/cells.hpp"
#include "io/decimals.hpp"
#include "io/plain_rows.hpp"
#include "io/quantity.hpp"
#include "io/records.hpp"

namespace lanewise {
namespace {

class ChunkParser {
 public:
  ChunkParser(Body& body, const Dialect& dialect, Chunk& chunk)
      : body_(body), dialect_(dialect), chunk_(chunk), width_(dialect.names.size()) {
    for (std::uint32_t c = 0; c < width_; ++c) (dialect.numeric[c] ? numeric_ : textual_).push_back(c);
    chunk.rows = 0;
    chunk.oddities = {};
    chunk.only_counts = true;
    chunk.not_numeric.assign(width_, false);
    chunk.texts.assign(textual_.size(), TextRun(chunk.most_rows));
    chunk.fault.reset();
  }

  void parse(std::size_t from) {
    // A batch and its lists stay in the nearest caches.
    const std::size_t batch_bytes = std::clamp<std::size_t>(32 * width_, 8192, max_cell_bytes);
    CellScanner scanner(body_.text.bytes, from, dialect_.delimiter, chunk_.spill);
    for (std::size_t next_try = 0; !chunk_.fault && scanner.start_record(chunk_.end);) {
      const std::size_t offset = scanner.offset();
      if (offset >= next_try) {
        const std::size_t limit = std::min(offset + batch_bytes, chunk_.end);
        if (const std::size_t rows = plain_.index(body_.text.bytes, offset, limit);
            rows > 0 && !may_repeat_header(rows) && !may_hold_comment(rows)) {
          take_plain_rows(rows);
          scanner.move_to(offset + plain_.ends(rows)[-1]);
          continue;
        }
        next_try = offset < decimal_lookback ? 0 : limit;
      }
      take_record(scanner);
    }
    chunk_.reached = scanner.offset();
    for (TextRun& run : chunk_.texts) run.finish();
    if (chunk_.rows < chunk_.most_rows && width_ > 1) find_quoted_rows();
  }

 private:
  /// `offset` lies on the cell's line.
  double read_number(std::string_view cell, std::size_t column, std::size_t offset) {
    if (is_missing(cell)) {
      if (!cell.empty() && cell[0] != 'N' && is_dash(cell)) chunk_.oddities.dashes.add({1, offset});
      return NAN;
    }
    const std::optional<Quantity> quantity = parse_quantity(cell, dialect_.decimal);
    if (quantity && quantity->is_bare()) return quantity->value;
    chunk_.not_numeric[column] = true;
    return NAN;
  }

  /// One cell of each row is enough to rule it out.
  bool may_repeat_header(std::size_t rows) const {
    if (dialect_.repeated.empty() || dialect_.repeated.size() > width_) return false;
    const std::size_t column = dialect_.repeated.size() - 1;
    const std::string& name = dialect_.repeated[column];
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint32_t begin = plain_.begins(row)[column], end = plain_.ends(row)[column];
      const char first = plain_.base()[begin];
      if ((first == name[0] || first <= '"') && plain_.cell(begin, end) == name) return true;
    }
    return false;
  }

  bool may_hold_comment(std::size_t rows) const {
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint32_t begin = *plain_.begins(row);
      if (plain_.base()[begin] <= '#' && is_spaced_comment(plain_.cell(begin, *plain_.ends(row))))
        return true;
    }
    return false;
  }

  /// Two stray quotes in one column make a valid cell of the rows between them.
  void find_quoted_rows() {
    const std::string_view text = body_.text.bytes;
    const auto starts_number = [&](char a, char b) { return a == dialect_.delimiter && is_digit(b); };
    for (const TextRun& run : chunk_.texts) {
      for (const std::string_view cell : run.values()) {
        if (!lies_in(cell, text) || cell.find('\n') == std::string_view::npos) continue;
        const std::ptrdiff_t joints = std::ranges::count(cell, '\n') * (std::ssize(dialect_.names) - 1);
        if (std::ranges::count(cell, dialect_.delimiter) == joints &&
            std::ranges::adjacent_find(cell, starts_number) != cell.end())
          chunk_.oddities.quoted_rows.add({1, static_cast<std::size_t>(cell.data() - text.data())});
      }
    }
  }

  [[gnu::noinline]] void take_plain_texts(std::size_t rows) {
    for (std::size_t t = 0; t < textual_.size(); ++t) {
      const std::uint32_t *begin = plain_.begins(0) + textual_[t], *end = plain_.ends(0) + textual_[t];
      TextRun& run = chunk_.texts[t];
      const std::size_t stride = plain_.stride(), cells = rows * stride;
      if (plain_.has_doubled_quotes()) {
        for (std::size_t i = 0; i < cells; i += stride) run.add(plain_.cell(begin[i], end[i]));
      } else {
        for (std::size_t i = 0; i < cells; i += stride) run.add_padded(plain_.cell_in_text(begin[i], end[i]));
      }
    }
  }

  void take_plain_rows(std::size_t rows) {
    take_plain_texts(rows);
    const std::size_t count = rows * numeric_.size(), padded = round_up(count, decimal_batch);
    const std::uint32_t *begins = plain_.begins(0), *ends = plain_.ends(0);
    if (numeric_.size() < plain_.stride() || padded > count || has_wrapped_numbers_) {
      list_numeric_cells(begins, rows, padded, begins_);
      list_numeric_cells(ends, rows, padded, ends_);
      for (std::size_t i = 0; i < count && has_wrapped_numbers_; ++i) plain_.unwrap(begins_[i], ends_[i]);
      begins = begins_.data();
      ends = ends_.data();
    }
    numbers_.resize(padded);
    if (!parse_decimals(plain_.base(), begins, ends, padded, dialect_.decimal, numbers_.data())) {
      for (std::size_t i = 0; i < count; ++i) {
        if (!std::isnan(numbers_[i]) || begins[i] == ends[i]) continue;
        const std::string_view cell = plain_.cell(begins[i], ends[i]);
        has_wrapped_numbers_ |= !cell.empty() && cell.size() < ends[i] - begins[i];
        numbers_[i] = read_number(cell, numeric_[i % numeric_.size()],
                                  plain_.base() + begins[i] - body_.text.bytes.data());
      }
    }
    store_numbers(rows);
  }

  /// Pads the list with copies of its first entry.
  void list_numeric_cells(const std::uint32_t* all, std::size_t rows, std::size_t padded,
                          Buffer<std::uint32_t>& list) const {
    list.resize(padded);
    std::uint32_t* out = list.data();
    if (numeric_.size() == plain_.stride()) {
      out = std::copy_n(all, rows * numeric_.size(), out);
    } else {
      for (std::size_t row = 0; row < rows; ++row, all += plain_.stride()) {
        for (const std::uint32_t column : numeric_) *out++ = all[column];
      }
    }
    while (out < list.data() + padded) *out++ = list[0];
  }

  void take_record(CellScanner& scanner) {
    const std::size_t record = scanner.offset();
    // A lone "" is how a one-column table spells a missing value.
    bool filled = width_ == 1 && body_.text.bytes[record] == '"';
    cells_.clear();
    while (cells_.size() < width_ && scanner.has_cell()) {
      filled |= !cells_.emplace_back(scanner.cell()).empty();
    }
    std::size_t count = cells_.size();
    for (std::size_t extra = count + 1; scanner.has_cell(); ++extra) {
      if (!scanner.cell().empty()) count = extra;
    }
    if (scanner.fault() != CellScanner::Fault::none) {
      chunk_.fault = {record, count, scanner.fault()};
      return;
    }
    // Any cell past the width makes the record a misfit.
    if (count > width_) cells_.emplace_back("?");
    Oddities& oddities = chunk_.oddities;
    if (const Aside aside = dialect_.aside(cells_); aside != Aside::none) {
      (aside == Aside::header ? oddities.headers : oddities.comments).add({1, record});
    } else if (count > width_ || (filled && count < dialect_.fewest_cells)) {
      chunk_.fault = {record, count, CellScanner::Fault::none};
    } else if (!filled) {
      if (count > 1) oddities.empty_rows.add({1, record});
    } else {
      if (count < width_ && !dialect_.names.back().empty()) oddities.short_rows.add({1, record});
      take_cells(record);
    }
  }

  void take_cells(std::size_t record) {
    cells_.resize(width_);
    for (std::size_t t = 0; t < textual_.size(); ++t) chunk_.texts[t].add(cells_[textual_[t]]);
    numbers_.resize(numeric_.size());
    for (std::size_t n = 0; n < numeric_.size(); ++n)
      numbers_[n] = read_number(cells_[numeric_[n]], numeric_[n], record);
    store_numbers(1);
  }

  void store_numbers(std::size_t rows) {
    const std::size_t row = chunk_.first_row + chunk_.rows, count = rows * numeric_.size();
    chunk_.rows += rows;
    const double* numbers = numbers_.data();
    if (!dialect_.only_counts) {
      std::copy_n(numbers, count, body_.numbers[row]);
      return;
    }
    float* counts = body_.counts[row];
    double misfit = 0;
    for (std::size_t i = 0; i < count; ++i) {
      counts[i] = static_cast<float>(numbers[i]);
      misfit = is_count(numbers[i]) ? misfit : 1;
    }
    chunk_.only_counts &= misfit == 0;
  }

  Body& body_;
  const Dialect& dialect_;
  Chunk& chunk_;
  std::size_t width_;
  std::vector<std::uint32_t> numeric_, textual_;
  PlainRows plain_{dialect_.delimiter, width_, chunk_.spill};
  /// Some had quotes or blanks around them, so later ones are unwrapped for the fast parser.
  bool has_wrapped_numbers_ = false;
  Buffer<std::uint32_t> begins_, ends_;
  Buffer<double> numbers_;
  std::vector<std::string_view> cells_;
};

}  // namespace

void parse_chunk(Body& body, const Dialect& dialect, Chunk& chunk, std::size_t from) {
  ChunkParser(body, dialect, chunk).parse(from);
}

}  // namespace lanewise
