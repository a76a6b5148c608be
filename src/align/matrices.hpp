// The built-in score matrices, and those in files.
#pragma once

#include <string>

#include "base/executor.hpp"
#include "io/score_files.hpp"

namespace lanewise::align {

struct NamedScores {
  std::string name;
  SquareScores matrix;
};

/// A built-in name, in any case, wins over a file of that name.
NamedScores find_matrix(const std::string& name_or_path, const Executor& executor);

NamedScores match_and_mismatch(int match, int mismatch);

}  // namespace lanewise::align
