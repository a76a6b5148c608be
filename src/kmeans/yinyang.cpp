// Assignment for few columns and many centres. After Yinyang (Ding, Zhao, Shen, Musuvathi and Mytkowicz,
// 2015), a row keeps a gap for each of eight groups of centres, and meets only the groups whose gap is worn
// away. Memory: 16 bytes a row.
#include "kmeans/yinyang.hpp"

#include <algorithm>

#include "base/indices.hpp"
#include "kmeans/assigner.hpp"
#include "kmeans/tiles.hpp"

namespace lanewise {
namespace {

std::size_t widest_column(const Matrix<float>& centers, std::span<const std::uint32_t> members) {
  return std::ranges::max(all_indices(centers.columns()), {}, [&](std::size_t c) {
    double sum = 0, squares = 0;
    for (const std::uint32_t j : members) {
      sum += centers[j][c];
      squares += static_cast<double>(centers[j][c]) * centers[j][c];
    }
    return squares - sum * sum / static_cast<double>(members.size());
  });
}

/// Halves the centres three times, each part along its widest column.
CenterGroups group_centers(const Matrix<float>& centers) {
  const std::size_t k = centers.rows();
  std::vector<std::uint32_t> order = all_indices(k);
  const auto members = [&](std::size_t group, std::size_t count) {
    return std::span(order).subspan(k * group / center_groups,
                                    k * (group + count) / center_groups - k * group / center_groups);
  };
  for (std::size_t count = center_groups; count > 1; count /= 2) {
    for (std::size_t g = 0; g < center_groups; g += count) {
      const std::size_t column = widest_column(centers, members(g, count));
      std::ranges::stable_sort(members(g, count), {}, [&](std::uint32_t j) { return centers[j][column]; });
    }
  }
  const std::size_t places = center_groups * round_up(ceil_div(k, center_groups), tile_centers);
  CenterGroups groups{std::vector<std::uint32_t>(places), {}, std::vector<std::uint8_t>(k)};
  for (std::size_t g = 0; g < center_groups; ++g) {
    groups.sizes[g] = members(g, 1).size();
    std::ranges::copy(members(g, 1), &groups.centers[groups.first_place(g)]);
    for (const std::uint32_t j : members(g, 1)) groups.group_of[j] = g;
  }
  return groups;
}

class YinyangAssigner final : public Assigner {
 public:
  YinyangAssigner(const Points& points, const Executor& executor)
      : points_(points), executor_(executor), gaps_(points.rows(), center_groups) {}

  Work assign(const Matrix<float>& centers, std::span<const float> moves,
              std::span<std::uint32_t> labels) override {
    if (moves.empty()) groups_ = group_centers(centers);
    YinyangPass pass{points_, centers, groups_, {}, {moves.size(), center_groups}, labels.data(), gaps_};
    for (std::size_t g = 0; g < center_groups; ++g) {
      const std::span members(&groups_.centers[groups_.first_place(g)], groups_.sizes[g]);
      pass.tiles[g] = make_tiles(take_rows(centers, members));
      if (moves.empty()) continue;
      const float longest = moves[std::ranges::max(members, {}, [&](std::uint32_t j) { return moves[j]; })];
      for (std::size_t j = 0; j < moves.size(); ++j) pass.losses[j][g] = moves[j] + longest;
    }
    const std::size_t grain = std::clamp<std::size_t>((1 << 26) / centers.values().size(), 1024, 16384);
    return total_of(executor_.map_chunks(points_.rows(), grain, [&](std::size_t begin, std::size_t end) {
      return assign_by_groups(pass, begin, end);
    }));
  }

  void forget(std::size_t row) override { std::fill_n(gaps_[row], center_groups, 0); }

 private:
  const Points& points_;
  const Executor& executor_;
  Matrix<std::uint16_t> gaps_;
  CenterGroups groups_;
};

}  // namespace

std::unique_ptr<Assigner> make_yinyang_assigner(const Points& points, const Executor& executor) {
  return std::make_unique<YinyangAssigner>(points, executor);
}

}  // namespace lanewise
