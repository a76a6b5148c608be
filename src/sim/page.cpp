// What a run's page holds: its observables in JSON, which also points into an archive of the film.
#include <nlohmann/json.hpp>

#include "io/json_text.hpp"
#include "page/shell.hpp"
#include "sim/record.hpp"

namespace lanewise::sim {
namespace {

using nlohmann::json;

// clang-format off
constexpr page::Shell player_shell{"lanewise sim",
#include "embedded/page/player/page.html.inc"
,
#include "embedded/page/player/page.css.inc"
,
#include "embedded/page/player/stages.js.inc"
#include "embedded/page/player/chart.js.inc"
#include "embedded/page/player/app.js.inc"
};
// clang-format on

json add_wholes(page::Archive& archive, const std::vector<std::uint64_t>& values) {
  const page::Piece piece = page::pack_wholes(values);
  return {{"at", archive.add(piece)}, {"count", piece.count}, {"planes", piece.planes}};
}

/// The range of one of a point's four values, without this share of them at each end.
std::pair<double, double> range_of(const Film& film, std::size_t field, double left_out) {
  std::vector<float> values;
  for (std::size_t i = field; i < film.values.size(); i += 4) values.push_back(film.values[i]);
  if (values.empty()) return {0, 0};
  const auto at = [&](double share) {
    const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
    std::ranges::nth_element(values, place);
    return *place;
  };
  return {at(left_out), at(1 - left_out)};
}

/// Places are whole numbers within a cube around the view; 0 on the x axis marks one that lies outside it.
json describe_points(const Model& model, const Film& film, page::Archive& archive) {
  const Frame frame = model.frame(0);
  const Outline outline = model.outline();
  const bool are_few = frame.positions.rows <= 500;
  Vec3 low, high;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::tie(low[axis], high[axis]) = range_of(film, axis, are_few ? 0 : frame.masses.empty() ? 0.001 : 0.02);
    if (frame.box) low[axis] = 0, high[axis] = (*frame.box)[axis] * (axis == 2 ? filmed_share(frame) : 1);
  }
  const double extent = std::max(std::ranges::max(high - low), 1e-30), steps = are_few ? 0xFFFF : 0x3FFF,
               margin = are_few || frame.box ? 1.01 : 4;
  const auto on_grid = [&](double value, std::size_t axis) {
    return steps * ((value - (low[axis] + high[axis]) / 2) / (margin * extent) + 0.5);
  };
  const double fastest = std::max(range_of(film, 3, 0.01).second, 1e-30);
  std::array<std::vector<std::uint64_t>, 4> fields;
  for (std::size_t at = 0; at < film.values.size(); at += 4) {
    const Vec3 place(on_grid(film.values[at], 0), on_grid(film.values[at + 1], 1),
                     on_grid(film.values[at + 2], 2));
    const bool shows = std::ranges::min(place) >= 1 && std::ranges::max(place) <= steps;
    for (std::size_t axis = 0; axis < 3; ++axis) fields[axis].push_back(shows ? std::lround(place[axis]) : 0);
    fields[3].push_back(std::lround(63 * std::min(film.values[at + 3] / fastest, 1.0)));
  }
  json points{{"middle", steps / 2},
              {"fastest", fastest},
              {"up", outline.up_axis},
              {"share", filmed_share(frame)},
              {"isSlab", frame.box.has_value()},
              {"lines", json::array()},
              {"hasTrails", frame.positions.rows <= 20 && frame.alive.size() == 1 && !frame.box &&
                                frame.count() == frame.positions.rows}};
  for (const auto& field : fields) points["fields"].push_back(add_wholes(archive, field));
  for (std::size_t axis = 0; axis < 3; ++axis)
    points["halfSides"].push_back(on_grid(high[axis], axis) - steps / 2);
  for (const Vec3& end : outline.line_ends)
    points["lines"].push_back(
        {on_grid(end[0], 0), on_grid(end[1], 1), on_grid(frame.box ? std::min(end[2], high[2]) : end[2], 2)});
  return points;
}

}  // namespace

std::string sim_page(const Scene& scene, const Model& model, const Film& film, const SimResult& result,
                     const std::string& message) {
  page::Archive archive;
  json data{{"title", std::filesystem::path(scene.name).filename().string()},
            {"model", result.model},
            {"particles", result.particles},
            {"message", message},
            {"indices", film.indices},
            {"sizes", film.sizes}};
  // The plot needs no more rows than this, beside those of the film.
  const std::size_t frames = result.observables[0].values.size(),
                    stride = std::bit_ceil(ceil_div(frames, 4096));
  data["stride"] = stride;
  for (const auto& [name, values] : result.observables) {
    json kept = json::array();
    for (std::size_t frame = 0; frame < frames; frame += stride) kept.push_back(values[frame]);
    data["observables"].push_back({{"name", name}, {"values", kept}});
  }
  if (const MatrixView spins = model.frame(0).spins; spins.rows > 0) {
    data["spins"] = {{"width", std::min(spins.columns, Film::most_side)},
                     {"height", std::min(spins.rows, Film::most_side)},
                     {"bits", add_wholes(archive, {film.values.begin(), film.values.end()})}};
  } else {
    data["points"] = describe_points(model, film, archive);
  }
  data["archive"] = {{"size", archive.size()}, {"deflated", archive.deflated_size()}};
  return player_shell.wrap(json_text(data), archive);
}

}  // namespace lanewise::sim
