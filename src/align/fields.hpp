// What is reported of a pair: the same names in the table, in JSON and in Python.
#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <string_view>

#include "lanewise/align.hpp"

namespace lanewise::align {

/// It may lie far below the smallest double.
struct Probability {
  double log10;

  double value() const { return std::pow(10.0, log10); }
  /// To three digits, with any exponent.
  std::string text() const;
};

/// Such as "11+1k", for a gap of k letters.
std::string gap_formula(const SignificanceResult& result);

/// Calls visit(name, value) with a string, a whole number, a double that may be unset, or a `Probability`.
template <class Visit>
void for_each_field(const PairSignificance& pair, const Sequence& query, const Sequence& subject,
                    const SignificanceResult& result, const Visit& visit) {
  using Number = std::optional<double>;
  const Alignment& alignment = pair.alignment;
  const auto of_curve = [&](double GumbelCurve::*field) {
    return pair.curve ? Number(*pair.curve.*field) : Number();
  };
  visit("query", query.name);
  visit("subject", subject.name);
  visit("score", alignment.score);
  visit("p_value", Probability{pair.log10_p});
  visit("log10_p", Number(pair.log10_p));
  visit("log10_p_low", Number(pair.log10_p_low));
  visit("log10_p_high", Number(pair.log10_p_high));
  visit("empirical_p", Number(pair.empirical_p));
  visit("e_value", Probability{pair.log10_e});
  visit("q_value", Probability{pair.log10_q});
  visit("fit", std::string(pair.fit == FitQuality::good   ? "good"
                           : pair.fit == FitQuality::poor ? "poor"
                                                          : "none"));
  visit("lambda", of_curve(&GumbelCurve::lambda));
  visit("K", of_curve(&GumbelCurve::k));
  visit("mu", of_curve(&GumbelCurve::mu));
  visit("shuffles", pair.shuffles);
  visit("identity", Number(static_cast<double>(alignment.identical) / std::max<double>(alignment.length, 1)));
  visit("length", alignment.length);
  visit("query_start", alignment.query_start);
  visit("query_end", alignment.query_end);
  visit("query_length", query.letters.size());
  visit("subject_start", alignment.subject_start);
  visit("subject_end", alignment.subject_end);
  visit("subject_length", subject.letters.size());
  visit("strand", std::string(alignment.minus_strand ? "minus" : "plus"));
  visit("matrix", result.matrix);
  visit("gap_cost", gap_formula(result));
  visit("cigar", alignment.cigar);
}

}  // namespace lanewise::align
