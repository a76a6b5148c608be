// The sorted columns go to the device once. A level sends 28 bytes a row, and reads back 16 a node.
#include <fmt/core.h>

#include <bit>

#include "blocks/gpu_sort.hpp"
#include "tree/cuts.hpp"

namespace lanewise {
namespace gpu {
namespace {

constexpr Program cut_kernels{
    "cuts.cl",
#include "embedded/cuts.cl.inc"
};

using Wides = Array<std::uint64_t>;

/// Where a frontier's nodes lie, in the fields that cuts.cl lists.
struct NodePlan {
  NodePlan() = default;
  NodePlan(Device& device, const Frontier& frontier) {
    std::vector<std::uint32_t> node_fields, piece_fields;
    std::vector<std::uint64_t> all_totals;
    std::uint32_t position = 0;
    for (const OpenNode& node : frontier.nodes) {
      // A piece's sums take no more room than a few times its entries.
      const std::uint32_t width = node.totals.size(), length = std::max(256U, 2 * width);
      const std::uint32_t end = position + node.rows.size(), first_piece = piece_count,
                          totals_at = all_totals.size();
      for (std::uint32_t begin = position; begin < end; begin += length, ++piece_count, sums += 2 * width + 1)
        piece_fields.insert(piece_fields.end(), {node_count, begin, std::min(begin + length, end), sums});
      node_fields.insert(node_fields.end(), {position, end, first_piece, piece_count, width, totals_at});
      all_totals.push_back(node.weight);
      all_totals.push_back(node.least_leaf_weight);
      all_totals.insert(all_totals.end(), node.totals.begin(), node.totals.end());
      begins.push_back(std::exchange(position, end));
      ++node_count;
    }
    nodes = Indices(device, node_fields);
    pieces = Indices(device, piece_fields);
    totals = Wides(device, all_totals);
  }

  std::uint32_t node_count = 0, piece_count = 0, sums = 0;
  std::vector<std::uint32_t> begins;
  Indices nodes, pieces;
  Wides totals;
};

class GpuCutFinder final : public CutFinder {
 public:
  GpuCutFinder(const TreeData& data, const SortedColumns& sorted, const Executor& executor)
      : data_(data), device_(*executor.device()), width_(sorted.columns.size()) {
    constexpr std::size_t most_rows = 1'000'000'000;
    const std::size_t rows = sorted.storage.size() / width_;
    if (rows > most_rows) throw TooLarge(fmt::format("a GPU takes at most {} rows for a tree", most_rows));
    for (const SortedColumn& column : sorted.columns) columns_.push_back(column.column);
    spare_ = Wides(device_, sorted.storage);
    entries_ = Wides(device_, spare_.size());
    device_.launch(cut_kernels, "interleave", items(entries_.size()), spare_, rows, width_, entries_);
  }

  std::vector<std::optional<Cut>> find(const Frontier& frontier) override {
    const NodePlan parents = std::exchange(plan_, NodePlan(device_, frontier));
    if (parents.node_count > 0) deal(parents, frontier);
    const Matrix<std::uint32_t> found = search(frontier).read();
    for (const OpenNode& node : frontier.nodes)
      Trace::count_bytes(2 * sizeof(Entry) * width_ * node.rows.size());
    std::vector<std::optional<Cut>> cuts(found.rows());
    for (std::size_t node = 0; node < cuts.size(); ++node) {
      if (found[node][0] == UINT32_MAX) continue;
      const std::uint32_t column = columns_[found[node][0]];
      cuts[node] = {column, data_.value(found[node][1], column), data_.value(found[node][2], column),
                    found[node][3] != 0};
    }
    return cuts;
  }

 private:
  void deal(const NodePlan& parents, const Frontier& frontier) {
    std::vector<std::uint32_t> starts;
    for (const auto& sides : frontier.sides) {
      for (const std::uint32_t side : sides)
        starts.push_back(side == Frontier::closed ? side : plan_.begins[side]);
    }
    const Indices went_right(
        device_, std::vector<std::uint32_t>(frontier.went_right.begin(), frontier.went_right.end()));
    Indices rights(device_, parents.piece_count * width_);
    device_.launch(cut_kernels, "count_rights", items(rights.size()), entries_, width_, parents.pieces,
                   parents.piece_count, went_right, rights);
    scan(rights);
    device_.launch(cut_kernels, "deal", items(rights.size()), entries_, width_, parents.nodes, parents.pieces,
                   parents.piece_count, went_right, rights, Indices(device_, starts), spare_);
    std::swap(entries_, spare_);
  }

  Wides terms_of(const Frontier& frontier) const {
    Matrix<std::uint64_t> terms(data_.rows(), 3, 0);
    for (const OpenNode& node : frontier.nodes) {
      for (const std::uint32_t row : node.rows) {
        terms[row][0] = frontier.classes.empty() ? 0 : frontier.classes[row];
        terms[row][1] = frontier.weights.empty() ? 1 : frontier.weights[row];
        terms[row][2] = frontier.offsets.empty() ? 0 : frontier.offsets[row];
      }
    }
    return {device_, terms};
  }

  Indices search(const Frontier& frontier) {
    const Wides terms = terms_of(frontier);
    const auto criterion = static_cast<unsigned>(frontier.criterion);
    const WorkGroups by_piece = items(plan_.piece_count * width_), by_node = items(plan_.node_count * width_);
    // Levels differ in size, and the device keeps spare memory by its size.
    const auto rounded = [&](std::size_t count) { return std::bit_ceil(count) * width_; };
    Wides sums(device_, rounded(plan_.sums));
    Floats gains(device_, rounded(plan_.piece_count));
    Indices choices(device_, gains.size()), cuts(device_, plan_.node_count, 4);
    device_.launch(cut_kernels, "sum_pieces", by_piece, entries_, width_, plan_.nodes, plan_.pieces,
                   plan_.piece_count, terms, criterion, sums);
    device_.launch(cut_kernels, "carry_sums", by_node, width_, plan_.nodes, plan_.node_count, plan_.pieces,
                   sums);
    device_.launch(cut_kernels, "sweep_pieces", by_piece, entries_, width_, plan_.nodes, plan_.pieces,
                   plan_.piece_count, terms, criterion, plan_.totals, frontier.min_leaf_rows, sums, gains,
                   choices);

    const bool any_drawn = std::ranges::any_of(
        frontier.nodes, [](const OpenNode& node) { return node.highest_draw != UINT32_MAX; });
    std::vector<std::uint32_t> tried(any_drawn ? plan_.node_count * width_ : 1);
    for (std::size_t i = 0; i < tried.size(); ++i)
      tried[i] = frontier.nodes[i / width_].tries(columns_[i % width_]) ? 1 : 0;
    device_.launch(cut_kernels, "best_of_pieces", by_node, width_, plan_.nodes, plan_.node_count,
                   Indices(device_, tried), any_drawn ? 1U : 0U, gains, choices);
    device_.launch(cut_kernels, "best_of_columns", items(plan_.node_count), entries_, width_, plan_.nodes,
                   plan_.node_count, gains, choices, cuts);
    return cuts;
  }

  const TreeData& data_;
  Device& device_;
  std::size_t width_;
  std::vector<std::uint32_t> columns_;
  Wides entries_, spare_;
  NodePlan plan_;
};

}  // namespace
}  // namespace gpu

std::unique_ptr<CutFinder> make_gpu_cut_finder(const TreeData& data, const SortedColumns& sorted,
                                               const Executor& executor) {
  return std::make_unique<gpu::GpuCutFinder>(data, sorted, executor);
}

}  // namespace lanewise
