#include <fmt/core.h>

#include <algorithm>

#include "align/alphabet.hpp"
#include "align/fields.hpp"
#include "cli/align.hpp"
#include "io/write.hpp"

namespace lanewise::cli {
namespace {

using align::Probability;

void append_field(std::string& line, std::integral auto number) { line += std::to_string(number); }
void append_field(std::string& line, Probability probability) { line += probability.text(); }
void append_field(std::string& line, std::optional<double> number) {
  // Adding 0 takes the sign off a zero.
  line += number ? fmt::format("{:.6g}", *number + 0.0) : "NA";
}

template <class Append>
std::string table_line(const ShownPair& pair, char delimiter, bool with_letters, const Append& append) {
  std::string line;
  const auto visit = [&](const std::string& name, const auto& value) {
    append(line, name, value);
    line += delimiter;
  };
  align::for_each_field(pair.found, pair.query, pair.subject, pair.result, visit);
  if (with_letters) {
    const AlignedLetters rows = aligned_letters(pair.found.alignment, pair.query, pair.subject);
    visit("query_aligned", rows.query);
    visit("subject_aligned", rows.subject);
  }
  line.back() = '\n';
  return line;
}

/// Blocks of 60 columns, each row between its first and last position.
std::string alignment_blocks(const ShownPair& pair) {
  constexpr std::size_t block = 60;
  const Alignment& alignment = pair.found.alignment;
  const AlignedLetters rows = aligned_letters(alignment, pair.query, pair.subject);
  const std::size_t digits = std::to_string(std::max(alignment.query_end, alignment.subject_end)).size();
  const auto row_line = [&](std::string_view name, std::string_view letters, std::ptrdiff_t& next,
                            int direction) {
    const std::ptrdiff_t first = next;
    next += direction * (std::ssize(letters) - std::ranges::count(letters, '-'));
    return fmt::format("{:<8}{:>{}} {} {}\n", name, next == first ? first - direction : first, digits,
                       letters, next - direction);
  };
  std::ptrdiff_t in_query = alignment.minus_strand ? alignment.query_end : alignment.query_start;
  std::ptrdiff_t in_subject = alignment.subject_start;
  std::string text;
  for (std::size_t at = 0; at < rows.query.size(); at += block) {
    const std::string top = rows.query.substr(at, block), bottom = rows.subject.substr(at, block);
    std::string marks(9 + digits, ' ');
    for (std::size_t i = 0; i < top.size(); ++i)
      marks += align::are_identical(top[i], bottom[i], pair.result.alphabet) ? '|' : ' ';
    marks.erase(marks.find_last_not_of(' ') + 1);
    text += "\n" + row_line("query", top, in_query, alignment.minus_strand ? -1 : 1) + marks + "\n";
    text += row_line("subject", bottom, in_subject, 1);
  }
  return text;
}

}  // namespace

std::string table_header(const ShownPair& pair, char delimiter, bool with_letters) {
  return table_line(pair, delimiter, with_letters,
                    [](std::string& line, const std::string& name, const auto&) { line += name; });
}

std::string table_row(const ShownPair& pair, char delimiter, bool with_letters) {
  return table_line(pair, delimiter, with_letters,
                    [&]<class Value>(std::string& line, const std::string&, const Value& value) {
                      if constexpr (std::same_as<Value, std::string>) {
                        delimiter == '\t' ? append_text_between_tabs(line, value) : append_text(line, value);
                      } else {
                        append_field(line, value);
                      }
                    });
}

std::string describe_p(const PairSignificance& pair) {
  return fmt::format("P = {} (95%: {} to {})", Probability{pair.log10_p}.text(),
                     Probability{pair.log10_p_low}.text(), Probability{pair.log10_p_high}.text());
}

std::string describe_scoring(const SignificanceResult& result) {
  return fmt::format("{}; a gap of k letters costs {}", result.matrix, align::gap_formula(result));
}

std::string pair_report(const ShownPair& pair) {
  const PairSignificance& found = pair.found;
  const Alignment& alignment = found.alignment;
  std::string text = fmt::format("{} ({} letters) against {} ({} letters)\n", pair.query.name,
                                 pair.query.letters.size(), pair.subject.name, pair.subject.letters.size());
  text +=
      fmt::format("score {} with {}\n{}", alignment.score, describe_scoring(pair.result), describe_p(found));
  if (found.log10_e != found.log10_p) text += "; E = " + Probability{found.log10_e}.text();
  if (pair.result.pairs.size() > 1) text += "; q = " + Probability{found.log10_q}.text();
  text += fmt::format("\nempirical P = {:.3g} from {} shuffles; ", found.empirical_p, found.shuffles);
  text += !found.curve ? "no curve could be fitted\n"
                       : fmt::format("lambda {:.4g}, K {:.3g}{}\n", found.curve->lambda, found.curve->k,
                                     found.fit == FitQuality::poor ? "; the curve fits badly" : "");
  if (alignment.length == 0) return text + "nothing aligns\n\n";
  text += fmt::format("{} of {} columns identical ({:.1f}%){}\n", alignment.identical, alignment.length,
                      100.0 * alignment.identical / alignment.length,
                      alignment.minus_strand ? ", with the query's reverse complement" : "");
  return text + alignment_blocks(pair) + "\n";
}

}  // namespace lanewise::cli
