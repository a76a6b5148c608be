#include "sim/value.hpp"

#include <fmt/core.h>

#define TOML_ENABLE_FORMATTERS 0
// Bad input breaks some of toml++'s assertions before it is refused. They must neither abort nor, as they do
// under NDEBUG, become the compiler's assumptions.
#define TOML_ASSERT(condition) static_assert(true)
#pragma push_macro("NDEBUG")
#undef NDEBUG
#include <toml++/toml.h>
#pragma pop_macro("NDEBUG")

#include "io/cells.hpp"
#include "lanewise/context.hpp"

namespace lanewise::sim {
namespace {

/// toml++ limits the nesting of brackets, but follows a dotted key to any depth.
void refuse_deep_keys(std::string_view text, const std::string& name) {
  constexpr std::size_t most_parts = 64;
  std::size_t line = 1, parts = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n' || text[i] == ',' || text[i] == '=') parts = 0;
    line += text[i] == '\n' ? 1 : 0;
    if (text[i] == '.' && i > 0 && text[i - 1] != '.' && ++parts > most_parts)
      throw InputError(
          fmt::format("{}, line {}: a key has over {} parts; a scene's have two", name, line, most_parts));
  }
}

/// toml++ has undefined behaviour where it asks whether a letter such as é is a blank. It asks that outside
/// quotes and comments, which a copy in ASCII shows, and in strings of several lines.
toml::table parsed(std::string_view text) {
  std::string masked(text);
  std::ranges::replace_if(
      masked, [](unsigned char byte) { return byte > 127; }, '`');
  if (masked == text) return toml::parse(text);
  toml::source_region place{{1, 1}, {1, 1}, {}};
  if (const std::size_t quotes = text.find(R"(""")"); quotes != text.npos) {
    place.begin.line += std::ranges::count(text.substr(0, quotes), '\n');
    throw toml::parse_error("cause: a string of several lines goes only with plain ASCII", place);
  }
  try {
    std::ignore = toml::parse(masked);
  } catch (const toml::parse_error& error) {
    std::string_view line = masked;
    for (auto number = error.source().begin.line; number > 1; --number)
      line.remove_prefix(line.find('\n') + 1);
    if (line.find('`') != error.source().begin.column - 1 && error.description().find('`') == text.npos)
      throw;
    throw toml::parse_error(
        "cause: an accent, a curly quote or a special blank may stand only in quotes or a comment",
        error.source());
  }
  return toml::parse(text);
}

Value converted(const toml::node& node, const std::string& name, bool has_lines) {
  Value value;
  value.line = has_lines ? node.source().begin.line : 0;
  if (const auto* table = node.as_table()) {
    for (const auto& [key, item] : *table) {
      value.items.push_back(converted(item, name, has_lines));
      value.items.back().key = lower_case(key.str());
    }
    std::ranges::stable_sort(value.items, {}, &Value::key);
    if (const auto twice = std::ranges::adjacent_find(value.items, {}, &Value::key);
        twice != value.items.end()) {
      throw InputError(fmt::format("{}, line {}: '{}' is given twice; remove one", name,
                                   std::max(twice[0].line, twice[1].line), excerpt(twice->key)));
    }
  } else if (const auto* list = node.as_array()) {
    value.type = Value::Type::list;
    for (const toml::node& item : *list) value.items.push_back(converted(item, name, has_lines));
  } else if (const auto* whole = node.as_integer()) {
    value.type = Value::Type::number, value.number = static_cast<double>(whole->get());
  } else if (const auto* number = node.as_floating_point()) {
    value.type = Value::Type::number, value.number = number->get();
  } else if (const auto* truth = node.as_boolean()) {
    value.type = Value::Type::truth, value.number = truth->get() ? 1 : 0;
  } else if (const auto* text = node.as_string()) {
    value.type = Value::Type::text, value.text = text->get();
  } else {
    value.type = Value::Type::date;
  }
  return value;
}

void merge(Value& into, const Value& from) {
  if (from.type == Value::Type::table && into.type == Value::Type::list) {
    for (Value& item : into.items) merge(item, from);
  } else if (from.type == Value::Type::table && into.type == Value::Type::table) {
    for (const Value& item : from.items) {
      const auto place = std::ranges::lower_bound(into.items, item.key, {}, &Value::key);
      if (place != into.items.end() && place->key == item.key)
        merge(*place, item);
      else
        into.items.insert(place, item);
    }
  } else {
    into = from;
  }
}

}  // namespace

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Value::key);
  return found == items.end() ? nullptr : &*found;
}

Value parse_toml(std::string_view text, const std::string& name) {
  refuse_deep_keys(text, name);
  try {
    return converted(parsed(text), name, true);
  } catch (const toml::parse_error& error) {
    const std::string_view cause = error.description().substr(error.description().find(": ") + 2);
    throw InputError(fmt::format(
        "{}, line {}: {}; a scene is TOML, as in model = \"gravity\", dt = 0.5 or position = [0, 1, 2]", name,
        error.source().begin.line, cause));
  }
}

void apply_setting(Value& root, const std::string& setting) {
  const std::string name = fmt::format("the setting '{}'", excerpt(setting));
  refuse_deep_keys(setting, name);
  const std::size_t equals = setting.find('=');
  const std::string quoted =
      fmt::format("{}='{}'", setting.substr(0, equals), trim_spaces(setting.substr(equals + 1)));
  for (const std::string& text : {setting, quoted}) {
    try {
      if (equals != std::string::npos) return merge(root, converted(parsed(text), name, false));
    } catch (const toml::parse_error&) {
      // Then it may be a word without its quotes.
    }
  }
  throw InputError(fmt::format("{} cannot be read; write it as in start.count=1000", name));
}

}  // namespace lanewise::sim
