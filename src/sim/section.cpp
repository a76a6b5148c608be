#include "sim/section.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "io/cells.hpp"
#include "lanewise/context.hpp"

namespace lanewise::sim {
namespace {

std::string spelt(const Value& value) {
  switch (value.type) {
    case Value::Type::number:
      return fmt::format("{}", value.number);
    case Value::Type::truth:
      return value.number != 0 ? "true" : "false";
    case Value::Type::text:
      return fmt::format("the text \"{}\"", excerpt(value.text));
    case Value::Type::list:
      return fmt::format("a list of {}", value.items.size());
    default:
      return value.type == Value::Type::table ? "a table" : "a date or time";
  }
}

bool is_finite_number(const Value& value) {
  return value.type == Value::Type::number && std::isfinite(value.number);
}

}  // namespace

Section::Section(const Value& table, std::string file, std::string path)
    : table_(&table), file_(std::move(file)), path_(std::move(path)) {}

std::string Section::place(std::string_view key) const {
  const std::size_t line = has(key) ? find(key)->line : path_.empty() ? 0 : table_->line;
  if (line == 0 && has(key)) return file_ + " with its settings";
  return line == 0 ? file_ : fmt::format("{}, line {}", file_, line);
}

void Section::refuse(std::string_view key, std::string_view cause) const {
  throw InputError(fmt::format("{}: '{}{}' {}", place(key), path_, excerpt(key), cause));
}

const Section& Section::allow(const Words& keys) const {
  for (const Value& item : table_->items) {
    if (std::ranges::count(keys, item.key) > 0) continue;
    refuse(item.key,
           fmt::format("is not a known key; here they are {}{}", fmt::join(keys, ", "),
                       path_.empty() ? "" : ". Keys of the whole scene go above the first [table]"));
  }
  return *this;
}

const Value* Section::typed(std::string_view key, Value::Type type, bool is_needed,
                            std::string_view wanted) const {
  const Value* value = find(key);
  if (value == nullptr && is_needed) refuse(key, fmt::format("is missing; add it, as {}", wanted));
  if (value != nullptr && value->type != type)
    refuse(key, fmt::format("must be {}, not {}", wanted, spelt(*value)));
  return value;
}

double Section::number(std::string_view key, Bound bound, std::optional<double> fallback) const {
  constexpr std::array wanted{"a number", "a number above 0", "a number of 0 or more",
                              "a number from 0 to 1"};
  const Value* value = typed(key, Value::Type::number, !fallback, wanted[bound]);
  if (value == nullptr) return *fallback;
  const double x = value->number;
  const std::array fits{true, x > 0, x >= 0, x >= 0 && x <= 1};
  if (!std::isfinite(x) || !fits[bound]) refuse(key, fmt::format("must be {}, not {}", wanted[bound], x));
  return x;
}

std::size_t Section::whole(std::string_view key, std::size_t least, std::size_t most,
                           std::optional<std::size_t> fallback) const {
  const std::string wanted = fmt::format("a whole number from {} to {}", least, most);
  const Value* value = typed(key, Value::Type::number, !fallback, wanted);
  if (value == nullptr) return *fallback;
  const double x = value->number;
  if (x != std::floor(x) || x < static_cast<double>(least) || x > static_cast<double>(most))
    refuse(key, fmt::format("must be {}, not {}", wanted, x));
  return static_cast<std::size_t>(x);
}

Vec3 Section::vector(std::string_view key, std::optional<Vec3> fallback) const {
  constexpr std::string_view wanted = "three numbers, such as [0, 0, 1]";
  const Value* value = typed(key, Value::Type::list, !fallback, wanted);
  if (value == nullptr) return *fallback;
  const std::vector<Value>& items = value->items;
  const auto odd = std::ranges::find_if_not(items, is_finite_number);
  if (items.size() < 2 || items.size() > 3 || odd != items.end())
    refuse(key, fmt::format("must be {}, not {}", wanted, spelt(odd != items.end() ? *odd : *value)));
  return {items[0].number, items[1].number, items.size() == 3 ? items[2].number : 0};
}

Vec3 Section::direction(std::string_view key, std::optional<Vec3> fallback) const {
  const Vec3 given = vector(key, fallback);
  if (!std::isnormal(length(given))) refuse(key, "is a direction, so it must not be all zeros");
  return 1 / length(given) * given;
}

Vec3 Section::sizes(std::string_view key, std::size_t axes, bool are_whole) const {
  const bool is_list = has(key) && find(key)->type == Value::Type::list;
  const double one = is_list ? 0 : number(key, positive);
  const Vec3 given = is_list ? vector(key) : Vec3(one, one, one);
  const auto fits = [&](double x) { return x > 0 && (!are_whole || x == std::floor(x)); };
  if ((is_list && find(key)->items.size() != axes) || !std::all_of(given.begin(), given.begin() + axes, fits))
    refuse(key, fmt::format("must be a {}number above 0, or a list of {}", are_whole ? "whole " : "", axes));
  return given;
}

bool Section::truth(std::string_view key, bool fallback) const {
  const Value* value = typed(key, Value::Type::truth, false, "true or false");
  return value == nullptr ? fallback : value->number != 0;
}

std::string Section::text(std::string_view key, std::optional<std::string> fallback) const {
  const Value* value = typed(key, Value::Type::text, !fallback, "a text in quotes");
  return value == nullptr ? *std::move(fallback) : value->text;
}

std::string_view Section::choice(std::string_view key, const Words& words, std::string_view fallback) const {
  const std::string wanted = fmt::format("\"{}\"", fmt::join(words, "\" or \""));
  const Value* value = typed(key, Value::Type::text, fallback.empty(), wanted);
  if (value == nullptr) return fallback;
  const auto found = std::ranges::find(words, lower_case(trim_spaces(value->text)));
  if (found == words.end()) refuse(key, fmt::format("must be {}, not {}", wanted, spelt(*value)));
  return *found;
}

Section Section::table(std::string_view key) const {
  static const Value empty;
  const Value* value = typed(key, Value::Type::table, false, fmt::format("a table, under [{}]", key));
  return {value == nullptr ? empty : *value, file_, fmt::format("{}{}.", path_, key)};
}

std::vector<Section> Section::tables(std::string_view key, const Words& keys, std::size_t most) const {
  const Value* value = find(key);
  if (value == nullptr) return {};
  const auto items = value->type == Value::Type::list ? std::span(value->items) : std::span(value, 1);
  if (items.size() > most)
    refuse(key, fmt::format("is given {} times, and the limit is {}", items.size(), most));
  std::vector<Section> all;
  for (const Value& item : items) {
    if (item.type != Value::Type::table) refuse(key, fmt::format("must be tables, each under [[{}]]", key));
    all.emplace_back(item, file_, fmt::format("{}{}.", path_, key));
    if (!keys.empty()) all.back().allow(keys);
  }
  return all;
}

}  // namespace lanewise::sim
