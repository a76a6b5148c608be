// Preparing new rows exactly as those of a reference table were, with columns matched by name.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "map/prepare.hpp"

namespace lanewise {

constexpr std::size_t no_match = SIZE_MAX;

/// The place of each wanted name among the others, each taken at most once. Case matters only where it tells
/// two names apart.
std::vector<std::size_t> match_names(const std::vector<std::string>& wanted,
                                     const std::vector<std::string>& among);

std::vector<std::string> column_names(const Table& table);
bool has_column(const Table& table, const std::string& name);
/// False for an array, and for text without a header.
bool has_names(const Table& table);

/// Throws unless the table has every column that `prepared` took from the reference, and no column that the
/// reference lacks and the options do not withhold. A table without names is matched by order.
Features prepare_like(const Table& table, const Table& reference, const Features& prepared,
                      const MapOptions& options, Executor& executor);

}  // namespace lanewise
