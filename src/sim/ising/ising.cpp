#include "sim/ising/ising.hpp"

#include <fmt/core.h>

#include <numeric>

#include "io/gather.hpp"

namespace lanewise::sim {
namespace {

constexpr double max_spins = 1 << 30;

Matrix<std::int8_t> spins_in_file(const std::string& path, Executor& executor) {
  const Table table = read_table(path, {}, {"cpu", executor.threads(), {}});
  for (const std::string& note : table.report.notes) executor.note(note);
  std::vector<std::size_t> all(table.columns.size());
  std::iota(all.begin(), all.end(), 0);
  const Matrix<double> values = gather_numbers(table, all);
  const double down = std::ranges::min(values.values()) < 0 ? -1 : 0;
  Matrix<std::int8_t> spins(values.rows(), values.columns());
  for (std::size_t i = 0; i < spins.values().size(); ++i) {
    if (values[0][i] != 1 && values[0][i] != down) {
      throw InputError(fmt::format("{}: data row {} of column {} is {}; spins are 1 and -1, or 1 and 0", path,
                                   i / spins.columns() + 1, i % spins.columns() + 1, values[0][i]));
    }
    spins[0][i] = values[0][i] == 1 ? 1 : -1;
  }
  return spins;
}

}  // namespace

std::unique_ptr<Model> read_ising(const Scene& scene, Executor& executor) {
  return std::make_unique<Ising>(scene, scene.top({"size", "temperature", "coupling", "field"}), executor);
}

Ising::Ising(const Scene& scene, const Section& top, Executor& executor)
    : random(Random(scene.seed).stream(1)),
      temperature_(top.number("temperature", Section::positive)),
      coupling_(top.number("coupling", Section::any, 1)),
      field_(top.number("field", Section::any, 0)) {
  const Section start = top.table("start").allow({"generator", "file"});
  if (start.has("file") && start.has("generator"))
    top.refuse("start", "has a generator and a file; keep one");
  if (start.has("file")) spins = spins_in_file(scene.start_file(), executor);
  const Vec3 size = start.has("file") && !top.has("size") ? Vec3(spins.columns(), spins.rows())
                                                          : top.sizes("size", 2, true);
  if (std::fmod(size[0], 2) != 0 || std::fmod(size[1], 2) != 0 || size[0] * size[1] > max_spins)
    top.refuse(top.has("size") ? "size" : "start",
               fmt::format("gives {} x {} spins; {}", size[0], size[1],
                           size[0] * size[1] > max_spins ? fmt::format("the limit is {}", max_spins)
                                                         : "a checkerboard needs even sides"));
  if (start.has("file") && Vec3(size[0], size[1]) != Vec3(spins.columns(), spins.rows()))
    top.refuse("size", fmt::format("differs from the start's {} x {} spins; leave it out", spins.columns(),
                                   spins.rows()));
  if (!start.has("file")) spins = {static_cast<std::size_t>(size[1]), static_cast<std::size_t>(size[0]), 1};
  if (!start.has("file") && start.choice("generator", {"random", "up"}, "random") == "random") {
    const Random coins = Random(scene.seed).stream(0);
    executor.parallel_for(spins.values().size(), 1 << 16, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        spins[0][i] = static_cast<std::int8_t>(coins.bits(i) % 2 * 2 - 1);
    });
  }
  seconds_a_step = 5e-10 * size[0] * size[1];
}

double Ising::chance(int neighbors_up) const {
  return 1 / (1 + std::exp(-2 * (coupling_ * (2 * neighbors_up - 4) + field_) / temperature_));
}

void Ising::check_state(bool /*was_edited*/) {
  if (!std::ranges::all_of(spins.values(), [](std::int8_t spin) { return spin * spin == 1; }))
    throw InputError("a spin is neither 1 nor -1; set it to one of those");
}

Frame Ising::frame(std::size_t /*step*/) const { return {{}, {}, {}, nullptr, {}, {}, spins.view()}; }

Observables Ising::observe(std::size_t /*step*/, const Executor& executor) const {
  const std::size_t width = spins.columns();
  const auto add_up = [&](std::size_t begin, std::size_t end) {
    std::pair<std::int64_t, std::int64_t> sums;
    for (std::size_t row = begin; row < end; ++row) {
      const std::int8_t *own = spins[row], *below = spins[(row + 1) % spins.rows()];
      int bonds = own[0] * own[width - 1];
      for (std::size_t c = 1; c < width; ++c) bonds += own[c] * own[c - 1];
      sums.first += std::inner_product(own, own + width, below, bonds),
          sums.second += std::accumulate(own, own + width, 0);
    }
    return sums;
  };
  double bonds = 0, moment = 0;
  for (const auto& sums : executor.map_chunks(spins.rows(), ceil_div(1 << 18, width), add_up))
    bonds += static_cast<double>(sums.first), moment += static_cast<double>(sums.second);
  const auto count = static_cast<double>(spins.values().size());
  return {{"energy", -(coupling_ * bonds + field_ * moment) / count},
          {"magnetization", moment / count},
          {"abs_magnetization", std::abs(moment) / count}};
}

}  // namespace lanewise::sim
