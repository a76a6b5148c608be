// The forms in which `lanewise align` shows its pairs.
#pragma once

#include <span>
#include <string>

#include "figure/drawing.hpp"
#include "lanewise/align.hpp"

namespace lanewise::cli {

/// A pair with all that it refers to.
struct ShownPair {
  const PairSignificance& found;
  const Sequence& query;
  const Sequence& subject;
  const SignificanceResult& result;
};

/// One line, of the fields' names or of their values. `with_letters` adds the alignment's two rows.
std::string table_header(const ShownPair& pair, char delimiter, bool with_letters);
std::string table_row(const ShownPair& pair, char delimiter, bool with_letters);

/// One line each, without its end.
std::string describe_p(const PairSignificance& pair);
std::string describe_scoring(const SignificanceResult& result);

/// The figures and the alignment, to be read.
std::string pair_report(const ShownPair& pair);

/// Adds a row of two charts below the drawing. The pair has its shuffled scores.
void plot_pair(figure::Drawing& drawing, const ShownPair& pair);

}  // namespace lanewise::cli
