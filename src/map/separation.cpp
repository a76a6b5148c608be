// A sample is cut into ever more cells by k-means. Between cells that touch, the rows inside a tube around
// the line through the two centres are counted along it. A tube is convex, so the counts of a log-concave
// cloud (uniform, normal, exponential, however stretched) have one peak (Prékopa, 1973), and a valley is a
// real gap.
#include "map/separation.hpp"

#include <cmath>

#include "base/statistics.hpp"
#include "blocks/neighbors.hpp"
#include "kmeans/between.hpp"
#include "kmeans/seeding.hpp"
#include "map/valley.hpp"
#include "map/walks.hpp"

namespace lanewise {
namespace {

constexpr std::size_t most_surveyed = 6000;
// With fewer, no rows can be spared to place the centres.
constexpr std::size_t fewest_to_split = 400;
// Enough that chance does not break a thin cloud apart.
constexpr std::size_t most_contacts = 12;
// A walk of fewer steps than this measures the noise in the rows, not the shape of their cloud.
constexpr float fewest_steps = 3;

/// Counts and ratings have steps, which are not gaps. Each cell is spread over its step.
void blur_steps(Matrix<float>& rows, const Random& random) {
  std::vector<float> steps(rows.columns());
  std::vector<std::size_t> flags;
  for (std::size_t c = 0; c < rows.columns(); ++c) {
    std::vector<float> values(rows.rows());
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = rows[i][c];
    std::ranges::sort(values);
    values.erase(std::unique(values.begin(), values.end()), values.end());
    if (values.size() < 2 || 2 * values.size() > rows.rows()) continue;
    if (values.size() == 2) flags.push_back(c);
    std::adjacent_difference(values.begin(), values.end(), values.begin());
    values.erase(values.begin());
    steps[c] = quantile(values, 0.5);
  }
  // A few yes-or-no columns part the map into islands. Many do so only where they agree.
  constexpr std::size_t many_flags = 8;
  if (flags.size() < many_flags) {
    for (const std::size_t c : flags) steps[c] = 0;
  }
  for (std::size_t i = 0; i < rows.values().size(); ++i)
    rows.values()[i] += steps[i % steps.size()] * static_cast<float>(random.uniform(i) - 0.5);
}

struct Survey {
  /// Centres are placed by some rows and tested by others, for they always lie where their own rows crowd.
  Matrix<float> placing, testing;
  bool is_split;
  /// Among the testing rows.
  Neighbors neighbors;
  Walks walks;
};

Survey make_survey(const Matrix<float>& points, const DistinctRows& distinct, const Random& random,
                   const Executor& executor) {
  // Copies would pass for crowds, unless they are so many that they are the data's shape.
  const bool drops_copies = 5 * distinct.firsts.size() >= points.rows() && distinct.firsts.size() >= 20;
  auto taken = random.stream(0).sample(drops_copies ? distinct.firsts.size() : points.rows(), most_surveyed);
  for (std::uint32_t& row : taken) row = drops_copies ? distinct.firsts[row] : row;
  std::ranges::sort(taken, {}, [order = random.stream(1)](std::uint32_t row) { return order.bits(row); });
  Matrix<float> rows = take_rows(points, taken);
  blur_steps(rows, random.stream(2));

  const bool is_split = rows.rows() >= fewest_to_split;
  const auto all = all_indices(rows.rows());
  const std::size_t third = all.size() / 3;
  Matrix<float> testing = take_rows(rows, std::span(all).subspan(is_split ? third : 0));
  const std::size_t contacts = std::min(most_contacts, 2 + testing.rows() / 10);
  Neighbors neighbors = exact_neighbors(testing, all_indices(testing.rows()), contacts, executor);
  Walks walks(neighbors);
  return {take_rows(rows, std::span(all).first(is_split ? third : all.size())), std::move(testing), is_split,
          std::move(neighbors), std::move(walks)};
}

/// Where a row lies between two ends.
struct Bearing {
  /// From 0 at the first to 1 at the second.
  float place;
  /// The squared distance from their line.
  float offset;
};

/// From squared distances.
Bearing bearing_of(float to_first, float to_second, float length) {
  const float place = (to_first - to_second + length) / (2 * length);
  // On a straight line, what is left is rounding.
  return {place, std::max(to_first - place * place * length, 1e-4F * length)};
}

/// In a narrow and a wide tube, which hold half and nearly all of the `own` rows.
double evidence_in_tubes(std::span<const Bearing> bearings, std::span<const std::uint32_t> own) {
  std::vector<float> offsets;
  for (const std::uint32_t row : own) offsets.push_back(bearings[row].offset);
  double best = 0;
  for (const double share : {0.5, 0.95}) {
    const float radius = quantile(offsets, share);
    std::vector<float> places;
    for (const Bearing& bearing : bearings) {
      if (bearing.offset <= radius) places.push_back(bearing.place);
    }
    best = std::max(best, valley_evidence(places));
  }
  return best;
}

class Partition {
 public:
  Partition(const Survey& survey, std::size_t k, const Random& random, const Executor& executor)
      : survey_(survey) {
    const Points points(survey.placing);
    const Matrix<float> centers = Lloyd(points, cpu_kmeans, 30, 1e-3, executor)
                                      .run(seed_centers(points, cpu_kmeans, {}, k, random, executor))
                                      .centers;
    const Panels panels(centers);
    to_centers_ = squared_distances(survey.testing, 0, survey.testing.rows(), panels);
    between_ = squared_distances(centers, 0, centers.rows(), panels);
    for (std::size_t i = 0; i < to_centers_.rows(); ++i)
      cell_of_.push_back(std::min_element(to_centers_[i], to_centers_[i] + centers.rows()) - to_centers_[i]);
    cells_ = Groups(cell_of_, centers.rows());
  }

