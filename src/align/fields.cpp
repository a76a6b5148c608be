#include "align/fields.hpp"

#include <fmt/core.h>

namespace lanewise::align {

std::string Probability::text() const {
  if (log10 > -300) return fmt::format("{:.3g}", value());
  const double exponent = std::floor(log10 - std::log10(0.9995));
  return fmt::format("{:.3g}e{:.0f}", std::max(1.0, std::pow(10.0, log10 - exponent)), exponent);
}

std::string gap_formula(const SignificanceResult& result) {
  return fmt::format("{}+{}k", result.gap_open, result.gap_extend);
}

}  // namespace lanewise::align
