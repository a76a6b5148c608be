#include "io/write.hpp"

#include <fmt/format.h>

#include <bit>

#include "base/view.hpp"
#include "io/cells.hpp"
#include "io/summary.hpp"

namespace lanewise {
namespace {

/// Some spreadsheets trim a cell first, and some take the signs' full-width forms too.
bool could_run_as_formula(std::string_view text) {
  const std::string_view trimmed = trim_spaces(text);
  return text.find_first_of("\t\r") == 0 || trimmed.find_first_of("=+-@") == 0 || trimmed.starts_with("＝") ||
         trimmed.starts_with("＋") || trimmed.starts_with("－") || trimmed.starts_with("＠");
}

template <class T>
void write_typed_npy(OutputFile& file, const T* data, std::size_t count, const std::string& shape) {
  std::string header = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}",
                                   std::endian::native == std::endian::little ? '<' : '>',
                                   std::is_floating_point_v<T> ? 'f'
                                   : std::is_signed_v<T>       ? 'i'
                                                               : 'u',
                                   sizeof(T), shape);
  // The magic string, the version and the length take 10 bytes; the data starts at a multiple of 64.
  header.resize(round_up(header.size() + 11, 64) - 11, ' ');
  header += '\n';
  file.write(std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(header.size()) +
             static_cast<char>(header.size() >> 8) + header);
  file.write({reinterpret_cast<const char*>(data), count * sizeof(T)});
}

}  // namespace

void append_text(std::string& line, std::string text) {
  if (could_run_as_formula(text)) text.insert(0, 1, '\'');
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos && !text.starts_with(' ') &&
      !text.ends_with(' ')) {
    line += text;
    return;
  }
  line += '"';
  for (const char c : text) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

void append_text_between_tabs(std::string& line, const std::string& text) {
  bool is_plain = text.find_first_of(" \t\"\r\n") == std::string::npos && !could_run_as_formula(text);
  for (std::size_t at = 0; is_plain && (at = text.find_first_of(",;", at)) != std::string::npos;)
    is_plain = !could_run_as_formula(std::string_view(text).substr(++at));
  is_plain ? static_cast<void>(line += text) : append_text(line, text);
}

void write_delimited(OutputFile& file, std::span<const Column* const> columns, std::size_t rows,
                     const Executor& executor) {
  const char delimiter = ending_of(file.path()) == ".tsv" ? '\t' : ',';
  std::string header;
  for (const Column* column : columns) {
    append_text(header, column->name);
    header += delimiter;
  }
  header.back() = '\n';
  file.write(header);

  const std::size_t grain = ceil_div(1 << 16, columns.size()), wave = 32 * grain;
  for (std::size_t first = 0; first < rows; first += wave) {
    const auto parts =
        executor.map_chunks(std::min(wave, rows - first), grain, [&](std::size_t begin, std::size_t end) {
          std::string lines;
          for (std::size_t row = first + begin; row < first + end; ++row) {
            for (const Column* column : columns) {
              if (column->type == ColumnType::number) {
                lines += cell_text(*column, row);
              } else {
                append_text(lines, cell_text(*column, row));
              }
              lines += delimiter;
            }
            lines.back() = '\n';
          }
          return lines;
        });
    for (const std::string& part : parts) file.write(part);
  }
}

void write_npy(OutputFile& file, const MatrixView& matrix, std::span<const std::size_t> axes) {
  const std::string shape = fmt::format("({}{})", fmt::join(axes, ", "), axes.size() == 1 ? "," : "");
  std::visit([&](const auto* data) { write_typed_npy(file, data, matrix.rows * matrix.columns, shape); },
             matrix.data);
}

void write_matrix(OutputFile& file, const MatrixView& matrix, const std::vector<std::string>& names,
                  bool flat, const Executor& executor) {
  if (ending_of(file.path()) == ".npy") {
    const std::size_t axes[] = {matrix.rows, matrix.columns};
    return write_npy(file, matrix, std::span(axes, flat ? 1 : 2));
  }
  std::vector<Column> columns(matrix.columns);
  std::vector<const Column*> pointers;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    columns[c].name = names[c];
    columns[c].numbers = column_of(matrix, c);
    pointers.push_back(&columns[c]);
  }
  write_delimited(file, pointers, matrix.rows, executor);
}

}  // namespace lanewise
