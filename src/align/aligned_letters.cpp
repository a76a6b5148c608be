#include <algorithm>
#include <utility>

#include "align/alphabet.hpp"
#include "io/cells.hpp"

namespace lanewise {

AlignedLetters aligned_letters(const Alignment& alignment, const Sequence& query, const Sequence& subject) {
  AlignedLetters rows;
  if (alignment.cigar.empty()) return rows;
  const auto part = [](const Sequence& sequence, std::size_t start, std::size_t end) {
    if (start == 0 || start > end || end > sequence.letters.size())
      throw InputError(align::describe(sequence) + " is not the one that was aligned");
    std::string letters = sequence.letters.substr(start - 1, end - start + 1);
    std::ranges::transform(letters, letters.begin(), to_upper);
    return letters;
  };
  std::string top = part(query, alignment.query_start, alignment.query_end);
  const std::string bottom = part(subject, alignment.subject_start, alignment.subject_end);
  if (alignment.minus_strand) {
    const bool is_rna = query.letters.find_first_of("Uu") != std::string::npos;
    std::ranges::reverse(top);
    std::ranges::transform(top, top.begin(), align::complement);
    if (is_rna) std::ranges::replace(top, 'T', 'U');
  }
  std::size_t in_top = 0, in_bottom = 0;
  for (std::string_view rest = alignment.cigar; !rest.empty(); rest.remove_prefix(1)) {
    const std::size_t run = parse_whole<std::size_t>(take_run(rest, is_digit)).value();
    const auto extend = [&](std::string& row, const std::string& letters, std::size_t& used, char gap) {
      rest.at(0) == gap ? row.append(run, '-') : row.append(letters, std::exchange(used, used + run), run);
    };
    extend(rows.query, top, in_top, 'D');
    extend(rows.subject, bottom, in_bottom, 'I');
  }
  return rows;
}

}  // namespace lanewise
