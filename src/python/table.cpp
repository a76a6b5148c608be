#include "python/table.hpp"

#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <unordered_map>

#include "base/indices.hpp"
#include "base/view.hpp"
#include "io/cells.hpp"
#include "io/classify.hpp"
#include "io/match.hpp"
#include "io/records.hpp"
#include "io/sparse.hpp"
#include "python/arrays.hpp"
#include "python/extras.hpp"
#include "python/parts.hpp"

namespace lanewise::python {
namespace {

void start_table(HeldTable* place, std::string source, std::size_t rows) {
  if (rows == 0 || rows > max_rows)
    throw InputError(fmt::format("{} has {} rows; it needs from 1 to {}", source, rows, max_rows));
  HeldTable& table = *new (place) HeldTable();
  table.source = std::move(source);
  table.rows = rows;
}

HeldTable read_file(const nb::bytes& path, std::optional<char> delimiter, std::optional<char> decimal,
                    std::optional<bool> header, const std::string& encoding, bool transpose,
                    const std::string& sheet, std::size_t skip, nb::handle read_extra,
                    const Context& context) {
  const std::string name = text_of(path);
  const FileOptions options({delimiter, decimal, header, encoding, transpose, skip}, sheet);
  // Python's readers answer Ctrl-C only on the caller's thread, so the job stops for them and starts again.
  struct NeedsPython {
    std::string_view extra;
    Source source;
  };
  std::optional<Table> from_python;
  const ExtraReader hand_over = [&](std::string_view extra, const Source& source, const FileOptions&) {
    if (!from_python) throw NeedsPython{extra, source};
    return *from_python;
  };
  const auto read = [&](const Context& c) { return read_table(name, options, c, hand_over); };
  HeldTable table;
  try {
    static_cast<Table&>(table) = call(context, read);
  } catch (const NeedsPython& need) {
    from_python = read_with_python(read_extra, need.extra, need.source, options);
    static_cast<Table&>(table) = call(context, read);
  }
  for (const Column& column : table.columns) table.names.insert(column.name);
  return table;
}

/// A name that is empty or taken gets the column's number, as in a file.
Column& add_column(HeldTable& table, std::string name, std::size_t rows) {
  if (rows != table.rows) {
    throw InputError(
        fmt::format("'{}' has {} rows, but {} has {}", excerpt(name), rows, table.source, table.rows));
  }
  Column& column = table.columns.emplace_back();
  column.name = name.empty() ? unnamed_column(table.columns.size() - 1) : std::move(name);
  while (!table.names.insert(column.name).second) column.name += fmt::format("_{}", table.columns.size());
  return column;
}

void add_numbers(HeldTable& table, const std::vector<std::string>& names, const MatrixView& numbers) {
  if (names.size() != numbers.columns) throw InputError("each column needs a name");
  if (table.columns.empty()) table.matrix = numbers;
  for (std::size_t c = 0; c < names.size(); ++c)
    add_column(table, names[c], numbers.rows).numbers = column_of(numbers, c);
}

/// Each of the view's rows is one column.
void add_sparse(HeldTable& table, const std::vector<std::string>& names, const DataView& transposed) {
  if (transposed.sparse() == nullptr || names.size() != transposed.rows())
    throw InputError("each column needs a name");
  const std::vector<Column> columns = sparse_columns(*transposed.sparse());
  for (std::size_t c = 0; c < names.size(); ++c) {
    Column& column = add_column(table, names[c], transposed.columns());
    column.numbers = columns[c].numbers;
    column.listed_rows = columns[c].listed_rows;
  }
}

void annotate_from(HeldTable& table, std::size_t first) {
  for (std::size_t c = first; c < table.columns.size(); ++c) table.columns[c].is_annotation = true;
}

void fill_category(Column& column, std::span<const std::int32_t> codes, std::span<const std::string> words) {
  column.type = ColumnType::category;
  std::unordered_map<std::string_view, std::int32_t> levels{{"", Column::missing_code}};
  std::vector<std::optional<std::int32_t>> level_of(words.size());
  for (const std::int32_t code : codes) {
    if (code >= 0 && !level_of[code]) {
      const auto [level, is_new] = levels.try_emplace(words[code], std::ssize(column.levels));
      if (is_new) column.levels.push_back(words[code]);
      level_of[code] = level->second;
    }
    column.codes.push_back(code < 0 ? Column::missing_code : *level_of[code]);
  }
}

/// Each row has its place in `words`, or -1. Unless they are declared a category, the cells are taken as
/// those of a file are: as numbers, dates, a category or text.
void add_words(HeldTable& table, std::string name, const Vector<std::int32_t>& places,
               std::vector<std::string> words, bool is_category) {
  const std::span<const std::int32_t> codes = span_of(places);
  if (std::ranges::any_of(codes, [&](std::int32_t code) { return code >= std::ssize(words); }))
    throw InputError(fmt::format("column '{}' has a code with no value", excerpt(name)));
  Column& column = add_column(table, std::move(name), codes.size());
  if (is_category) return fill_category(column, codes, words);

  const std::vector<std::string>& held = table.words.emplace_back(std::move(words));
  std::vector<TextRun> runs(1, TextRun(table.rows));
  for (const std::int32_t code : codes) runs[0].add(code < 0 ? std::string_view() : held[code]);
  for (const Remark& remark : classify_cells(column, std::move(runs), {}, table.parsed.emplace_back()))
    table.report.notes.push_back(remark.render({}));
}

}  // namespace

void bind_table(nb::module_& module) {
  nb::class_<HeldTable>(module, "Table")
      .def("__init__", start_table, "source"_a, "rows"_a)
      .def("add_numbers", add_numbers, "names"_a, "numbers"_a, nb::keep_alive<1, 3>())
      .def("add_sparse", add_sparse, "names"_a, "transposed"_a, nb::keep_alive<1, 3>())
      .def("annotate_from", annotate_from, "first"_a)
      .def("add_words", add_words, "name"_a, "codes"_a, "words"_a, "is_category"_a)
      .def("names", [](const HeldTable& table) {
        nb::list names;
        for (const Column& column : table.columns) names.append(to_str(column.name));
        return names;
      });
  module.def("read_table", read_file, "path"_a, "delimiter"_a.none(), "decimal"_a.none(), "header"_a.none(),
             "encoding"_a, "transpose"_a, "sheet"_a, "skip"_a, "read_extra"_a, "context"_a);
  module.attr("max_cell_bytes") = max_cell_bytes;
  module.attr("max_columns") = max_columns;
  module.attr("max_unpacked_bytes") = max_streamed_bytes;
}

}  // namespace lanewise::python