  double evidence() const {
    double best = 0;
    for (const auto& [a, b] : spanning_tree()) {
      std::vector<std::uint32_t> own(cells_[a].begin(), cells_[a].end());
      own.insert(own.end(), cells_[b].begin(), cells_[b].end());
      const double straight = evidence_in_tubes(straight_bearings(a, b), own);
      if (straight > best) best = std::max(best, std::min(straight, evidence_on_foot(a, b, own)));
    }
    return best;
  }

 private:
  /// Joins the cells where most neighbours cross, so it follows a winding cloud and jumps only where it must.
  std::vector<std::pair<std::size_t, std::size_t>> spanning_tree() const {
    const std::size_t k = cells_.size();
    Matrix<float> crossings(k, k, 0.0F);
    for (std::size_t i = 0; i < cell_of_.size(); ++i) {
      for (const std::uint32_t j : std::span(survey_.neighbors.ids[i], survey_.neighbors.ids.columns())) {
        ++crossings[cell_of_[i]][cell_of_[j]];
        ++crossings[cell_of_[j]][cell_of_[i]];
      }
    }
    std::vector<std::pair<std::size_t, std::size_t>> pairs, tree;
    for (std::size_t a = 0; a < k; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        if (cells_[a].size() > 1 && cells_[b].size() > 1 && between_[a][b] > 0) pairs.emplace_back(a, b);
      }
    }
    std::ranges::stable_sort(pairs, {}, [&](const auto& pair) {
      return std::pair(-crossings[pair.first][pair.second], between_[pair.first][pair.second]);
    });
    auto piece = all_indices(k);
    for (const auto& [a, b] : pairs) {
      if (piece[a] == piece[b]) continue;
      tree.emplace_back(a, b);
      std::ranges::replace(piece, std::uint32_t{piece[a]}, std::uint32_t{piece[b]});
    }
    return tree;
  }

  double place_from(std::size_t a, std::size_t b, std::size_t row) const {
    const bool helped = !survey_.is_split && cell_of_[row] == a;
    return place_between(to_centers_[row][a], to_centers_[row][b], between_[a][b],
                         helped ? cells_[a].size() : 0);
  }

