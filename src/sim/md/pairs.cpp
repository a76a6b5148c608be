// What is measured over pairs of atoms: in float64, on the CPU, and apart from the engines' lists.
#include <fmt/core.h>

#include <numeric>

#include "sim/md/md.hpp"

namespace lanewise::sim {

std::vector<uint> Cells::sort(std::span<const uint4> unsorted, const Rules& rules) {
  starts.assign(std::size_t{rules.cells_x} * rules.cells_y * rules.cells_z + 2, 0);
  for (const uint4 place : unsorted) ++starts[cell_of(place, &rules) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<uint> order(unsorted.size());
  places.resize(round_up(unsorted.size(), 4));
  std::fill(places.begin() + std::ssize(unsorted), places.end(), uint4{});
  for (std::size_t i = 0; i < unsorted.size(); ++i) {
    const uint at = starts[cell_of(unsorted[i], &rules) + 1]++;
    order[at] = i, places[at] = unsorted[i];
  }
  return order;
}

Rules Md::rules_to_reach(double reach) const {
  Rules made{};
  const Vec3 sides = 1 / sigma_ * box_;
  made.grain_x = static_cast<float>(0x1p-32 * sides[0]),
  made.grain_y = static_cast<float>(0x1p-32 * sides[1]),
  made.grain_z = static_cast<float>(0x1p-32 * sides[2]);
  // Float32 must not lose a pair at the very edge.
  reach *= 1 + 1e-6;
  made.reach_squared = static_cast<float>(reach * reach);
  const auto cells = [&](std::size_t axis) { return std::max(std::floor(sides[axis] / reach), 1.0); };
  // A thin gas gets wider cells, so that they are not many more than its atoms.
  while (cells(0) * cells(1) * cells(2) > 4 * static_cast<double>(count())) reach *= 1.25;
  made.cells_x = static_cast<uint>(cells(0)), made.cells_y = static_cast<uint>(cells(1)),
  made.cells_z = static_cast<uint>(cells(2));
  return made;
}

Cells Md::sorted_for(const Rules& wanted) const {
  std::vector<uint4> places(count());
  for (uint atom = 0; atom < count(); ++atom) places[atom] = place(atom);
  Cells cells;
  cells.sort(places, wanted);
  return cells;
}

double Md::squared_distance(uint4 a, uint4 b) const {
  const Vec3 apart(box_[0] * static_cast<std::int32_t>(a.x - b.x),
                   box_[1] * static_cast<std::int32_t>(a.y - b.y),
                   box_[2] * static_cast<std::int32_t>(a.z - b.z));
  return dot(apart, apart) * (0x1p-64 / (sigma_ * sigma_));
}

void Md::refuse_overlaps(const Bodies& bodies, const Executor& executor) const {
  constexpr double closest = 0.6;
  const Rules close = rules_to_reach(closest);
  const Cells cells = sorted_for(close);
  NearLists lists;
  // A few at a time, since all may lie in one place.
  for (std::size_t first = 0; first < count(); first += 16) {
    executor.check_cancelled();
    list_near(cells, close, first, std::min(first + 16, count()), lists);
    if (lists.ends.back() == 0) continue;
    const uint4 one = cells.places[first + (std::ranges::upper_bound(lists.ends, 0U) - lists.ends.begin())],
                other = cells.places[lists.entries[0] / 4];
    throw InputError(
        fmt::format("{}: this atom overlaps that of {}: they are {:.3g} sigma apart in the periodic box, and "
                    "must be {} or more; move one, or check sigma and the box",
                    bodies.place(std::max(one.w, other.w)), bodies.place(std::min(one.w, other.w)),
                    std::sqrt(squared_distance(one, other)), closest));
  }
}

template <class Visit>
std::vector<double> Md::over_pairs(double range, std::size_t sums, const Executor& executor,
                                   const Visit& visit) const {
  const Rules wide = rules_to_reach(range);
  const Cells cells = sorted_for(wide);
  const auto add_up = [&](std::size_t begin, std::size_t end) {
    std::vector<double> own(sums);
    NearLists lists;
    list_near(cells, wide, begin, end, lists);
    for (std::size_t i = begin, at = 0; i < end; ++i) {
      for (; at < lists.ends[i - begin]; ++at) {
        if (lists.entries[at] / 4 <= i) continue;
        if (const double square = squared_distance(cells.places[i], cells.places[lists.entries[at] / 4]);
            square < range * range)
          visit(own, square);
      }
    }
    return own;
  };
  std::vector<double> total(sums);
  for (const auto& own : executor.map_chunks(count(), 512, add_up))
    std::ranges::transform(own, total, total.begin(), std::plus());
  return total;
}

Observables Md::observe(std::size_t /*step*/, const Executor& executor) const {
  const auto sums = over_pairs(cutoff_, 2, executor, [&](std::vector<double>& own, double square) {
    const double sixth = 1 / (square * square * square);
    own[0] += 4 * sixth * (sixth - 1) - shift_, own[1] += 24 * sixth * (2 * sixth - 1);
  });
  const auto atoms = static_cast<double>(count());
  const double kinetic =
                   mass_ / 2 * std::inner_product(motion_[3], motion_[3] + 3 * count(), motion_[3], 0.0),
               potential = epsilon_ * sums[0];
  // Without a thermostat the momentum is kept, which takes three degrees of freedom.
  return {{"energy", (kinetic + potential) / atoms},
          {"kinetic", kinetic / atoms},
          {"potential", potential / atoms},
          {"temperature", 2 * kinetic / (3 * (rules.keep < 1 ? atoms : atoms - 1))},
          {"pressure", (2 * kinetic + epsilon_ * sums[1]) / (3 * box_[0] * box_[1] * box_[2])}};
}

std::string Md::judge(std::size_t /*step*/, const Observables& first, const Observables& now) const {
  const double size = value_of(first, "kinetic") + std::abs(value_of(first, "potential")),
               drift = std::abs(value_of(now, "energy") - value_of(first, "energy"));
  if (rules.keep < 1 || drift <= 0.05 * std::max(size, epsilon_)) return "";
  return fmt::format("The energy drifted by {:.3g} an atom, with no thermostat; lower dt.", drift);
}

std::vector<double> Md::measure_rdf(const Executor& executor) const {
  const double width = rdf->range / static_cast<double>(rdf->bins), atoms = static_cast<double>(count());
  std::vector<double> bins =
      over_pairs(rdf->range / sigma_, rdf->bins, executor, [&](std::vector<double>& own, double square) {
        ++own[std::min(static_cast<std::size_t>(std::sqrt(square) * sigma_ / width), own.size() - 1)];
      });
  for (std::size_t bin = 0; bin < bins.size(); ++bin) {
    const double shell =
        4 * std::numbers::pi / 3 * static_cast<double>(3 * bin * (bin + 1) + 1) * std::pow(width, 3);
    bins[bin] /= atoms * (atoms - 1) / 2 * shell / (box_[0] * box_[1] * box_[2]);
  }
  return bins;
}

}  // namespace lanewise::sim
