#include "tsne/stop.hpp"

#include <algorithm>

#include "blocks/distances.hpp"

namespace lanewise {

// About as many dots as a screen shows apart. Among more, neighbours swap at distances that nobody sees.
constexpr std::size_t visible_rows = 50'000;
constexpr std::size_t watched_rows = 1000;

Stillness::Stillness(std::size_t rows, std::size_t neighbors, const Random& random)
    : crowd_(random.stream(0).sample(rows, visible_rows)),
      watched_(random.stream(1).sample(crowd_.size(), watched_rows)),
      neighbors_(std::min(neighbors, rows - 1)) {}

double Stillness::measure(Layout& layout) {
  const Matrix<std::uint32_t> now = layout.map_neighbors(crowd_, watched_, neighbors_);
  Trace::count(distance_work(watched_.size() * crowd_.size(), crowd_.size(), 2));
  std::size_t kept = 0;
  for (std::size_t i = 0; i < before_.size(); ++i)
    kept += std::count(now[i / neighbors_], now[i / neighbors_ + 1], before_[i]);
  before_.assign(now.values().begin(), now.values().end());
  return static_cast<double>(kept) / static_cast<double>(size_of_found());
}

}  // namespace lanewise
