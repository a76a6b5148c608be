#include "io/score_files.hpp"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "io/lines.hpp"

namespace lanewise {
namespace {

constexpr std::size_t most_lines_above_letters = 20;

/// Spreadsheets save these layouts with commas, semicolons and quotes.
bool parts_scores(char c) { return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"'; }

/// The next line that is no comment and has a field.
std::string_view take_score_line(std::string_view& rest) {
  while (!rest.empty()) {
    std::string_view line = trim_spaces(take_line(rest));
    take_run(line, parts_scores);
    if (!line.empty() && !line.starts_with('#')) return line;
  }
  return rest;
}

/// A letter as a capital, the * of a stop, or 0.
char letter_in(std::string_view field) {
  if (field.size() != 1) return 0;
  return is_letter(field[0]) ? to_upper(field[0]) : field[0] == '*' ? '*' : '\0';
}

/// Takes the text up to the first line of four or more single letters, and returns those; or none.
std::string take_column_letters(std::string_view& rest) {
  for (std::size_t skipped = 0; skipped < most_lines_above_letters; ++skipped) {
    std::string_view line = take_score_line(rest);
    if (line.starts_with('>')) break;
    std::string letters;
    for (std::string_view field; !(field = take_between(line, parts_scores)).empty();)
      letters += letter_in(field);
    if (letters.size() >= 4 && letters.find('\0') == std::string::npos) return letters;
  }
  return "";
}

/// Up to `most` scores. Narrow columns run together, as in -10-11.
std::vector<int> take_scores(const Source& text, std::string_view& line, std::size_t most,
                             std::string_view row) {
  std::vector<int> scores;
  while (take_run(line, parts_scores), !line.empty() && scores.size() < most) {
    const std::string_view field(line.begin(), std::find_if(line.begin() + 1, line.end(), [](char c) {
                                   return parts_scores(c) || c == '-';
                                 }));
    line.remove_prefix(field.size());
    // PSI-BLAST writes -I for minus infinity.
    const double score = field == "-I" ? -max_letter_score : parse_signed(field).value_or(NAN);
    if (score != std::round(score) || std::abs(score) > max_letter_score) {
      refuse_line(text, field,
                  fmt::format("{} has '{}' where a score belongs; scores are whole numbers from -{} to {}",
                              row, excerpt(field), max_letter_score, max_letter_score));
    }
    scores.push_back(static_cast<int>(score));
  }
  return scores;
}

bool starts_with_position(std::string_view rest) {
  std::string_view line = take_score_line(rest);
  return parse_whole<std::size_t>(take_between(line, parts_scores)) &&
         letter_in(take_between(line, parts_scores)) != 0;
}

std::size_t count_fields(std::string_view line) {
  std::size_t count = 0;
  while (!take_between(line, parts_scores).empty()) ++count;
  return count;
}

}  // namespace

SquareScores parse_score_matrix(const Source& text) {
  std::string_view rest = text.bytes;
  const std::string letters = take_column_letters(rest);
  const std::size_t size = letters.size();
  if (size == 0) {
    throw InputError(fmt::format(
        "{}: not a score matrix, which starts with a line of letters such as A R N D; use NCBI's layout",
        text.name));
  }
  if (starts_with_position(rest))
    throw InputError(text.name + ": this matrix is position-specific; give it in place of the queries");
  for (std::size_t i = 0; i < size; ++i) {
    if (letters.find(letters[i]) != i)
      refuse_line(text, rest, fmt::format("the column {} stands twice; remove or rename one", letters[i]));
  }
  SquareScores matrix{letters, std::vector<int>(size * size)};
  std::vector<bool> seen(size);
  bool is_triangle = false;
  for (std::size_t count = 0; count < size; ++count) {
    const std::string_view whole = take_score_line(rest);
    if (whole.empty()) {
      throw InputError(fmt::format("{}: the matrix ends without the row {}; copy or download it again",
                                   text.name, letters[std::ranges::find(seen, false) - seen.begin()]));
    }
    // Older files have no letters in front of their rows.
    std::string_view line = whole;
    const char label = letter_in(take_between(line, parts_scores));
    if (label == 0) line = whole;
    const std::size_t row = label == 0 ? count : letters.find(label);
    if (row == std::string::npos || seen[row]) {
      refuse_line(
          text, whole,
          fmt::format("the row {} {}; give each column's letter one row", label == 0 ? letters[row] : label,
                      row == std::string::npos ? "has no column" : "stands twice"));
    }
    seen[row] = true;
    const std::string name = fmt::format("the row {}", letters[row]);
    const std::vector<int> scores = take_scores(text, line, SIZE_MAX, name);
    if (count == 0) is_triangle = row == 0 && scores.size() == 1;
    if (const std::size_t wanted = is_triangle ? row + 1 : size; scores.size() != wanted) {
      refuse_line(
          text, whole,
          fmt::format("{} has {} scores, not {}; give it one for each column", name, scores.size(), wanted));
    }
    for (std::size_t column = 0; column < scores.size(); ++column) {
      matrix.scores[row * size + column] = scores[column];
      if (is_triangle) matrix.scores[column * size + row] = scores[column];
    }
  }
  if (const std::string_view extra = take_score_line(rest); !extra.empty())
    refuse_line(text, extra, "the matrix has more rows than columns; remove this line, or start it with #");
  return matrix;
}

std::optional<Sequence> parse_position_scores(const Source& text, Executor& executor) {
  std::string_view rest = text.bytes;
  std::string letters = take_column_letters(rest);
  if (letters.empty() || !starts_with_position(rest)) return std::nullopt;
  // NCBI's viewer names the first two columns: position and consensus.
  if (letters.starts_with("PCA")) letters.erase(0, 2);
  // The letters come again above a table of percentages.
  letters.resize(std::min(letters.size(), letters.find(letters[0], 1)));

  std::filesystem::path name = std::filesystem::path(text.name).filename();
  if (name.extension() == ".gz") name = name.stem();
  Sequence query{name.stem().string(), "", text.name, letters};
  std::size_t last_position = 0, other_fields = 0;
  bool has_footer = false;
  for (std::string_view whole; !(whole = take_score_line(rest)).empty();) {
    std::string_view line = whole;
    const std::string_view first = take_between(line, parts_scores);
    has_footer = first == "K" || first == "Standard" || first == "PSI";
    if (has_footer) break;
    const std::size_t position = parse_whole<std::size_t>(first).value_or(0);
    const char letter = letter_in(take_between(line, parts_scores));
    if (letter == 0 || position != last_position + 1) {
      refuse_line(text, whole,
                  fmt::format("position {} and its letter should start this line; write the matrix again",
                              last_position + 1));
    }
    last_position = position;
    const std::vector<int> scores =
        take_scores(text, line, letters.size(), fmt::format("position {}", position));
    if (scores.size() < letters.size()) {
      refuse_line(text, whole,
                  fmt::format("position {} has {} scores, not {}; write the matrix again", position,
                              scores.size(), letters.size()));
    }
    if (position == 1) other_fields = count_fields(line);
    if (count_fields(line) != other_fields)
      refuse_line(text, whole,
                  "this row and the first differ in their count of numbers; write the matrix again");
    query.letters += letter == '*' ? 'X' : letter;
    query.position_scores.insert(query.position_scores.end(), scores.begin(), scores.end());
  }
  if (!take_column_letters(rest).empty())
    refuse_line(text, rest, "a second matrix starts here; give each a file of its own");
  if (!has_footer && trim_spaces(text.bytes).starts_with("Last position-specific")) {
    executor.note(
        fmt::format("{} ends at position {} without PSI-BLAST's last lines, so it may be cut short.",
                    text.name, last_position));
  }
  return query;
}

}  // namespace lanewise
