#include "align/scoring.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "align/alphabet.hpp"
#include "align/matrices.hpp"
#include "base/indices.hpp"

namespace lanewise::align {
namespace {

/// By code. Those of amino acids are Robinson and Robinson's (1991), which BLAST uses too.
double standard_frequency(Code letter, Alphabet alphabet) {
  constexpr std::array<double, letter_count> in_a_thousand{
      78.05, 0, 19.25, 53.64, 62.95, 38.56, 73.77, 21.99, 51.42, 0,     57.44, 90.19, 22.43,
      44.87, 0, 52.03, 42.64, 51.29, 71.20, 58.41, 0,     64.41, 13.30, 0,     32.16, 0};
  if (alphabet == Alphabet::protein) return in_a_thousand[letter] / 1000;
  return std::string_view("ACGT").find(static_cast<char>('A' + letter)) == std::string_view::npos ? 0 : 0.25;
}

/// A score for every letter, from those for `letters`. `score_at` takes a place among those.
template <class ScoreAt>
ScoreRow complete_row(std::string_view letters, Alphabet alphabet, int unknown, const ScoreAt& score_at) {
  const auto stand_ins = [&](char letter) -> std::string_view {
    if (alphabet == Alphabet::dna)
      return letter == 'T' ? "UU" : letters.find('N') != std::string_view::npos ? "NN" : "";
    return letter == 'U'   ? "CC"
           : letter == 'O' ? "KK"
           : letter == 'B' ? "DN"
           : letter == 'Z' ? "EQ"
           : letter == 'J' ? "IL"
                           : "";
  };
  ScoreRow row{};
  for (char letter = 'A'; letter <= 'Z'; ++letter) {
    int score = unknown;
    if (const std::size_t place = letters.find(letter); place != std::string_view::npos) {
      score = score_at(place);
    } else if (const std::string_view two = stand_ins(letter); !two.empty()) {
      score = (score_at(letters.find(two[0])) + score_at(letters.find(two[1]))) >> 1;
    }
    row[code_of(letter)] = static_cast<std::int8_t>(score);
  }
  return row;
}

/// One row for each run of `letters.size()` scores.
std::vector<ScoreRow> complete_rows(std::string_view letters, std::span<const int> scores, Alphabet alphabet,
                                    int unknown) {
  std::vector<ScoreRow> rows;
  for (; !scores.empty(); scores = scores.subspan(letters.size()))
    rows.push_back(complete_row(letters, alphabet, unknown, [&](std::size_t i) { return scores[i]; }));
  return rows;
}

/// What X or N scores where a matrix does not say.
int unknown_score(std::span<const int> scores, Alphabet alphabet) {
  return alphabet == Alphabet::dna ? std::ranges::min(scores) : -1;
}

std::vector<ScoreRow> rows_by_code(const SquareScores& matrix, Alphabet alphabet) {
  const int unknown = unknown_score(matrix.scores, alphabet);
  const std::vector<ScoreRow> given = complete_rows(matrix.letters, matrix.scores, alphabet, unknown);
  std::vector<ScoreRow> rows(letter_count);
  for (std::size_t column = 0; column < letter_count; ++column) {
    const ScoreRow turned =
        complete_row(matrix.letters, alphabet, unknown, [&](std::size_t i) { return int{given[i][column]}; });
    for (std::size_t row = 0; row < letter_count; ++row) rows[row][column] = turned[row];
  }
  return rows;
}

std::vector<ScoreRow> rows_by_position(const Sequence& query, Alphabet alphabet) {
  return complete_rows(query.scored_letters, query.position_scores, alphabet,
                       unknown_score(query.position_scores, alphabet));
}

/// Local alignment needs chance to lose, and something to win.
template <class Weight>
void check_mean_score(const std::vector<ScoreRow>& rows, Alphabet alphabet, const std::string& owner,
                      const Weight& weight_of_row) {
  double mean = 0;
  bool can_win = false;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t letter = 0; letter < letter_count; ++letter) {
      const double weight = weight_of_row(row) * standard_frequency(letter, alphabet);
      mean += weight * rows[row][letter];
      can_win = can_win || (weight > 0 && rows[row][letter] > 0);
    }
  }
  if (!can_win) throw InputError(owner + " has no positive score, so nothing can align; use log-odds scores");
  if (mean > -1e-9) {
    throw InputError(
        fmt::format("{} has a mean score of {:+.3g} at standard letter frequencies, so chance alignments "
                    "would grow without "
                    "end; the mean must be negative, so lower the scores of unlike letters",
                    owner, std::abs(mean) < 1e-9 ? 0 : mean));
  }
}

int within(std::string_view name, int value, int least, int most) {
  if (value < least || value > most)
    throw InputError(fmt::format("{} must be from {} to {}, not {}", name, least, most, value));
  return value;
}

bool is_position_specific(const Sequence& sequence) { return !sequence.scored_letters.empty(); }

Alphabet check_position_scores(const Sequence& query) {
  if (query.position_scores.size() != query.letters.size() * query.scored_letters.size())
    throw InputError(describe(query) + " needs a score for each of its positions and scored letters");
  for (const int score : query.position_scores)
    within(describe(query) + ": a score", score, -max_letter_score, max_letter_score);
  const Alphabet alphabet = alphabet_of_columns(query.scored_letters, describe(query));
  check_mean_score(rows_by_position(query, alphabet), alphabet, describe(query),
                   [&](std::size_t) { return 1.0 / static_cast<double>(query.letters.size()); });
  return alphabet;
}

