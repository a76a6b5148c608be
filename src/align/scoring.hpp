// From the options and the sequences to each query's scores.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "align/profile.hpp"
#include "base/executor.hpp"
#include "lanewise/align.hpp"

namespace lanewise::align {

/// With the letters' limit, this keeps every value within 32 bits.
constexpr int max_gap_cost = 10'000;

class Scoring {
 public:
  /// Checks the sequences and the options that bear on scores.
  Scoring(std::span<const Sequence> queries, std::span<const Sequence> subjects,
          const SignificanceOptions& options, Executor& executor);

  Alphabet alphabet() const { return alphabet_; }
  const std::string& name() const { return name_; }
  GapCosts gaps() const { return gaps_; }

  /// The query as it stands, then its reverse complement if that counts too.
  std::vector<Profile> strands_of(const Sequence& query) const;

 private:
  Alphabet alphabet_;
  std::string name_;
  GapCosts gaps_;
  bool both_strands_;
  /// By the query letter's code.
  std::vector<ScoreRow> rows_;
};

}  // namespace lanewise::align
