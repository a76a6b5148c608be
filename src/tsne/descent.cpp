#include "tsne/descent.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "tsne/stop.hpp"

namespace lanewise {
namespace {

constexpr std::size_t watch_interval = 50;
constexpr std::size_t watched_neighbors = 10;

/// Exaggerated attraction first finds the coarse layout. It then eases off, which spares the map the burst
/// that a sudden release gives and lets the rest run at high momentum. Rates grow with the rows (Belkina et
/// al., 2019), so every size of table unfolds in the same number of iterations.
class Schedule {
 public:
  /// A start from a coarse map has its layout already.
  Schedule(std::size_t rows, std::size_t iterations, const TsneOptions& options, bool is_laid_out)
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
    // Such a map keeps widening for longer, and by this share has more recall than the other has at its own.
    if (is_laid_out) held_ = eased_ = 0, earliest_stop_ = 350, settled_share_ = 0.92;
  }

  Step at(std::size_t iteration) const {
    if (iteration < held_) return with_given_rate({strongest_, rows_ / strongest_, 0.8F, flat_}, 0.5F);
    const float left =
        iteration < eased_ ? static_cast<float>(eased_ - iteration) / static_cast<float>(eased_ - held_) : 0;
    const float exaggeration = std::pow(strongest_, left);
    return with_given_rate({exaggeration, 1.5F * rows_ / exaggeration, 0.95F, flat_}, 0.8F);
  }

  /// When the map has found its shape.
  bool reorders_at(std::size_t iteration) const { return iteration > 0 && iteration == eased_; }
  std::size_t earliest_stop() const { return earliest_stop_; }
  bool is_settled(double still) const { return still >= settled_share_; }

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
  double settled_share_ = 0.95;
};

/// How far a run has come.
struct Course {
  Stillness stillness;
  bool started_laid_out;
  std::size_t done = 0;
  double still = 0;

  void save(Layout& layout, const Ranks& ranks, Checkpoint& checkpoint) {
    const Motion motion = layout.motion();
    if (!ranks.is_first()) return;
    const std::vector progress{static_cast<double>(done), still, started_laid_out ? 1.0 : 0.0};
    checkpoint.save({{"progress", tensor_of(progress)},
                     {"positions", tensor_of(motion.positions.values())},
                     {"velocities", tensor_of(motion.velocities.values())},
                     {"gains", tensor_of(motion.gains.values())},
                     {"watched_neighbors", tensor_of(stillness.last_found())}});
  }

  void resume(Layout& layout, std::size_t rows, std::size_t limit, const Checkpoint& checkpoint) {
    const auto matrix = [&](const std::string& name) {
      Matrix<float> values(rows, 2);
      checkpoint.read(name, values.values());
      checkpoint.require_whole(
          std::ranges::all_of(values.values(), [](float value) { return std::abs(value) < 1e9; }));
      return values;
    };
    layout.go_on_from({matrix("positions"), matrix("velocities"), matrix("gains")});
    const auto progress = checkpoint.values<double>("progress");
    stillness.last_found() = checkpoint.values<std::uint32_t>("watched_neighbors");
    checkpoint.require_whole(progress.size() == 3 && progress[0] >= 1 &&
                             progress[0] <= static_cast<double>(limit) &&
                             stillness.last_found().size() <= stillness.size_of_found());
    done = static_cast<std::size_t>(progress[0]), still = progress[1], started_laid_out = progress[2] != 0;
  }
};

}  // namespace

std::vector<float> positions_of_all(const Matrix<float>& places, const DistinctRows& distinct,
                                    std::size_t dimensions) {
  std::vector<float> positions(distinct.place.size() * dimensions);
  for (std::size_t row = 0; row < distinct.place.size(); ++row)
    std::copy_n(places[distinct.place[row]], dimensions, &positions[row * dimensions]);
  return positions;
}

void optimize(Layout& layout, bool is_laid_out, const DistinctRows& distinct, const Share& share,
              const TsneOptions& options, Checkpoint& checkpoint, TsneResult& result, Executor& executor) {
  const std::size_t rows = share.all, limit = options.iterations.value_or(options.max_iterations);
  const auto points = static_cast<double>(share.count);
  const auto reorder = [&] {
    if (!options.reorder) return;
    const double listed = points * std::min(3 * options.perplexity, points - 1);
    executor.timed("reorder", [&] {
      layout.reorder(is_laid_out), Trace::count({0, 48 * points + 12 * listed});
    });
  };
  reorder();
  const auto entries =
      static_cast<double>(executor.timed("affinities", [&] { return layout.finish_matrix(); }));
  Course course{{rows, watched_neighbors, Random(options.seed).stream(2)}, is_laid_out};
  if (checkpoint.has_state()) {
    executor.timed("checkpoint", [&] { course.resume(layout, rows, limit, checkpoint); });
    executor.note(fmt::format("Went on from iteration {} of {}.", course.done, checkpoint.path()));
    reorder();
  }
  const Schedule schedule(rows, limit, options, course.started_laid_out);
  Stillness& stillness = course.stillness;
  std::size_t& done = course.done;
  double& still = course.still;
  bool called_off = false;
  while (done < limit && !schedule.is_settled(still) && !called_off) {
    const std::size_t expected = options.iterations.value_or(
        std::min(limit, std::max(schedule.earliest_stop(), done) + 2 * watch_interval));
    executor.progress("layout", static_cast<double>(done) / static_cast<double>(expected));
    if (schedule.reorders_at(done)) reorder();
    executor.timed("attraction", [&] { layout.attract(), Trace::count({11 * entries, 4 * entries}); });
    executor.timed("repulsion", [&] { layout.repel(); });
    executor.timed("update", [&] {
      layout.move(schedule.at(done)), Trace::count({25 * points, 64 * points});
    });
    ++done;
    if (!options.iterations && done + watch_interval >= schedule.earliest_stop() &&
        done % watch_interval == 0)
      still = executor.timed("stop", [&] { return stillness.measure(layout); });
    if (checkpoint.is_due(*share.ranks))
      executor.timed("checkpoint", [&] { course.save(layout, *share.ranks, checkpoint); });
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
        schedule.is_settled(still) ? "settled" : "limit", 100 * still, stillness.neighbors(), watch_interval);
  }
}

}  // namespace lanewise
