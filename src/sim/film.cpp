#include "sim/film.hpp"

namespace lanewise::sim {
namespace {

void add_points(const Frame& frame, std::vector<float>& values) {
  const double share = filmed_share(frame);
  const Random sample(0);
  const std::size_t most = values.size() + 8 * Film::most_points;
  for (const Frame::Run& run : frame.alive) {
    for (std::size_t i = 0; i < run.count && values.size() < most; ++i) {
      const Vec3 place = vector_at(frame.positions, run.row + i);
      if ((frame.box ? place[2] / (*frame.box)[2] : sample.uniform(run.id + i * run.id_step)) > share)
        continue;
      for (const double value :
           {place[0], place[1], place[2], length(vector_at(frame.velocities, run.row + i))})
        values.push_back(static_cast<float>(std::clamp(value, -1e37, 1e37)));
    }
  }
}

void add_spins(const MatrixView& spins, std::vector<float>& values) {
  const std::size_t width = std::min(spins.columns, Film::most_side);
  for (std::size_t row = 0; row < std::min(spins.rows, Film::most_side); ++row) {
    const std::int8_t* line = std::get<const std::int8_t*>(spins.data) + row * spins.columns;
    for (std::size_t column = 0; column < width; ++column) {
      if (column % Film::spins_a_value == 0) values.push_back(0);
      if (line[column] > 0) values.back() += static_cast<float>(1 << column % Film::spins_a_value);
    }
  }
}

}  // namespace

double filmed_share(const Frame& frame) {
  return std::min(1.0, static_cast<double>(Film::most_points) / static_cast<double>(frame.positions.rows));
}

void Film::offer(const Frame& frame, std::uint32_t index) {
  if (indices.size() > 1 && index % indices[1] != 0) return;
  const std::size_t before = values.size();
  frame.spins.rows > 0 ? add_spins(frame.spins, values) : add_points(frame, values);
  indices.push_back(index), sizes.push_back(values.size() - before);
  if (indices.size() <= (frame.spins.rows == 0 && frame.positions.rows <= 500 ? 2048 : 256)) return;
  Film thinned;
  for (std::size_t i = 0, at = 0; i < indices.size(); at += sizes[i++]) {
    if (i % 2 != 0) continue;
    thinned.indices.push_back(indices[i]), thinned.sizes.push_back(sizes[i]);
    thinned.values.insert(thinned.values.end(), values.begin() + at, values.begin() + at + sizes[i]);
  }
  *this = std::move(thinned);
}

}  // namespace lanewise::sim
