// Split determination: the tree's one coarse step.
#pragma once

#include <optional>
#include <span>

#include "base/executor.hpp"
#include "tree/condition.hpp"

namespace lanewise {

/// The split of these rows with the least Gini impurity, among all thresholds, all single categories and
/// both sides for missing cells. Ties go to the first column and the lowest threshold. None if no split
/// leaves `min_leaf` rows on both sides.
std::optional<Condition> find_split(std::span<const RankedColumn> columns,
                                    std::span<const std::uint32_t> rows, const Labeled& target,
                                    std::size_t min_leaf, const Executor& executor);

}  // namespace lanewise