/// The alphabet that the options and the matrices call for. They must agree.
class AlphabetVote {
 public:
  void add(Alphabet alphabet, const std::string& voter) {
    if (alphabet == Alphabet::automatic) return;
    if (chosen != Alphabet::automatic && chosen != alphabet) {
      const bool dna_first = chosen == Alphabet::dna;
      throw InputError(fmt::format("{} is for DNA, but {} is for protein; leave one out",
                                   dna_first ? first_voter_ : voter, dna_first ? voter : first_voter_));
    }
    if (std::exchange(chosen, alphabet) == Alphabet::automatic) first_voter_ = voter;
  }

  Alphabet chosen = Alphabet::automatic;

 private:
  std::string first_voter_;
};

Profile reverse_complement(Profile profile) {
  std::ranges::reverse(profile.row_of);
  for (ScoreRow& row : profile.rows) {
    for (const char base : std::string_view("ACRKBD"))
      std::swap(row[code_of(base)], row[code_of(complement(base))]);
  }
  return profile;
}

}  // namespace

Scoring::Scoring(std::span<const Sequence> queries, std::span<const Sequence> subjects,
                 const SignificanceOptions& options, Executor& executor) {
  AlphabetVote vote;
  vote.add(options.alphabet, "the chosen alphabet");
  if (options.dinucleotide) vote.add(Alphabet::dna, "the dinucleotide shuffle");
  if (options.match || options.mismatch) vote.add(Alphabet::dna, "a match or mismatch score");
  for (const Sequence& query : queries) {
    check_letters(query);
    if (is_position_specific(query)) vote.add(check_position_scores(query), describe(query));
  }
  for (const Sequence& subject : subjects) {
    check_letters(subject);
    if (is_position_specific(subject))
      throw InputError(describe(subject) +
                       " is a position-specific matrix, which cannot be shuffled; give it first");
  }
  const bool needs_matrix = !std::ranges::all_of(queries, is_position_specific);
  const bool has_matrix = !options.matrix.empty(), has_match = options.match || options.mismatch;
  if (has_matrix && has_match) throw InputError("give a matrix or match and mismatch scores, not both");
  if (!needs_matrix && (has_matrix || has_match))
    throw InputError(describe(queries[0]) +
                     " has scores of its own; leave out the matrix, match and mismatch");

  std::optional<NamedScores> scores;
  if (has_matrix) {
    scores = find_matrix(options.matrix, executor);
    vote.add(alphabet_of_columns(scores->matrix.letters, scores->name), "the matrix " + scores->name);
  }
  alphabet_ = settle_alphabet(vote.chosen, queries, subjects, executor);
  const bool is_dna = alphabet_ == Alphabet::dna;
  if (!scores && is_dna) {
    scores = match_and_mismatch(within("the match score", options.match.value_or(2), 1, max_letter_score),
                                -std::abs(within("the mismatch score", options.mismatch.value_or(-3),
                                                 -max_letter_score, max_letter_score)));
  } else if (!scores) {
    scores = find_matrix("BLOSUM62", executor);
  }
  rows_ = rows_by_code(scores->matrix, alphabet_);
  check_mean_score(rows_, alphabet_, has_match ? "the scoring '" + scores->name + "'" : scores->name,
                   [&](std::size_t row) { return standard_frequency(row, alphabet_); });
  name_ = needs_matrix ? scores->name : "position-specific";
  gaps_ = {
      within("the cost of opening a gap", options.gap_open.value_or(is_dna ? 5 : 11), 0, max_gap_cost),
      within("the cost of extending a gap", options.gap_extend.value_or(is_dna ? 2 : 1), 0, max_gap_cost)};
  both_strands_ = is_dna && options.both_strands;
}

std::vector<Profile> Scoring::strands_of(const Sequence& query) const {
  Profile profile{{}, std::vector<std::uint32_t>(query.letters.size()), gaps_};
  if (is_position_specific(query)) {
    profile.rows = rows_by_position(query, alphabet_);
    profile.row_of = all_indices(profile.size());
  } else {
    // The kernels pay for each row, so only the query's own letters get one.
    std::array<std::optional<std::uint32_t>, letter_count> row_of_letter;
    for (std::size_t i = 0; i < profile.size(); ++i) {
      const Code letter = read_letter(query.letters[i], alphabet_);
      if (!row_of_letter[letter]) {
        row_of_letter[letter] = profile.rows.size();
        profile.rows.push_back(rows_[letter]);
      }
      profile.row_of[i] = *row_of_letter[letter];
    }
  }
  for (const ScoreRow& row : profile.rows) {
    profile.lowest = std::min<std::int32_t>(profile.lowest, std::ranges::min(row));
    profile.highest = std::max<std::int32_t>(profile.highest, std::ranges::max(row));
  }
  std::vector<Profile> strands{profile};
  if (both_strands_) strands.push_back(reverse_complement(std::move(profile)));
  return strands;
}

}  // namespace lanewise::align
