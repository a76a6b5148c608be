// The steps of t-SNE's loop other than repulsion, on a device. Maps and forces are n x 2, and `z` is one
// value.
#pragma once

#include "blocks/gpu_sparse.hpp"
#include "tsne/update.hpp"

namespace lanewise::gpu {

struct Motion {
  Floats positions;
  Floats velocities;
  Floats gains;
};

void attract(const Sparse& p, const Floats& positions, Floats& pull);
void descend(Motion& motion, const Floats& pull, const Floats& push, const Floats& z, const Step& step);
Indices hilbert_order(const Floats& positions);
double kl_divergence(const Sparse& p, const Floats& positions, const Floats& z);

}  // namespace lanewise::gpu
