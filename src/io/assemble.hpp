// Putting a table together from parts.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lanewise/table.hpp"

namespace lanewise {

/// The table keeps this alive as well.
void hold(Table& table, std::shared_ptr<const void> storage);

/// Takes the value over, and returns where it now is.
template <class T>
T& hold_value(Table& table, T value) {
  const auto held = std::make_shared<T>(std::move(value));
  hold(table, held);
  return *held;
}

/// One nameless column for each of the matrix's, which become the table's first.
void start_with_matrix(Table& table, const MatrixView& matrix);

/// Every cell counts as written, even "NA".
Column text_column(std::string name, std::vector<std::string_view> cells);

/// Gives nameless columns their number, and so too those whose name is taken. Returns the latter's names,
/// before and after.
std::vector<std::pair<std::string, std::string>> make_names_unique(std::vector<Column>& columns);

}  // namespace lanewise
