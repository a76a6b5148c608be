#include "tsne/division.hpp"

namespace lanewise {

Division::Division(const DistinctRows& distinct, const Route& route)
    : share(Share::of_own(distinct.firsts.size(), route.ranks())) {
  // Rows are counted where they came from, as they lie in order there.
  Matrix<std::uint8_t> is_first(distinct.place.size(), 1, 0);
  for (const std::uint32_t row : distinct.firsts) is_first[row][0] = 1;
  is_first = route.back(std::move(is_first));
  std::size_t number = Share::of_own(std::ranges::count(is_first.values(), 1), ranks()).first;
  const std::size_t first_row = Share::of_own(route.rows(), ranks()).first;
  Matrix<std::uint32_t> places(route.rows(), 2);
  for (std::size_t row = 0; row < places.rows(); number += is_first[row++][0])
    places[row][0] = number, places[row][1] = first_row + row;
  places = route.forward(std::move(places));
  for (const std::uint32_t row : distinct.firsts)
    numbers.push_back(places[row][0]), table_rows.push_back(places[row][1]);
}

Matrix<float> Division::take_anywhere(const Matrix<float>& own, std::span<const std::uint32_t> place_of,
                                      std::span<const std::uint32_t> rows) const {
  Matrix<float> found(rows.size(), own.columns(), 0.0F);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::uint32_t row =
        numbers.empty() ? rows[i] : std::ranges::lower_bound(numbers, rows[i]) - numbers.begin();
    if (row < share.count && number_of(row) == rows[i])
      std::copy_n(own[place_of[row]], own.columns(), found[i]);
  }
  ranks().add_up(found.values());
  return found;
}

Motion Division::whole_of(Motion own) const {
  if (ranks().is_alone()) return own;
  const Buffer<std::uint32_t> places = ranks().gather_at_first(numbers);
  for (Matrix<float>* rows : {&own.positions, &own.velocities, &own.gains}) {
    const Buffer<float> values = ranks().gather_at_first(rows->values());
    *rows = {places.size(), 2};
    for (std::size_t i = 0; i < places.size(); ++i) std::copy_n(&values[2 * i], 2, (*rows)[places[i]]);
  }
  return own;
}

}  // namespace lanewise