  std::vector<Bearing> straight_bearings(std::size_t a, std::size_t b) const {
    std::vector<Bearing> bearings(cell_of_.size());
    for (std::size_t i = 0; i < bearings.size(); ++i) {
      bearings[i] = bearing_of(to_centers_[i][a], to_centers_[i][b], between_[a][b]);
      bearings[i].place = cell_of_[i] == b ? 1 - place_from(b, a, i) : place_from(a, b, i);
    }
    return bearings;
  }

  /// A curved cloud leaves its chord empty, so the valley must also be there for a walker. Infinite where
  /// walking tells nothing against it.
  double evidence_on_foot(std::size_t a, std::size_t b, std::span<const std::uint32_t> own) const {
    const auto middle = [&](std::size_t cell) {
      return std::ranges::min(cells_[cell], {}, [&](std::uint32_t row) { return to_centers_[row][cell]; });
    };
    const std::vector<float> from_a = survey_.walks.from(middle(a)), from_b = survey_.walks.from(middle(b));
    const float length = from_a[middle(b)];
    std::vector<float> steps;
    for (const std::uint32_t row : own) steps.push_back(survey_.neighbors.squared_distances[row][0]);
    if (std::isinf(length) || length <= fewest_steps * std::sqrt(quantile(steps, 0.5))) return INFINITY;
    // The cells of a spiral hold pieces of several turns, with other cells' rows on the way between them.
    std::vector<float> places;
    for (std::size_t row = 0; row < from_a.size(); ++row) {
      const bool is_own = cell_of_[row] == a || cell_of_[row] == b;
      if (is_own ? !std::isinf(from_a[row]) : from_a[row] + from_b[row] <= 1.25F * length)
        places.push_back(
            bearing_of(from_a[row] * from_a[row], from_b[row] * from_b[row], length * length).place);
    }
    return valley_evidence(places);
  }

  const Survey& survey_;
  /// Squared distances from the testing rows to the centres, and among the centres.
  Matrix<float> to_centers_, between_;
  std::vector<std::uint32_t> cell_of_;
  Groups cells_;
};

}  // namespace

double separation_evidence(const Matrix<float>& points, const DistinctRows& distinct, const Random& random,
                           const Executor& executor) {
  if (points.rows() < 6 || distinct.firsts.size() < 2) return 0;
  const Survey survey = make_survey(points, distinct, random.stream(0), executor);
  // A real valley shows at more than one k, and a lucky one seldom does.
  double best = 0, second = 0;
  for (const std::size_t k : {2, 3, 4, 5, 6, 8, 11, 15, 21, 30, 45}) {
    if ((best + second) / 2 >= evidence_of_clusters || 3 * k > survey.placing.rows()) break;
    const auto found = executor.map_chunks(2, 1, [&](std::size_t start, std::size_t) {
      return Partition(survey, k, random.stream(k).stream(start), executor).evidence();
    });
    // More cells have more chances.
    second = std::max(second, std::ranges::max(found) - 1.5 * std::log(static_cast<double>(k) / 2));
    if (second > best) std::swap(best, second);
  }
  return (best + second) / 2;
}

bool has_remote_cluster(const Matrix<float>& points, const Matrix<float>& centers, const Groups& clusters,
                        const Executor& executor) {
  constexpr std::size_t fewest_members = 10, fewest_surveyed = 40, most_tried = 10;
  std::vector<std::uint32_t> small = all_indices(clusters.size());
  std::erase_if(small, [&](std::uint32_t c) {
    const std::size_t size = clusters[c].size();
    return size < fewest_members || size * most_surveyed >= fewest_surveyed * points.rows();
  });
  small.resize(std::min(small.size(), most_tried));
  return std::ranges::any_of(small, [&](std::uint32_t c) {
    const Buffer<float> squares =
        find_nearest(points, Panels(centers, std::array{c}), executor).squared_distance;
    float reach = 0;
    for (const std::uint32_t row : clusters[c]) reach = std::max(reach, squares[row]);
    // No other row lies within twice the distance of its farthest.
    const auto within = std::ranges::count_if(squares, [&](float square) { return square <= 4 * reach; });
    return reach > 0 && within == std::ssize(clusters[c]);
  });
}

}  // namespace lanewise
