// t-SNE's objective.
#pragma once

#include "base/ranks.hpp"
#include "tsne/attraction.hpp"

namespace lanewise {

/// KL(P || Q), with the positions in the order of P's rows and Q's normaliser z.
double kl_divergence(const Attraction& p, const Matrix<float>& positions, double z, const Executor& executor,
                     Ranks& ranks = Ranks::alone());

}  // namespace lanewise
