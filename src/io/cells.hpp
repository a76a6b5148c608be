// What the text of one cell means.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace lanewise {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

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
  return cell.empty() || (cell.size() <= 7 && spells_missing(cell));
}

/// Whole numbers with a leading zero or over 15 digits are codes, which a number would not keep as written.
bool is_code(std::string_view cell);

/// Also takes thousands separators, and a percent or currency sign, which is dropped.
std::optional<double> parse_number(std::string_view cell, char decimal);

/// A calendar date in one of the usual orders, perhaps with a time after it.
bool is_date(std::string_view cell);

/// ASCII letters only.
std::string lower_case(std::string_view text);

/// A short, single-line form of users' text for a message.
std::string excerpt(std::string_view text);

}  // namespace lanewise
