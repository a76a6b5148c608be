#include "map/recall.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

namespace lanewise {
namespace {

struct Spot {
  std::array<float, 2> at;
  std::uint32_t place;
};

/// A k-d tree of the plane: the middle spot of each run parts the others, along the axes in turn.
class PlaneTree {
 public:
  using Found = std::vector<std::pair<float, std::uint32_t>>;

  PlaneTree(std::vector<Spot> spots, const Executor& executor) : spots_(std::move(spots)) {
    build(spots_, 0, executor);
  }

  /// Near ones lie together.
  const std::vector<Spot>& spots() const { return spots_; }

  /// Fills `found` with the nearest other spots.
  void search(const Spot& query, Found& found) const {
    std::ranges::fill(found, std::pair(std::numeric_limits<float>::infinity(), UINT32_MAX));
    descend(spots_, 0, query, found);
  }

 private:
  static constexpr std::size_t leaf = 16;

  static void build(std::span<Spot> run, std::size_t axis, const Executor& executor) {
    if (run.size() <= leaf) return;
    if (run.size() > 100'000) executor.check_cancelled();
    const std::size_t middle = run.size() / 2;
    std::ranges::nth_element(run, run.begin() + static_cast<std::ptrdiff_t>(middle), {},
                             [&](const Spot& spot) { return spot.at[axis]; });
    build(run.first(middle), 1 - axis, executor);
    build(run.subspan(middle + 1), 1 - axis, executor);
  }

  static void offer(const Spot& spot, const Spot& query, Found& found) {
    const float dx = spot.at[0] - query.at[0], dy = spot.at[1] - query.at[1], distance = dx * dx + dy * dy;
    if (distance >= found.back().first || spot.place == query.place) return;
    std::size_t slot = found.size() - 1;
    for (; slot > 0 && found[slot - 1].first > distance; --slot) found[slot] = found[slot - 1];
    found[slot] = {distance, spot.place};
  }

  static void descend(std::span<const Spot> run, std::size_t axis, const Spot& query, Found& found) {
    if (run.size() <= leaf) {
      for (const Spot& spot : run) offer(spot, query, found);
      return;
    }
    const std::size_t middle = run.size() / 2;
    const float past = query.at[axis] - run[middle].at[axis];
    const auto below = run.first(middle), above = run.subspan(middle + 1);
    descend(past < 0 ? below : above, 1 - axis, query, found);
    if (past * past >= found.back().first) return;
    offer(run[middle], query, found);
    descend(past < 0 ? above : below, 1 - axis, query, found);
  }

  std::vector<Spot> spots_;
};

/// For each distinct row.
std::vector<std::uint8_t> count_kept(const Embedding& embedding, const Executor& executor) {
  const std::size_t count = embedding.distinct.firsts.size(), k = embedding.neighbors.columns();
  std::vector<Spot> spots(count);
  for (std::uint32_t place = 0; place < count; ++place) {
    const float* xy = &embedding.layout.positions[2 * std::size_t{embedding.distinct.firsts[place]}];
    spots[place] = {{xy[0], xy[1]}, place};
  }
  const PlaneTree tree(std::move(spots), executor);
  std::vector<std::uint8_t> kept(count);
  executor.parallel_for(count, 1024, [&](std::size_t begin, std::size_t end) {
    PlaneTree::Found found(k);
    for (const Spot& spot : std::span(tree.spots()).subspan(begin, end - begin)) {
      tree.search(spot, found);
      const std::uint32_t* truth = embedding.neighbors[spot.place];
      for (const auto& [distance, place] : found) kept[spot.place] += std::count(truth, truth + k, place);
    }
  });
  return kept;
}

}  // namespace

Recall measure_recall(const Embedding& embedding, const Executor& executor) {
  const DistinctRows& distinct = embedding.distinct;
  const std::size_t rows = distinct.place.size(), k = embedding.neighbors.columns();
  Recall recall{take_rows(embedding.neighbors, distinct.place), std::vector<std::uint8_t>(rows)};
  Trace::count_bytes(embedding.neighbors.values().size_bytes() + recall.neighbors.values().size_bytes());
  if (k == 0) return recall;
  for (std::uint32_t& neighbor : recall.neighbors.values()) neighbor = distinct.firsts[neighbor];
  const std::vector<std::uint8_t> kept = count_kept(embedding, executor);
  for (std::size_t row = 0; row < rows; ++row) recall.kept[row] = kept[distinct.place[row]];
  recall.share = std::accumulate(recall.kept.begin(), recall.kept.end(), 0.0) / static_cast<double>(rows * k);
  return recall;
}

}  // namespace lanewise
