// Bodies under their own gravity, stepped by leapfrog: half a kick, a drift, and half a kick.
#pragma once

#include "sim/bodies.hpp"
#include "sim/gravity/pull.hpp"

namespace lanewise::sim {

template <class T>
class Gravity : public Model {
 public:
  Gravity(const Section& top, Bodies bodies, Executor& executor);

  std::unique_ptr<Engine> make_engine(gpu::Device* device) override;
  std::vector<Part> parts() override { return {{"motion", motion.values()}}; }
  Frame frame(std::size_t step) const override;
  Observables observe(std::size_t step, const Executor& executor) const override;
  std::string judge(std::size_t step, const Observables& first, const Observables& now) const override;

  std::size_t count() const { return motion.columns(); }
  /// The depth of the tree's leaves.
  std::size_t leaves() const {
    return std::max<std::size_t>(ceil_div(std::bit_width((count() - 1) >> LEAF_BITS), 2), 1);
  }
  std::size_t nodes_at(std::size_t depth) const {
    return ceil_div(count(), std::size_t{1} << (LEAF_BITS + 2 * (leaves() - depth)));
  }
  std::size_t node_room() const {
    return GravityKernels<T>::node_number(
        {static_cast<uint>(leaves()), static_cast<uint>(nodes_at(leaves()))});
  }
  static BlowUp overflow(std::size_t step);

  /// Six planes with a column for each body.
  Matrix<T> motion;
  /// Shares of the whole mass, and the sum of the others' over their scaled distances.
  Buffer<T> shares, potentials;
  typename GravityKernels<T>::Laws laws{};
  bool uses_tree;

 private:
  std::vector<double> masses_;
  double whole_mass_;
  Species species_;
};

template <class T>
std::unique_ptr<Engine> cpu_engine(Gravity<T>& model);
template <class T>
std::unique_ptr<Engine> device_engine(Gravity<T>& model, gpu::Device& device);

}  // namespace lanewise::sim
