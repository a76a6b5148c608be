#include "tree/grow.hpp"

#include <fmt/core.h>

#include <queue>

#include "base/indices.hpp"
#include "tree/cuts.hpp"
#include "tree/levels.hpp"
#include "tree/prune.hpp"
#include "tree/threshold.hpp"

namespace lanewise {
namespace {

constexpr std::size_t most_node_values = 500'000'000;

class Grower {
 public:
  Grower(const TreeData& data, const TreeTarget& target, const TreeOptions& options, fpga::Transport* core,
         Executor& executor)
      : data_(data),
        target_(target),
        options_(options),
        core_(core),
        executor_(executor),
        rows_(all_indices(data.rows())) {
    std::erase_if(rows_, [&](std::uint32_t row) { return target.weight(row) == 0; });
    for (std::uint32_t c = 0; c < data.columns(); ++c) {
      if (data.is_category(c)) categories_.push_back(c);
    }
    frontier_.criterion = options.criterion;
    frontier_.min_leaf_rows = options.min_leaf_rows;
    target.classes > 0 ? frontier_.classes.assign(data.rows(), 0) : frontier_.offsets.resize(data.rows());
    frontier_.weights.resize(target.weights.size());
    frontier_.went_right.assign(data.rows(), 0);
  }

  std::vector<TreeNode> run(std::vector<TreeColumn>& columns) {
    executor_.progress("tree", 0);
    const auto finder = executor_.timed("sort", [&] { return make_finder(columns); });
    nodes_.push_back(describe_rows(target_, options_.criterion, rows_));
    lineages_.push_back({0, INFINITY});
    frontier_.sides = {{open(0, rows_, is_mixed(rows_), frontier_.nodes), Frontier::closed}};
    while (!frontier_.nodes.empty()) {
      executor_.timed("nodes", [&] { count_frontier(); });
      const auto cuts = executor_.timed("splits", [&] { return finder->find(frontier_); });
      executor_.timed("nodes", [&] { descend(cuts); });
    }
    return std::move(nodes_);
  }

 private:
  struct Lineage {
    std::size_t depth;
    /// The least gain on the way from the root.
    double least_gain;
  };

  struct Children {
    std::array<TreeNode, 2> nodes;
    std::array<bool, 2> are_mixed;
  };

  std::unique_ptr<CutFinder> make_finder(std::vector<TreeColumn>& columns) const {
    const bool on_device = executor_.device() != nullptr;
    SortedColumns sorted = sort_columns(data_, rows_, on_device || core_ != nullptr, executor_);
    for (const SortedColumn& column : sorted.columns) {
      columns[column.column].has_missing = column.has_missing();
      Trace::count_bytes(2 * column.entries.size_bytes());
    }
    for (const std::uint32_t c : categories_)
      columns[c].has_missing =
          std::ranges::any_of(rows_, [&](auto row) { return std::isnan(data_.value(row, c)); });
    if (core_ != nullptr && !sorted.columns.empty())
      return make_fpga_cut_finder(data_, std::move(sorted), *core_, executor_);
    if (on_device && !sorted.columns.empty()) return make_gpu_cut_finder(data_, sorted, executor_);
    return make_cpu_cut_finder(data_, std::move(sorted), executor_);
  }

  bool is_mixed(std::span<const std::uint32_t> rows) const {
    return std::ranges::any_of(
        rows, [&](std::uint32_t row) { return target_.values[row] != target_.values[rows[0]]; });
  }

  /// Adds the node to `next` and returns its place there, unless it stays a leaf.
  std::uint32_t open(std::uint32_t id, std::span<std::uint32_t> rows, bool mixed,
                     std::vector<OpenNode>& next) const {
    const std::size_t splits = options_.max_leaves.value_or(SIZE_MAX) - 1;
    // Taking the best split first never gets past one that is worse than enough others.
    const bool out_of_reach =
        !best_gains_.empty() && best_gains_.size() == splits && lineages_[id].least_gain < best_gains_.top();
    if (!mixed || out_of_reach ||
        lineages_[id].depth >= std::min(splits, options_.max_depth.value_or(SIZE_MAX)) ||
        rows.size() < options_.min_split_rows || rows.size() / 2 < options_.min_leaf_rows) {
      return Frontier::closed;
    }
    OpenNode& node = next.emplace_back();
    node.id = id;
    node.rows = rows;
    if (options_.max_columns.value_or(SIZE_MAX) < data_.columns()) node.highest_draw = 0;
    return next.size() - 1;
  }

