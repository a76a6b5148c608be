// Scores of letters against letters, in NCBI's two text layouts.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "io/source.hpp"
#include "lanewise/sequence.hpp"

namespace lanewise {

/// Scores fit a byte.
constexpr int max_letter_score = 127;

/// One row and one column for each of `letters`, which are capitals. Rows are the query's.
struct SquareScores {
  std::string letters;
  std::vector<int> scores;
};

/// A line of letters, then a row for each: whole, or as far as the diagonal.
SquareScores parse_score_matrix(const Source& text);

/// None if the text does not start as PSI-BLAST's position-specific matrices do.
std::optional<Sequence> parse_position_scores(const Source& text, Executor& executor);

}  // namespace lanewise
