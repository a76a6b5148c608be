#include "io/assemble.hpp"

#include <fmt/core.h>

#include <unordered_set>

#include "base/view.hpp"
#include "io/match.hpp"

namespace lanewise {

void hold(Table& table, std::shared_ptr<const void> storage) {
  using Both = std::pair<std::shared_ptr<const void>, std::shared_ptr<const void>>;
  table.storage = std::make_shared<Both>(table.storage, std::move(storage));
}

void start_with_matrix(Table& table, const MatrixView& matrix) {
  table.rows = matrix.rows;
  table.matrix = matrix;
  table.columns.resize(matrix.columns);
  for (std::size_t c = 0; c < matrix.columns; ++c) {
    table.columns[c].name = unnamed_column(c);
    table.columns[c].numbers = column_of(matrix, c);
  }
}

Column text_column(std::string name, std::vector<std::string_view> cells) {
  return {std::move(name), ColumnType::text, {}, {}, {}, std::move(cells)};
}

std::vector<std::pair<std::string, std::string>> make_names_unique(std::vector<Column>& columns) {
  std::unordered_set<std::string> taken;
  std::vector<std::pair<std::string, std::string>> renamed;
  for (std::size_t c = 0; c < columns.size(); ++c) {
    std::string& name = columns[c].name;
    if (name.empty()) name = unnamed_column(c);
    const std::string given = name;
    while (!taken.insert(name).second) name += fmt::format("_{}", c + 1);
    if (name != given) renamed.emplace_back(given, name);
  }
  return renamed;
}

}  // namespace lanewise