  void draw_columns(OpenNode& node) const {
    // By the rows, so that the draw does not depend on which other nodes there are.
    node.draws = Random(options_.seed).stream(node.rows[0]).bits(lineages_[node.id].depth);
    // Among very many columns, ranking the draws would take longer than the search; each then has the same
    // chance.
    constexpr std::size_t most_ranked_columns = 8192;
    if (data_.columns() > most_ranked_columns) {
      node.highest_draw = (options_.max_columns.value_or(1) << 32) / data_.columns();
      return;
    }
    std::vector<std::uint32_t> draws = all_indices(data_.columns());
    for (std::uint32_t& draw : draws) draw = node.draw(draw);
    const auto last = draws.begin() + static_cast<std::ptrdiff_t>(options_.max_columns.value_or(1) - 1);
    std::nth_element(draws.begin(), last, draws.end());
    node.highest_draw = *last;
  }

  std::size_t grain() const { return ceil_div(frontier_.nodes.size(), 64); }

  void count_frontier() {
    std::size_t open_rows = 0;
    for (const OpenNode& node : frontier_.nodes) open_rows += node.rows.size();
    // With `descend`, a row's number is read and written, and its target and one cell are read.
    Trace::count_bytes(open_rows * 2 * (sizeof(std::uint32_t) + sizeof(double)));
    executor_.progress("tree", 1 - static_cast<double>(open_rows) / static_cast<double>(rows_.size()));
    executor_.parallel_for(frontier_.nodes.size(), grain(), [&](std::size_t begin, std::size_t end) {
      for (OpenNode& node : std::span(frontier_.nodes).subspan(begin, end - begin)) {
        if (node.highest_draw != UINT32_MAX) draw_columns(node);
        frontier_.count(node, target_, nodes_[node.id].weight, options_.min_leaf_weight * nodes_[0].weight);
      }
    });
  }

  double score_of(const TreeNode& split, const OpenNode& node) const {
    std::vector<std::int64_t> left(node.totals.size());
    for (const std::uint32_t row : node.rows) {
      if (data_.goes_left(split, row)) frontier_.add_row(row, left.data());
    }
    return frontier_.score(node, left);
  }

  /// Gives the node the better of its cut and its categories' splits. False if it has neither.
  bool choose_split(const OpenNode& node, const std::optional<Cut>& cut, TreeNode& split) const {
    // Thresholds stay near the middle, where other tools put them, but lose the digits that say nothing.
    constexpr double leeway = 1e-3;
    if (cut) {
      split.column = cut->column;
      split.threshold = std::isnan(cut->high) ? INFINITY : threshold_between(cut->low, cut->high, leeway);
      split.missing_left = cut->missing_left;
    }
    if (categories_.empty()) return cut.has_value();
    double best = cut ? score_of(split, node) : -INFINITY;
    const std::size_t together = ceil_div(1 << 14, node.rows.size());
    std::vector<LevelSplit> found(categories_.size());
    executor_.parallel_for(found.size(), together, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        if (node.tries(categories_[i])) found[i] = split_levels(data_, categories_[i], frontier_, node);
      }
    });
    for (std::size_t i = 0; i < found.size(); ++i) {
      if (found[i].score < best || (found[i].score == best && categories_[i] >= split.column)) continue;
      best = found[i].score;
      split.column = categories_[i];
      split.threshold = 0;
      split.levels = std::move(found[i].levels);
      split.missing_left = found[i].with_missing;
    }
    return !std::isinf(best);
  }

