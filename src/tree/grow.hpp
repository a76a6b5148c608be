// The tree's driver: it grows all nodes of one depth at a time.
#pragma once

#include "base/executor.hpp"
#include "fpga/transport.hpp"
#include "tree/data.hpp"
#include "tree/frontier.hpp"

namespace lanewise {

/// Fills in the tree's nodes, and which of its columns have missing values. Rows of weight 0 are left out.
/// The cuts come from the core, if there is one.
void grow_tree(const TreeData& data, const TreeTarget& target, const TreeOptions& options, Tree& tree,
               fpga::Transport* core, Executor& executor);

}  // namespace lanewise
