#include "align/shuffle.hpp"

#include <algorithm>
#include <numeric>

namespace lanewise::align {

Subject::Subject(std::vector<Code> given, std::size_t run, bool keeps_steps, std::uint64_t seed)
    : letters(std::move(given)),
      window(run == 0 ? letters.size() : std::min(run, letters.size())),
      dinucleotide(keeps_steps),
      key(Random(seed).bits(0)) {
  for (Code& letter : letters) {
    if (dinucleotide && std::ranges::count(bases, letter) == 0) letter = code_of('N');
  }
  // Keyed by its letters, so that different subjects do not share their luck.
  for (const Code letter : letters) key = mix_bits(key + letter + 1);
  if (!dinucleotide) return;
  const auto base_at = [&](std::size_t i) {
    return static_cast<std::uint32_t>(std::ranges::find(bases, letters[i]) - bases.begin());
  };
  steps.first = steps.last = base_at(0);
  for (std::size_t i = 1; i < letters.size(); ++i) {
    const std::uint32_t next = base_at(i);
    ++steps.counts[base_count * steps.last + next];
    steps.last = next;
  }
}

std::array<std::uint32_t, base_count> Steps::last_exits(Draws draws) const {
  std::array<std::uint32_t, base_count> exits{};
  exits.fill(base_count);
  std::uint32_t in_tree = 1U << last, counter = 0;
  for (std::uint32_t start = 0; start < base_count; ++start) {
    for (std::uint32_t at = start; (in_tree >> at & 1) == 0; at = exits[at]) {
      // A step from a base to itself would only be erased again.
      const std::uint32_t* row = &counts[base_count * at];
      const std::uint32_t ways_out = std::accumulate(row, row + base_count, 0U) - row[at];
      if (ways_out == 0) break;
      std::uint32_t drawn = draws.below(ways_out, counter++), next = 0;
      for (; next == at || drawn >= row[next]; ++next) drawn -= next == at ? 0 : row[next];
      exits[at] = next;
    }
    for (std::uint32_t at = start; at < base_count && (in_tree >> at & 1) == 0; at = exits[at])
      in_tree |= 1U << at;
  }
  return exits;
}

}  // namespace lanewise::align