  Children part_rows(const OpenNode& node, TreeNode& split) {
    Buffer<double> cells(node.rows.size());
    data_.read(split.column, node.rows, cells.data());
    Buffer<std::uint32_t> rights(cells.size());
    std::size_t lefts = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::uint32_t row = node.rows[lefts] = rights[i - lefts] = node.rows[i];
      const std::size_t left = data_.value_goes_left(split, cells[i]) ? 1 : 0;
      frontier_.went_right[row] = 1 - left;
      lefts += left;
    }
    const std::span left = node.rows.first(lefts), right = node.rows.subspan(lefts);
    std::copy_n(rights.begin(), right.size(), right.begin());
    const bool any_missing = std::ranges::any_of(cells, [](double cell) { return std::isnan(cell); });
    Children children{
        {describe_rows(target_, options_.criterion, left), describe_rows(target_, options_.criterion, right)},
        {is_mixed(left), is_mixed(right)}};
    if (!any_missing && !data_.is_category(split.column))
      split.missing_left = children.nodes[0].weight > children.nodes[1].weight;
    return children;
  }

  std::array<std::uint32_t, 2> adopt(const OpenNode& parent, Children& children,
                                     std::vector<OpenNode>& next) {
    const std::uint32_t left = nodes_.size(), right = left + 1;
    const std::size_t left_rows = children.nodes[0].rows;
    for (TreeNode& child : children.nodes) nodes_.push_back(std::move(child));
    if (nodes_.size() * target_.classes > most_node_values) {
      throw InputError(
          fmt::format("tree: with {} classes the limit is {} nodes; limit the depth or the leaves",
                      target_.classes, most_node_values / target_.classes));
    }
    nodes_[parent.id].left = left;
    nodes_[parent.id].right = right;
    const double gain = gain_at(nodes_, parent.id);
    const Lineage lineage{lineages_[parent.id].depth + 1, std::min(lineages_[parent.id].least_gain, gain)};
    lineages_.insert(lineages_.end(), 2, lineage);
    if (gain * (1 + 1e-12) < options_.min_gain) {
      nodes_[parent.id].left = nodes_[parent.id].right = 0;
      return {Frontier::closed, Frontier::closed};
    }
    if (options_.max_leaves) {
      best_gains_.push(lineage.least_gain);
      if (best_gains_.size() == *options_.max_leaves) best_gains_.pop();
    }
    return {open(left, parent.rows.first(left_rows), children.are_mixed[0], next),
            open(right, parent.rows.subspan(left_rows), children.are_mixed[1], next)};
  }

  /// A node whose drawn columns gave no split comes again, as its own left side, and tries all.
  std::uint32_t retry(OpenNode node, std::vector<OpenNode>& next) {
    if (std::exchange(node.highest_draw, UINT32_MAX) == UINT32_MAX) return Frontier::closed;
    for (const std::uint32_t row : node.rows) frontier_.went_right[row] = 0;
    next.push_back(std::move(node));
    return next.size() - 1;
  }

  void descend(const std::vector<std::optional<Cut>>& cuts) {
    std::vector<std::optional<Children>> children(cuts.size());
    executor_.parallel_for(cuts.size(), grain(), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) {
        const OpenNode& node = frontier_.nodes[i];
        if (choose_split(node, cuts[i], nodes_[node.id])) children[i] = part_rows(node, nodes_[node.id]);
      }
    });
    std::vector<OpenNode> next;
    frontier_.sides.clear();
    for (std::optional<Children>& pair : children) {
      const OpenNode& node = frontier_.nodes[frontier_.sides.size()];
      frontier_.sides.push_back(pair ? adopt(node, *pair, next)
                                     : std::array{retry(node, next), Frontier::closed});
    }
    frontier_.nodes = std::move(next);
  }

  const TreeData& data_;
  const TreeTarget& target_;
  const TreeOptions& options_;
  fpga::Transport* core_;
  Executor& executor_;
  /// Each open node's rows lie together.
  std::vector<std::uint32_t> rows_;
  std::vector<std::uint32_t> categories_;
  Frontier frontier_;
  std::vector<TreeNode> nodes_;
  std::vector<Lineage> lineages_;
  /// The highest `least_gain`s, one for each split that `max_leaves` allows, with the lowest on top.
  std::priority_queue<double, std::vector<double>, std::greater<>> best_gains_;
};

}  // namespace

void grow_tree(const TreeData& data, const TreeTarget& target, const TreeOptions& options, Tree& tree,
               fpga::Transport* core, Executor& executor) {
  if (core != nullptr) check_for_split_core(target, options.criterion, *core);
  tree.nodes = Grower(data, target, options, core, executor).run(tree.columns);
  executor.timed("nodes", [&] { prune(tree.nodes, options); });
}

}  // namespace lanewise
