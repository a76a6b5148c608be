// Protein and DNA sequences, and the files that hold them.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "lanewise/context.hpp"

namespace lanewise {

struct Sequence {
  std::string name;
  /// A to Z, in either case.
  std::string letters;
  /// For messages, such as "a.fa, line 12".
  std::string place = {};
  /// Set only in a position-specific matrix: `position_scores` has, for each of `letters`, its score against
  /// each of these.
  std::string scored_letters = {};
  std::vector<int> position_scores = {};
};

struct SequenceOptions {
  /// Any name that iconv knows.
  std::string encoding = "UTF-8";
};

struct SequenceFile {
  std::vector<Sequence> sequences;
  Report report;
};

/// FASTA, or a position-specific matrix as PSI-BLAST's -out_ascii_pssm writes it; gzipped or not. "-" is the
/// standard input.
SequenceFile read_sequences(const std::string& path, const SequenceOptions& options = {},
                            const Context& context = {});

}  // namespace lanewise
