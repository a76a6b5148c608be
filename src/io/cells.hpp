// What the text of one cell means.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr char to_lower(char c) { return is_letter(c) ? static_cast<char>(c | 0x20) : c; }
constexpr char to_upper(char c) { return is_letter(c) ? static_cast<char>(c & ~0x20) : c; }

inline bool equal_in_any_case(std::string_view text, std::string_view lower_text) {
  return std::ranges::equal(text, lower_text, {}, to_lower);
}

/// The part is not empty. Comparing one byte first spares most calls of memcmp.
inline bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix.front()) || !text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline bool take_suffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix.back()) || !text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

template <class Test>
std::string_view take_run(std::string_view& text, const Test& belongs) {
  const std::string_view run(text.begin(), std::ranges::find_if_not(text, belongs));
  text.remove_prefix(run.size());
  return run;
}

std::string_view trim_unusual_spaces(std::string_view text);
/// Without blanks, line ends, no-break spaces and their like at either end.
inline std::string_view trim_spaces(std::string_view text) {
  const auto is_visible = [](char c) { return static_cast<signed char>(c) > ' '; };
  return text.empty() || (is_visible(text.front()) && is_visible(text.back())) ? text
                                                                               : trim_unusual_spaces(text);
}

/// It ends at a space of any kind.
std::string_view first_word(std::string_view text);

/// The whole text as one number in C's notation.
template <class T>
std::optional<T> parse_whole(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// NA, N/A, NaN, null, ? and their like in any case.
bool spells_missing(std::string_view cell);
inline bool is_missing(std::string_view cell) {
  return cell.empty() ||
         (!is_digit(cell.back()) && (cell.size() <= 12 || cell[0] == ' ') && spells_missing(cell));
}
/// Missing too, though some tables mean 0 by it.
bool is_dash(std::string_view cell);
/// None, unknown and their like: a gap among numbers or dates, but a value in a category.
bool is_gap_word(std::string_view cell);
bool is_total_word(std::string_view cell);

/// Whole numbers with a leading zero or over 15 digits are codes, which a number would not keep as written.
bool is_code(std::string_view cell);

/// As `parse_quantity`, with no unit but a percent or currency sign, which is dropped.
std::optional<double> parse_number(std::string_view cell, char decimal);

/// ASCII letters only.
std::string lower_case(std::string_view text);

/// A short, single-line form of users' text for a message.
std::string excerpt(std::string_view text);

}  // namespace lanewise
