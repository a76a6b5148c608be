// From the shuffles' scores to P-values, and from those to q-values.
#pragma once

#include <cstdint>
#include <span>

#include "lanewise/align.hpp"

namespace lanewise::align {

/// Sets the fit and the P- and E-values for the pair's score. `area` is the product of the lengths. Returns
/// whether more shuffles could put E on the other side of `options.alpha`.
bool judge(PairSignificance& pair, std::span<const std::int32_t> shuffled, double area,
           const SignificanceOptions& options);

void set_q_values(std::span<PairSignificance> pairs);

}  // namespace lanewise::align
