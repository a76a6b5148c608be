// Tables of numbers, categories and text, and the reader that makes them from files.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lanewise/context.hpp"
#include "lanewise/matrix.hpp"

namespace lanewise {

enum class ColumnType { number, category, text, date };

struct Column {
  static constexpr std::int32_t missing_code = -1;

  /// Unique within its table, and never empty.
  std::string name;
  ColumnType type = ColumnType::number;
  /// Number: rows x 1, with NaN for a missing cell.
  MatrixView numbers;
  /// Category: each row's place in `levels`, which are in order of first appearance.
  std::vector<std::int32_t> codes;
  std::vector<std::string> levels;
  /// Text and date: each row's cell, empty where it is missing.
  std::vector<std::string_view> cells;
  /// Set in a sparse number column: `numbers` then has the cells of only these rows, which ascend, and all
  /// other cells are 0.
  std::optional<std::span<const std::uint32_t>> listed_rows = {};
  /// The file keeps it beside the data, as it does libsvm's labels or a cell's barcode. It is shown, and is a
  /// feature only on request.
  bool is_annotation = false;
};

struct Table {
  /// The file's name, for messages and titles.
  std::string source;
  /// The line that the rows start on; 0 if the file is not text.
  std::size_t first_line = 0;
  std::size_t rows = 0;
  std::vector<Column> columns;
  /// Set when the leading columns are, in order, exactly those of one array.
  std::optional<MatrixView> matrix;
  /// Keeps alive what the views point into.
  std::shared_ptr<const void> storage;
  /// The file does not state its width, so any further nameless columns are 0.
  bool ends_at_last_entry = false;
  Report report;
};

struct ReadOptions {
  /// Each of these is found from the file unless given. A blank as delimiter means runs of blanks.
  std::optional<char> delimiter = {};
  std::optional<char> decimal = {};
  std::optional<bool> header = {};
  /// Any name that iconv knows.
  std::string encoding = "UTF-8";
  /// Each of the file's columns becomes a row.
  bool transpose = false;
  /// Lines of delimited text to leave out at the top.
  std::size_t skip = 0;
};

/// Reads delimited text, .npy, IDX, Matrix Market, libsvm or word vectors, gzipped or not, or a folder from
/// 10x Genomics. The path "-" is standard input.
Table read_table(const std::string& path, const ReadOptions& options = {}, const Context& context = {});

}  // namespace lanewise
