#include "sim/gravity/gravity.hpp"

namespace lanewise::sim {
namespace {

template <class T>
class CpuGravity : public Engine {
  using Kernels = GravityKernels<T>;
  using Place = typename Kernels::Place;

 public:
  explicit CpuGravity(Gravity<T>& model)
      : model_(model),
        count_(model.count()),
        leaves_(model.leaves()),
        accelerations_(3, count_),
        bodies_(count_),
        keys_(model.uses_tree ? count_ : 0),
        nodes_(model.uses_tree ? model.node_room() : 0) {}

  void load(std::size_t /*step*/, const Executor& executor) override { add_up_all(false, executor); }
  void store(const Executor& /*executor*/) override {}
  void measure(const Executor& executor) override { add_up_all(true, executor); }

  void advance(std::size_t step, std::size_t count, const Executor& executor) override {
    Matrix<T> motion_before = model_.motion, accelerations_before = accelerations_;
    T *const positions = model_.motion[0], *const velocities = model_.motion[3];
    const T *const pulls = accelerations_[0], dt = model_.laws.dt;
    try {
      for (std::size_t done = 1; done <= count; ++done) {
        for (std::size_t i = 0; i < 3 * count_; ++i)
          velocities[i] += dt / 2 * pulls[i], positions[i] += dt * velocities[i];
        add_up_all(false, executor);
        for (std::size_t i = 0; i < 3 * count_; ++i) velocities[i] += dt / 2 * pulls[i];
        if (!std::ranges::all_of(model_.motion.values(), [](T value) { return std::isfinite(value); }))
          throw model_.overflow(step + done);
      }
    } catch (const Cancelled&) {
      std::ranges::copy(motion_before.values(), positions);
      accelerations_ = std::move(accelerations_before);
      throw;
    }
  }

 private:
  Body<T> body(std::size_t i) const {
    const T scale = model_.laws.scale;
    return {scale * model_.motion[0][i], scale * model_.motion[1][i], scale * model_.motion[2][i],
            model_.shares[i]};
  }

  void add_up_all(bool wants_potential, const Executor& executor) {
    for (std::size_t i = 0; i < count_; ++i) bodies_[i] = body(i);
    if (model_.uses_tree) make_tree(executor);
    // A task has about 50 µs of work or more.
    const std::size_t grain =
        model_.uses_tree ? 8 * team_size : round_up(ceil_div(1 << 17, count_), team_size);
    executor.parallel_for(count_, grain, [&](std::size_t begin, std::size_t end) {
      std::vector<Body<T>> near;
      std::vector<Body<float>> far;
      for (std::size_t first = begin; first < end; first += team_size) {
        Pull<T> pull{bodies_, first, std::min(team_size, end - first), model_.laws.softening_squared,
                     wants_potential};
        model_.uses_tree ? add_up_by_tree(pull, near, far) : add_up(pull);
        for (std::size_t member = 0; member < pull.count; ++member) {
          const std::size_t i = model_.uses_tree ? keys_[first + member].second : first + member;
          if (wants_potential) model_.potentials[i] = pull.sums[0][member];
          for (std::size_t axis = 0; !wants_potential && axis < 3; ++axis)
            accelerations_[axis][i] = model_.laws.pull * pull.sums[axis][member];
        }
      }
    });
  }

  /// Also sorts the bodies.
  void make_tree(const Executor& executor) {
    typename Kernels::Node all{{}, bodies_[0], bodies_[0], 0};
    for (const Body<T>& own : bodies_) all = Kernels::joined(all, own, own, own, own);
    const T extent = std::max({all.high.x - all.low.x, all.high.y - all.low.y, all.high.z - all.low.z});
    executor.parallel_for(count_, 2048, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i)
        keys_[i] = {Kernels::hilbert_key(bodies_[i], all.low, extent), i};
    });
    std::ranges::sort(keys_);
    for (std::size_t i = 0; i < count_; ++i) bodies_[i] = body(keys_[i].second);
    for (uint depth = leaves_ + 1; depth-- > 0;) {
      executor.parallel_for(model_.nodes_at(depth), 1024, [&](std::size_t begin, std::size_t end) {
        for (Place place{depth, static_cast<uint>(begin)}; place.index < end; ++place.index)
          nodes_[Kernels::node_number(place)] =
              Kernels::made_node(place, leaves_, bodies_.data(), count_, nodes_.data(), model_.laws.theta);
      });
    }
  }

  /// The tree's error is far above float32's, so all that lies well away from the team is summed in that.
  void add_up_by_tree(Pull<T>& pull, std::vector<Body<T>>& near, std::vector<Body<float>>& far) const {
    const std::size_t first_member = pull.first;
    const auto team =
        nodes_[Kernels::node_number({leaves_ - 1, static_cast<uint>(first_member / team_size)})];
    const T well_away = std::max<T>(
        Kernels::squared(team.high.x - team.low.x, team.high.y - team.low.y, team.high.z - team.low.z) / 256,
        1e-16);
    const auto from_team = [&](const Body<T>& own, T mass) {
      return Body<float>{static_cast<float>(own.x - team.low.x), static_cast<float>(own.y - team.low.y),
                         static_cast<float>(own.z - team.low.z), static_cast<float>(mass)};
    };
    near.clear(), far.clear();
    for (std::size_t member = 0; member < pull.count; ++member)
      far.push_back(from_team(bodies_[first_member + member], 0));
    pull.first = 0;
    for (Place place{0, 0}; Kernels::first_body(place, leaves_) < count_;) {
      const auto& node = nodes_[Kernels::node_number(place)];
      const T gap = Kernels::gap_between(&node, team.low, team.high);
      if (gap > node.opening) {
        gap > well_away ? far.push_back(from_team(node.center, node.center.mass))
                        : near.push_back(node.center);
      } else if (place.depth < leaves_) {
        place = Kernels::first_child(place);
        continue;
      } else {
        const std::size_t first = Kernels::first_body(place, leaves_);
        if (first == first_member) pull.first = near.size();
        // The leaf's radius is theta times its opening's.
        const bool is_away =
            gap > std::max(well_away, 2 * node.opening * model_.laws.theta * model_.laws.theta);
        for (std::size_t i = first; i < std::min(first + (1 << LEAF_BITS), count_); ++i)
          is_away ? far.push_back(from_team(bodies_[i], bodies_[i].mass)) : near.push_back(bodies_[i]);
      }
      place = Kernels::passed(place);
    }
    // Only bodies that are no longer finite can hide a team from itself.
    near.resize(std::max(near.size(), pull.first + pull.count));
    pull.sources = near;
    Pull<float> rough{far, 0, pull.count,
                      static_cast<float>(std::max<T>(pull.softening_squared, least_square<float>)),
                      pull.wants_potential};
    add_up(pull), add_up(rough);
    for (std::size_t axis = 0; axis < 3; ++axis)
      std::ranges::transform(pull.sums[axis], rough.sums[axis], pull.sums[axis].begin(), std::plus());
  }

  Gravity<T>& model_;
  std::size_t count_;
  uint leaves_;
  Matrix<T> accelerations_;
  std::vector<Body<T>> bodies_;
  std::vector<std::pair<ulong, uint>> keys_;
  Buffer<typename Kernels::Node> nodes_;
};

}  // namespace

template <class T>
std::unique_ptr<Engine> cpu_engine(Gravity<T>& model) {
  return std::make_unique<CpuGravity<T>>(model);
}
template std::unique_ptr<Engine> cpu_engine(Gravity<float>&);
template std::unique_ptr<Engine> cpu_engine(Gravity<double>&);

}  // namespace lanewise::sim
