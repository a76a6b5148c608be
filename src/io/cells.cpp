#include "io/cells.hpp"

#include <algorithm>
#include <array>

namespace lanewise {
namespace {

using namespace std::string_view_literals;

bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
char lower(char c) { return is_letter(c) ? static_cast<char>(c | 0x20) : c; }

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_run(std::string_view& text, bool (*belongs)(char)) {
  const std::string_view run(text.begin(), std::ranges::find_if_not(text, belongs));
  text.remove_prefix(run.size());
  return run;
}

std::string_view without_units(std::string_view cell) {
  for (const std::string_view unit : {" "sv, "$"sv, "€"sv, "£"sv, "¥"sv, "%"sv, " "sv, "\u00A0"sv}) {
    while (take_prefix(cell, unit)) {
    }
    while (cell.ends_with(unit)) cell.remove_suffix(unit.size());
  }
  return cell;
}

}  // namespace

bool spells_missing(std::string_view cell) {
  constexpr std::array spellings{"na"sv,   "n/a"sv,  "nan"sv,     "-nan"sv,   "null"sv, "?"sv,
                                 "-"sv,    "--"sv,   "."sv,       ".."sv,     "\\n"sv,  "#n/a"sv,
                                 "<na>"sv, "n.a."sv, "#div/0!"sv, "#value!"sv};
  if (cell == "NA") return true;
  if (cell.empty() || is_digit(cell[0])) return false;
  return std::ranges::any_of(
      spellings, [&](std::string_view spelling) { return std::ranges::equal(cell, spelling, {}, lower); });
}

bool is_code(std::string_view cell) {
  return cell.size() > 1 && (cell[0] == '0' || cell.size() > 15) && std::ranges::all_of(cell, is_digit);
}

std::optional<double> parse_number(std::string_view cell, char decimal) {
  if (is_code(cell)) return std::nullopt;
  if (const auto value = decimal == '.' ? parse_whole<double>(cell) : std::nullopt) return value;
  const auto take_sign = [&] {
    return !take_prefix(cell, "+") && (take_prefix(cell, "-") || take_prefix(cell, "−"));
  };
  bool negative = take_sign();
  cell = without_units(cell);
  if (!negative) negative = take_sign();
  if (cell.starts_with('-')) return std::nullopt;

  std::string plain(take_run(cell, is_digit));
  if (!plain.empty() && plain.size() <= 3 && plain[0] != '0') {
    for (const std::string_view mark :
         {decimal == '.' ? ","sv : "."sv, " "sv, "'"sv, "\u00A0"sv, "\u202F"sv}) {
      while (take_prefix(cell, mark)) {
        const std::string_view group = take_run(cell, is_digit);
        if (group.size() != 3) return std::nullopt;
        plain += group;
      }
    }
  }
  if (take_prefix(cell, {&decimal, 1})) plain += '.';
  if (cell.find('.') != std::string_view::npos) return std::nullopt;
  const std::optional<double> value = parse_whole<double>(plain.append(cell));
  return value && negative ? std::optional(-*value) : value;
}

bool is_date(std::string_view cell) {
  const auto digits_at = [&](auto... place) { return (is_digit(cell[place]) && ...); };
  if (cell.size() == 10 && cell[4] == '-' && cell[7] == '-' && digits_at(0, 1, 2, 3, 5, 6, 8, 9)) return true;
  // The first three fields' shape: Y for four digits, n for one or two, M for a month's name.
  constexpr std::string_view months = "jan feb mar apr may jun jul aug sep oct nov dec";
  std::string shape;
  for (int field = 0; field < 3; ++field) {
    take_run(cell, [](char c) { return c == '-' || c == '/' || c == '.' || c == ' ' || c == ','; });
    const std::size_t digits = take_run(cell, is_digit).size();
    if (digits == 3 || digits > 4) return false;
    const std::string_view word = digits == 0 ? take_run(cell, is_letter) : ""sv;
    if (digits == 0 &&
        (word.size() < 3 || months.find(lower_case(word.substr(0, 3))) == std::string_view::npos)) {
      return false;
    }
    shape += digits == 0 ? 'M' : digits == 4 ? 'Y' : 'n';
  }
  return "Ynn nnY nnn nMY MnY nMn YMn"sv.find(shape) != std::string_view::npos &&
         (cell.empty() || cell.find(':') != std::string_view::npos);
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower);
  return lowered;
}

std::string excerpt(std::string_view text) {
  std::size_t length = std::min<std::size_t>(text.size(), 60);
  while (length < text.size() && (text[length] & 0xC0) == 0x80) ++length;
  std::string shown(text.substr(0, length));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return length < text.size() ? shown + "..." : shown;
}

}  // namespace lanewise
