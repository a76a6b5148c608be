#include "io/cells.hpp"

#include <algorithm>
#include <array>

#include "io/quantity.hpp"
#include "io/utf8.hpp"

namespace lanewise {
namespace {

using namespace std::string_view_literals;

constexpr std::array spaces{" "sv,      "\t"sv,     "\r"sv,     "\n"sv,    "\u00A0"sv,
                            "\u2009"sv, "\u200B"sv, "\u202F"sv, "\u3000"sv};

template <std::size_t N>
bool is_among(std::string_view cell, const std::array<std::string_view, N>& lower_words) {
  return std::ranges::any_of(lower_words,
                             [&](std::string_view word) { return equal_in_any_case(cell, word); });
}

/// Such as #REF!, #NAME? and their translations.
bool is_spreadsheet_error(std::string_view cell) {
  return cell.size() > 4 && cell[0] == '#' && (cell.back() == '!' || cell.back() == '?') &&
         std::ranges::none_of(cell, [](char c) { return c == ' ' || (c >= 'a' && c <= 'z'); });
}

}  // namespace

bool spells_missing(std::string_view cell) {
  static constexpr std::array spellings{"na"sv,   "n/a"sv,  "nan"sv,    "-nan"sv,   "null"sv,   "?"sv,
                                        "."sv,    ".."sv,   "\\n"sv,    "#n/a"sv,   "#na"sv,    "#nv"sv,
                                        "#n/d"sv, "<na>"sv, "(null)"sv, "[null]"sv, "<null>"sv, "n.a."sv};
  cell = trim_spaces(cell);
  if (cell.empty() || cell == "NA") return true;
  return !is_digit(cell[0]) &&
         (is_among(cell, spellings) || is_dash(cell) || cell == "NaT" || is_spreadsheet_error(cell));
}

bool is_dash(std::string_view cell) {
  cell = trim_spaces(cell);
  return cell == "-" || cell == "--" || cell == "\u2013" || cell == "\u2014";
}

bool is_gap_word(std::string_view cell) {
  static constexpr std::array words{"none"sv,
                                    "nil"sv,
                                    "missing"sv,
                                    "unknown"sv,
                                    "undefined"sv,
                                    "nd"sv,
                                    "n.d."sv,
                                    "n/d"sv,
                                    "k.a."sv,
                                    "tbd"sv,
                                    "(blank)"sv,
                                    ":"sv,
                                    "..."sv,
                                    "…"sv,
                                    "---"sv,
                                    "not available"sv,
                                    "not applicable"sv,
                                    "0000-00-00"sv,
                                    "0000-00-00 00:00:00"sv};
  return is_among(trim_spaces(cell), words);
}

bool is_total_word(std::string_view cell) {
  static constexpr std::array words{
      "total"sv,     "totals"sv,         "grand total"sv, "sum"sv,    "all"sv,   "summe"sv, "gesamt"sv,
      "insgesamt"sv, "gesamtergebnis"sv, "totale"sv,      "totaal"sv, "somme"sv, "suma"sv,  "average"sv,
      "mean"sv};
  cell = trim_spaces(cell);
  take_suffix(cell, ":");
  return is_among(cell, words);
}

bool is_code(std::string_view cell) {
  return cell.size() > 1 && (cell[0] == '0' || cell.size() > 15) && std::ranges::all_of(cell, is_digit);
}

std::optional<double> parse_number(std::string_view cell, char decimal) {
  const std::optional<Quantity> quantity = parse_quantity(cell, decimal);
  if (!quantity || !(quantity->unit.empty() || is_sign_unit(quantity->unit))) return std::nullopt;
  return quantity->value;
}

std::string_view trim_unusual_spaces(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    take_run(text, [](char c) { return c == ' '; });
    before = text.size();
    for (const std::string_view space : spaces) {
      take_prefix(text, space);
      take_suffix(text, space);
    }
  }
  return text;
}

std::string_view first_word(std::string_view text) {
  text = trim_spaces(text);
  for (const std::string_view space : spaces) text = text.substr(0, text.find(space));
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), to_lower);
  return lowered;
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length < text.size() && continues_character(text[length])) ++length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return length < text.size() ? shown + "..." : shown;
}

}  // namespace lanewise
