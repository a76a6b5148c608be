// A rule for every cluster, learnt on some rows and measured on the others.
#pragma once

#include <vector>

#include "base/indices.hpp"
#include "base/random.hpp"
#include "map/prepare.hpp"

namespace lanewise {

std::vector<Rule> explain_clusters(const Table& table, const Features& features, const Groups& clusters,
                                   const Random& random, Executor& executor);

}  // namespace lanewise
