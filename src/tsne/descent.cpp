#include "tsne/descent.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tsne/stop.hpp"

namespace lanewise {
namespace {

constexpr std::size_t watch_interval = 50;
constexpr std::size_t watched_neighbors = 10;
constexpr double settled_share = 0.95;

/// Exaggerated attraction first finds the coarse layout. It then eases off, which spares the map the burst
/// that a sudden release gives and lets the rest run at high momentum. Rates grow with the rows (Belkina et
/// al., 2019), so every size of table unfolds in the same number of iterations.
class Schedule {
 public:
  Schedule(std::size_t rows, std::size_t iterations, const TsneOptions& options)
      : rows_(static_cast<float>(rows)),
        strongest_(static_cast<float>(options.exaggeration)),
        // A step's gradient is a quarter of the divergence's.
        given_rate_(4 * static_cast<float>(options.learning_rate.value_or(0))),
        flat_(options.dimensions == 1) {
    // A low rate needs longer to find the coarse layout.
    const float slowness = given_rate_ > 0 ? rows_ / strongest_ / given_rate_ : 1;
    const auto hold = static_cast<std::size_t>(std::clamp(70 * slowness, 70.0F, 250.0F));
    held_ = std::min(hold, iterations / 4);
    eased_ = std::min(hold + 60, iterations / 2);
    // Neighbours also stand still in a map that has yet to unfold, so the stop waits until well after that.
    earliest_stop_ = round_up(hold + 330, watch_interval);
  }

  Step at(std::size_t iteration) const {
    if (iteration < held_) return with_given_rate({strongest_, rows_ / strongest_, 0.8F, flat_}, 0.5F);
    const float left =
        iteration < eased_ ? static_cast<float>(eased_ - iteration) / static_cast<float>(eased_ - held_) : 0;
    const float exaggeration = std::pow(strongest_, left);
    return with_given_rate({exaggeration, 1.5F * rows_ / exaggeration, 0.95F, flat_}, 0.8F);
  }

  /// At the start, and when the map has found its shape.
  bool reorders_at(std::size_t iteration) const { return iteration == 0 || iteration == eased_; }
  std::size_t earliest_stop() const { return earliest_stop_; }

 private:
  /// Above the usual rate the points overshoot, and high momentum would keep them from ever calming down.
  Step with_given_rate(Step step, float calm_momentum) const {
    if (given_rate_ > step.learning_rate) step.momentum = calm_momentum;
    if (given_rate_ > 0) step.learning_rate = given_rate_;
    return step;
  }

  float rows_;
  float strongest_;
  float given_rate_;
  bool flat_;
  std::size_t held_;
  std::size_t eased_;
  std::size_t earliest_stop_;
};

}  // namespace

std::vector<float> positions_of_all(const Matrix<float>& places, const DistinctRows& distinct,
                                    std::size_t dimensions) {
  std::vector<float> positions(distinct.place.size() * dimensions);
  for (std::size_t row = 0; row < distinct.place.size(); ++row)
    std::copy_n(places[distinct.place[row]], dimensions, &positions[row * dimensions]);
  return positions;
}

void optimize(Layout& layout, const DistinctRows& distinct, const TsneOptions& options, TsneResult& result,
              Executor& executor) {
  const std::size_t rows = distinct.firsts.size(),
                    limit = options.iterations.value_or(options.max_iterations);
  const Schedule schedule(rows, limit, options);
  Stillness stillness(rows, watched_neighbors, Random(options.seed).stream(2));
  // Each row has at least its own neighbours.
  const auto points = static_cast<double>(rows),
             entries = points * std::min(3 * options.perplexity, points - 1);
  double still = 0;
  bool called_off = false;
  std::size_t done = 0;
  while (done < limit && still < settled_share && !called_off) {
    const std::size_t expected = options.iterations.value_or(
        std::min(limit, std::max(schedule.earliest_stop(), done) + 2 * watch_interval));
    executor.progress("layout", static_cast<double>(done) / static_cast<double>(expected));
    if (options.reorder && schedule.reorders_at(done))
      executor.timed("reorder", [&] { layout.reorder(), Trace::count({0, 48 * points + 12 * entries}); });
    executor.timed("attraction", [&] { layout.attract(), Trace::count({11 * entries, 4 * entries}); });
    executor.timed("repulsion", [&] { layout.repel(); });
    executor.timed("update", [&] {
      layout.move(schedule.at(done)), Trace::count({25 * points, 64 * points});
    });
    ++done;
    if (!options.iterations && done + watch_interval >= schedule.earliest_stop() &&
        done % watch_interval == 0)
      still = executor.timed("stop", [&] { return stillness.measure(layout); });
    if (options.callback && done % options.callback_interval == 0) {
      called_off = executor.timed("callback", [&] {
        const auto positions = positions_of_all(layout.positions(), distinct, options.dimensions);
        return options.callback({done, positions, layout.divergence()});
      });
    }
  }
  result.iterations = done;
  result.learning_rate = schedule.at(done - 1).learning_rate / 4;
  if (called_off) {
    result.stop_reason = fmt::format("callback: it asked to stop after {} iterations", done);
  } else if (options.iterations) {
    result.stop_reason = fmt::format("iterations: ran the {} asked for", done);
  } else if (done < schedule.earliest_stop()) {
    result.stop_reason = fmt::format("limit: {} iterations are too few to tell if the map has settled", done);
  } else {
    result.stop_reason = fmt::format(
        "{}: {:.1f}% of each point's {} nearest on the map stayed the same over {} iterations",
        still >= settled_share ? "settled" : "limit", 100 * still, stillness.neighbors(), watch_interval);
  }
}

}  // namespace lanewise
