#include "cli/butterfly.hpp"

#include <fmt/format.h>

#include <numeric>

#include "blocks/check.hpp"
#include "butterfly/shape.hpp"
#include "cli/table_input.hpp"
#include "io/arrays.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/match.hpp"

namespace lanewise::cli {
namespace {

bool counts_up(const Column& column, std::size_t rows) {
  for (std::size_t row = 1; row < rows; ++row)
    if (number_at(column, row) != number_at(column, row - 1) + 1) return false;
  return true;
}

/// A first column that names the rows, or numbers them under an empty heading as data frames do.
bool starts_with_row_names(const Table& table) {
  const Column& first = table.columns[0];
  if (table.columns.size() < 2) return false;
  if (first.type == ColumnType::number)
    return is_unnamed(first.name) && !is_unnamed(table.columns[1].name) && counts_up(first, table.rows);
  // Otherwise it is a column of numbers with a faulty cell.
  const auto is_number = [](std::string_view cell) {
    return parse_number(cell, '.') || parse_number(cell, ',');
  };
  return 2 * (std::ranges::count_if(first.levels, is_number) +
              std::ranges::count_if(first.cells, is_number)) <
         std::ssize(first.levels) + std::ssize(first.cells);
}

}  // namespace

void declare_layer_options(Command& command, ButterflyOptions& options,
                           const std::vector<std::string>& kinds) {
  command.choice(
      "--kind", kinds, [&options, kinds](std::size_t i) { options.kind = butterfly::kind_named(kinds[i]); },
      "The layer's structure (default butterfly)");
  command.count(
      "--block", 1, butterfly::max_width, [&options](std::size_t n) { options.block = n; },
      "A power of two, for monarch (default: the root of the outputs) and pixelfly (default 16)");
  command.count(
      "--rank", 1, butterfly::max_width, [&options](std::size_t n) { options.rank = n; },
      "For pixelfly and lowrank (default 16)");
}

Json layer_keys(const LayerShape& shape) {
  return {{"kind", butterfly::name_of(shape.kind)},
          {"inputs", shape.inputs},
          {"outputs", shape.outputs},
          {"parameters", butterfly::count_weights(shape)},
          {"dense_parameters", shape.inputs * shape.outputs}};
}

NumberFile::NumberFile(const std::string& path, Run& run) {
  Table table;
  if (ending_of(path) == ".npy") {
    run.executor().timed("read", [&] {
      const Source source = open_source(path, run.executor());
      if (!is_npy(source.bytes))
        throw InputError(fmt::format("{}: this is not a .npy file; write it with numpy.save", path));
      ArrayLayout layout = parse_npy_header(source);
      if (!layout.shape.empty()) leading_axes.assign(layout.shape.begin(), layout.shape.end() - 1);
      // A count beyond the file's size stays so, and is refused as cut off.
      std::size_t rows = 1;
      for (const std::size_t axis : leading_axes)
        rows = axis > UINT32_MAX || rows > UINT32_MAX ? SIZE_MAX : rows * axis;
      if (!layout.shape.empty()) view = {{}, rows, layout.shape.back()};
      if (!layout.shape.empty() && (!layout.column_major || leading_axes.empty()))
        layout.shape = {view.rows, view.columns};
      table = array_table(source, layout, run.executor());
      table.source = path;
    });
  } else {
    for (const char* ending : {".npz", ".safetensors", ".pt", ".pth", ".ckpt", ".pkl"}) {
      if (lower_case(path).ends_with(ending))
        throw InputError(fmt::format(
            "{}: this kind of file holds many arrays; write the one that you mean with numpy.save", path));
    }
    table = run.read_table(path);
    if (starts_with_row_names(table)) {
      run.executor().note(fmt::format("The first column of {} names its rows, and is left out.", path));
      table.columns.erase(table.columns.begin());
      table.matrix.reset();
    } else if (table.rows > 3 && table.columns[0].type == ColumnType::number &&
               counts_up(table.columns[0], table.rows)) {
      run.executor().note(fmt::format(
          "The first column of {} counts up, and is taken as data; remove it if it only numbers the rows.",
          path));
    }
    // Text is float64, however few digits it has.
    if (table.first_line != 0) table.matrix.reset();
    leading_axes = {table.rows};
    view = {{}, table.rows, table.columns.size()};
  }
  if (table.matrix && table.matrix->columns == view.columns) {
    view = *table.matrix, owner = table.storage;
    check_matrix(view, path, run.executor());
    return;
  }
  std::vector<std::size_t> all(table.columns.size());
  std::iota(all.begin(), all.end(), 0);
  const auto numbers = std::make_shared<Matrix<double>>(gather_numbers(table, all));
  view.data = numbers->view().data, owner = numbers;
}

}  // namespace lanewise::cli
