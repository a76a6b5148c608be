// Pairwise significance: a local alignment's score, held against the scores of shuffles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lanewise/context.hpp"
#include "lanewise/sequence.hpp"

namespace lanewise {

enum class Alphabet { automatic, protein, dna };

struct SignificanceOptions {
  Alphabet alphabet = Alphabet::automatic;
  /// BLOSUM or PAM with its number, or the path of a file in NCBI's layout. Protein has BLOSUM62 by default.
  std::string matrix = {};
  /// For DNA without a matrix; 2 and -3 by default. A mismatch counts as negative with either sign.
  std::optional<int> match = {}, mismatch = {};
  /// A gap of k letters costs open + k x extend: by default 11 + k for protein, and 5 + 2k for DNA.
  std::optional<int> gap_open = {}, gap_extend = {};
  /// DNA queries are also tried as their reverse complement, against the subject and each shuffle.
  bool both_strands = true;

  /// Unset, a pair gets more only while its E-value could lie on either side of `alpha`.
  std::optional<std::size_t> shuffles = 1000;
  double alpha = 0.05;
  /// Above 0, letters stay within their run of this many.
  std::size_t window = 0;
  /// For DNA: shuffles keep the count of each two neighbouring letters.
  bool dinucleotide = false;
  std::uint64_t seed = 0;

  /// How many comparisons the pair was picked from. E is P times this.
  double database_size = 1;
  /// The first query with the first subject, and so on, in place of all with all.
  bool paired = false;
  bool keep_shuffled_scores = false;
};

/// Positions count letters from 1 and include both ends. All are 0 where nothing scores above 0.
struct Alignment {
  std::int32_t score = 0;
  std::size_t query_start = 0, query_end = 0, subject_start = 0, subject_end = 0;
  /// The reverse complement of that part of the query is what aligns.
  bool minus_strand = false;
  /// Runs of M (a letter of each), I (of the query only) and D (of the subject only), as in "12M3D7M".
  std::string cigar;
  /// Columns, and those with one known letter twice.
  std::size_t length = 0, identical = 0;
};

/// A shuffle reaches the score S with probability 1 - exp(-exp(-lambda (S - step / 2 - mu))).
struct GumbelCurve {
  double lambda = 0, mu = 0;
  /// exp(lambda mu) over the product of the lengths.
  double k = 0;
  /// The spacing of the scores, which is 1 unless the scoring has a common factor.
  std::int32_t step = 1;
};

enum class FitQuality { good, poor, none };

struct PairSignificance {
  /// Places in the two lists.
  std::size_t query = 0, subject = 0;
  Alignment alignment;
  std::size_t shuffles = 0;
  /// Unless it is `good`, P goes by the count of shuffles. With `none` there is no curve.
  FitQuality fit = FitQuality::none;
  std::optional<GumbelCurve> curve;
  /// The interval has 95% for the chance in the shuffles; it takes the curve's form on trust.
  double log10_p = 0, log10_p_low = 0, log10_p_high = 0;
  /// (1 + the shuffles that reach the score) / (1 + all shuffles).
  double empirical_p = 1;
  double log10_e = 0;
  /// Benjamini and Hochberg's, over the call's pairs: the only field that depends on the other pairs.
  double log10_q = 0;
  std::vector<std::int32_t> shuffled_scores;
};

struct SignificanceResult {
  /// Query by query, and within each subject by subject.
  std::vector<PairSignificance> pairs;
  /// As they were settled.
  Alphabet alphabet = Alphabet::protein;
  std::string matrix;
  int gap_open = 0, gap_extend = 0;
  /// Query letters x subject letters x shuffles x strands, over all pairs.
  double cells = 0;
  Report report;
};

/// The subjects are shuffled. One seed gives a pair one result in any company, on any device.
SignificanceResult significance(std::span<const Sequence> queries, std::span<const Sequence> subjects,
                                const SignificanceOptions& options = {}, const Context& context = {});

/// Two rows of equal length, in capitals, with - for a gap.
struct AlignedLetters {
  std::string query, subject;
};
AlignedLetters aligned_letters(const Alignment& alignment, const Sequence& query, const Sequence& subject);

}  // namespace lanewise
