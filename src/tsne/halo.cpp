#include "tsne/halo.hpp"

#include "base/index_map.hpp"

namespace lanewise {

Halo::Halo(Choices& choices, const Share& share) {
  Ranks& ranks = *share.ranks;
  const Buffer<std::size_t> firsts = ranks.each(share.first);
  const auto owner_of = [&](std::size_t row) {
    return static_cast<std::uint32_t>(std::ranges::upper_bound(firsts, row) - firsts.begin() - 1);
  };
  // A bit for each of the job's rows is far less than a list of all that cross.
  std::vector<bool> is_joined(share.all);
  std::vector<std::vector<Arc>> leaving(ranks.count());
  for (std::size_t row = 0; row < choices.rows(); ++row) {
    for (std::size_t j = 0; j < choices.ids.columns(); ++j) {
      const std::uint32_t other = choices.ids[row][j];
      if (share.has(other)) continue;
      is_joined[other] = true;
      leaving[owner_of(other)].push_back(
          {static_cast<std::uint32_t>(share.first + row), other, choices.probability(row, j)});
    }
  }
  choices.from_outside = ranks.deal(std::exchange(leaving, {}));
  for (const Arc& arc : choices.from_outside) is_joined[arc.from] = true;
  Buffer<std::uint32_t> joined, owners;
  for (std::uint32_t row = 0; row < share.all; ++row) {
    if (is_joined[row]) joined.push_back(row), owners.push_back(owner_of(row));
  }

  IndexMap places(joined.size());
  for (const std::uint32_t row : joined) places.find_or_add(row);
  const auto place_of = [&](std::uint32_t row) {
    return static_cast<std::uint32_t>(share.has(row) ? row - share.first : share.count + places.find(row));
  };
  for (std::uint32_t& row : choices.ids.values()) row = place_of(row);
  for (Arc& arc : choices.from_outside) arc.from = place_of(arc.from), arc.to = place_of(arc.to);
  std::ranges::stable_sort(choices.from_outside, {}, &Arc::to);
  choices.rows_elsewhere = share.all - share.count;

  extended_ = {share.count + joined.size(), 2};
  asked_ = to_owners_.emplace(owners, ranks).forward(Matrix<std::uint32_t>(std::move(joined), 1));
  for (std::uint32_t& row : asked_.values()) row -= share.first;
}

void Halo::renumber(std::span<const std::uint32_t> place_of) {
  for (std::uint32_t& row : asked_.values()) row = place_of[row];
}

const Matrix<float>& Halo::extend(const Matrix<float>& positions) {
  const Matrix<float> others = to_owners_->back(take_rows(positions, asked_.values()));
  std::ranges::copy(others.values(), std::ranges::copy(positions.values(), extended_[0]).out);
  return extended_;
}

}  // namespace lanewise
