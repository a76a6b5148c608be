// The CPU's vector loops. Each takes its constants at run time, so that the compiler cannot fold them.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace lanewise::probe {

constexpr std::size_t chain_count = 12, chain_length = 4096;

/// Each lane of each chain goes `chain_length` times through x = factor x + addend, from the chain's number.
/// In int16 it is x = max(x + addend, factor), as in an alignment. `run` returns the sum of all.
struct ChainKernel {
  std::string_view type;
  std::size_t lanes;
  double (*run)(int factor, int addend);
};

/// For each type and vector width that the CPU has.
std::vector<ChainKernel> chain_kernels();

/// The sizes are multiples of 256, and aligned. The values are small whole numbers, whose sums are exact.
double add_up_values(std::span<const float> values);
/// to = a + factor b, or without b, to = factor a. `a` may be `to`.
void combine_values(const float* a, const float* b, float factor, std::span<float> to);
/// The sum of the values, after each went so many times through x = factor x + addend.
double add_up_after(std::span<const float> values, std::size_t steps, float factor, float addend);

}  // namespace lanewise::probe
