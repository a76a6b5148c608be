#include "blocks/regions.hpp"

#include "blocks/cells.hpp"
#include "blocks/pca.hpp"
#include "blocks/probing.hpp"

namespace lanewise {
namespace {

/// Halves the regions along their centres' main axis, again and again.
struct RegionDealer {
  const Matrix<float>& centers;
  std::span<const std::size_t> sizes;
  const Executor& executor;
  std::vector<std::uint32_t> owners = std::vector<std::uint32_t>(centers.rows());

  void deal(std::span<const std::uint32_t> regions, std::size_t first_rank, std::size_t ranks) {
    if (ranks == 1 || regions.size() < 2) {
      for (const std::uint32_t region : regions) owners[region] = first_rank;
      return;
    }
    const Matrix<float> own = take_rows(centers, regions);
    const Matrix<float> places = principal_components(NormalizedRows(own), 1, executor);
    std::vector<std::uint32_t> order = all_indices(regions.size());
    std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return places[i][0]; });
    std::size_t total = 0, before = 0, cut = 0;
    for (std::uint32_t& i : order) total += sizes[i = regions[i]];
    for (; before + sizes[order[cut]] / 2 < total * (ranks / 2) / ranks; ++cut) before += sizes[order[cut]];
    deal(std::span(order).first(cut), first_rank, ranks / 2);
    deal(std::span(order).subspan(cut), first_rank + ranks / 2, ranks - ranks / 2);
  }
};

}  // namespace

Buffer<std::uint32_t> ranks_by_region(const Matrix<float>& points, const Share& share, const Random& random,
                                      const Executor& executor) {
  constexpr std::size_t regions_a_rank = 64;
  const std::size_t count = std::min(regions_a_rank * share.ranks->count(), share.all);
  const Matrix<float> sample = share.take_anywhere(
      points, random.stream(0).sample(share.all, count * probing::training_rows_per_cell));
  const Matrix<float> centers = rough_centers(sample, count, random.stream(1), executor);
  Buffer<std::uint32_t> places = find_nearest(points, Panels(centers), executor).place;
  std::vector<std::size_t> sizes(count);
  for (const std::uint32_t region : places) ++sizes[region];
  share.ranks->add_up(std::span(sizes));
  RegionDealer dealer{centers, sizes, executor};
  dealer.deal(all_indices(count), 0, share.ranks->count());
  for (std::uint32_t& place : places) place = dealer.owners[place];
  Trace::count(distance_work(points.rows() * count, points.rows(), points.columns()));
  return places;
}

}  // namespace lanewise
