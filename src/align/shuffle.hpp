// Shuffles of a subject, each a function of its key and its number alone.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "align/draws.hpp"
#include "align/profile.hpp"
#include "base/buffer.hpp"

namespace lanewise::align {

/// Shuffles are made this many at a time, whatever the vector target.
constexpr std::size_t group_shuffles = 64;
/// Kernels may read a group's letters this far past the end, and find padding.
constexpr std::size_t padding_positions = 8;

constexpr std::size_t base_count = 5;
constexpr std::array<Code, base_count> bases{code_of('A'), code_of('C'), code_of('G'), code_of('N'),
                                             code_of('T')};

/// A walk through the bases that uses each step of the original once (Altschul and Erickson, 1985).
struct Steps {
  /// How often one base follows another, at 5 x the earlier + the later, as places in `bases`.
  std::array<std::uint32_t, base_count * base_count> counts{};
  std::uint32_t first = 0, last = 0;

  /// For each base but the last one, the step by which the walk leaves it for good, or `base_count`. These
  /// must form a tree, which is drawn by Wilson's method so that all walks are equally likely.
  std::array<std::uint32_t, base_count> last_exits(Draws draws) const;
};

struct Subject {
  /// A `window` of 0 takes the whole length. With `dinucleotide`, every ambiguous base becomes N.
  Subject(std::vector<Code> letters, std::size_t window, bool dinucleotide, std::uint64_t seed);

  std::vector<Code> letters;
  /// Each position draws from the letters that are left of its run of this many, in alphabetical order.
  std::size_t window;
  /// Then each position draws from the steps that are left from the base before it.
  bool dinucleotide;
  Steps steps;
  std::uint64_t key;
};

/// Gives `group` a row for each position and the padding, and in it a letter for each shuffle from `first`.
void shuffle_group(const Subject& subject, std::size_t first, Matrix<Code>& group);

}  // namespace lanewise::align
