// Split determination, the tree's one coarse step: the best cut of every open node, over all columns of
// numbers. A back end keeps the sorted columns where it works on them.
#pragma once

#include <memory>

#include "fpga/transport.hpp"
#include "tree/frontier.hpp"
#include "tree/sorted.hpp"

namespace lanewise {

struct Cut {
  std::uint32_t column = 0;
  /// The values on both sides of it. `high` is NaN if only the missing values are on the right.
  double low = 0, high = 0;
  bool missing_left = false;
};

class CutFinder {
 public:
  virtual ~CutFinder() = default;

  /// Takes each frontier in turn. A node gets none if no cut is allowed. Among equal gains, the first column
  /// wins, then the lowest cut, then missing values on the right.
  virtual std::vector<std::optional<Cut>> find(const Frontier& frontier) = 0;
};

std::unique_ptr<CutFinder> make_cpu_cut_finder(const TreeData& data, SortedColumns sorted,
                                               const Executor& executor);
/// Its columns must list all rows.
std::unique_ptr<CutFinder> make_gpu_cut_finder(const TreeData& data, const SortedColumns& sorted,
                                               const Executor& executor);

/// Throws an `InputError` that names the limit.
void check_for_split_core(const TreeTarget& target, Criterion criterion, fpga::Transport& core);
/// Its columns must list all rows.
std::unique_ptr<CutFinder> make_fpga_cut_finder(const TreeData& data, SortedColumns sorted,
                                                fpga::Transport& core, const Executor& executor);

}  // namespace lanewise
