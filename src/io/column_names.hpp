// Finding, listing and judging the names of columns.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lanewise/table.hpp"

namespace lanewise {

/// Case matters only where it tells two columns apart. `option` names the asker in the error.
std::size_t find_column(const Table& table, std::string_view name, std::string_view option);

/// Such as "'a', 'b' and 7 more".
std::string list_columns(const Table& table, const std::vector<std::size_t>& columns);

/// "id", "Customer ID", "user_id", "PassengerId", "Invoice No.", "zip code", "index" and their like.
bool is_named_like_id(std::string_view name);

}  // namespace lanewise
