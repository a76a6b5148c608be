#include "io/column_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "io/cells.hpp"

namespace lanewise {

std::size_t find_column(const Table& table, std::string_view name, std::string_view option) {
  std::vector<std::size_t> alike;
  std::vector<std::string> names;
  for (std::size_t c = 0; c < table.columns.size(); ++c) {
    if (table.columns[c].name == name) return c;
    if (lower_case(table.columns[c].name) == lower_case(name)) alike.push_back(c);
    if (c <= 20) names.push_back(c < 20 ? excerpt(table.columns[c].name) : "...");
  }
  if (alike.size() == 1) return alike[0];
  throw InputError(fmt::format("{}: {} names '{}', but the columns are: {}", table.source, option, name,
                               fmt::join(names, ", ")));
}

std::string list_columns(const Table& table, const std::vector<std::size_t>& columns) {
  const std::size_t named = columns.size() <= 6 ? columns.size() : 5;
  std::string list;
  for (std::size_t i = 0; i < named; ++i)
    list += fmt::format("{}'{}'", i > 0 ? ", " : "", excerpt(table.columns[columns[i]].name));
  return named < columns.size() ? fmt::format("{} and {} more", list, columns.size() - named) : list;
}

bool is_named_like_id(std::string_view name) {
  constexpr std::array last_words{"id",  "ids", "nr",  "no",       "code",    "key",   "uuid", "guid",
                                  "zip", "plz", "ssn", "postcode", "zipcode", "phone", "isbn", "fips"};
  constexpr std::array numbered_things{"sample",  "row",      "serial", "order",   "invoice",
                                       "account", "customer", "case",   "part",    "phone",
                                       "ticket",  "patient",  "record", "employee"};
  // Words end at marks, and where camelCase has a capital.
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool is_mark = std::string_view(" _.-#:").find(name[i]) != std::string_view::npos;
    const bool is_hump =
        i > 0 && name[i] >= 'A' && name[i] <= 'Z' && name[i - 1] >= 'a' && name[i - 1] <= 'z';
    if ((is_mark || is_hump) && !words.back().empty()) words.emplace_back();
    if (!is_mark) words.back() += lower_case(name.substr(i, 1));
  }
  if (words.size() > 1 && words.back().empty()) words.pop_back();
  const std::string &first = words[0], &last = words.back();
  if (words.size() == 1 && (first == "index" || first == "idx")) return true;
  // Alone, these are also a gas, a musical key and an answer.
  if (words.size() == 1 && (name == "NO" || name == "no" || first == "key")) return false;
  return first == "id" || name == "Unnamed: 0" || std::ranges::count(last_words, last) > 0 ||
         (words.size() == 2 && (last == "number" || last == "num") &&
          std::ranges::count(numbered_things, first) > 0);
}

}  // namespace lanewise
