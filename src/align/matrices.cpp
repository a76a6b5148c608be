#include "align/matrices.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "io/encoding.hpp"
#include "io/lines.hpp"

namespace lanewise::align {
namespace {

constexpr std::string_view built_in_matrices =
#include "embedded/matrices.txt.inc"
    ;

SquareScores from_triangle(std::string_view numbers) {
  SquareScores matrix{"ARNDCQEGHILKMFPSTWYVBZX", {}};
  const std::size_t size = matrix.letters.size();
  matrix.scores.resize(size * size);
  for (std::size_t row = 0; row < size; ++row) {
    for (std::size_t column = 0; column <= row; ++column)
      matrix.scores[row * size + column] = matrix.scores[column * size + row] =
          *parse_whole<int>(take_field(numbers));
  }
  return matrix;
}

}  // namespace

NamedScores find_matrix(const std::string& name_or_path, const Executor& executor) {
  const std::string wanted = lower_case(name_or_path);
  for (std::string_view rest = built_in_matrices, line; !(line = take_line(rest)).empty();) {
    const std::string_view name = take_field(line);
    if (name != "#" && equal_in_any_case(name, wanted)) return {std::string(name), from_triangle(line)};
  }
  if (std::error_code ignored; !std::filesystem::exists(name_or_path, ignored)) {
    throw InputError(
        fmt::format("the matrix '{}' is neither a file nor built in; there are BLOSUM62, BLOSUM100, BLOSUM30 "
                    "to BLOSUM90 in "
                    "steps of 5, and PAM10 to PAM500 in steps of 10",
                    name_or_path));
  }
  return {name_or_path, parse_score_matrix(as_utf8(open_source(name_or_path, executor), "UTF-8", executor))};
}

NamedScores match_and_mismatch(int match, int mismatch) {
  SquareScores matrix{"ACGT", std::vector<int>(16, mismatch)};
  for (std::size_t i = 0; i < 4; ++i) matrix.scores[5 * i] = match;
  return {fmt::format("match {} mismatch {}", match, mismatch), matrix};
}

}  // namespace lanewise::align
