// A scene's TOML as a tree that remembers its lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lanewise::sim {

struct Value {
  enum class Type { table, list, number, truth, text, date };

  Type type = Type::table;
  /// In lower case, where it is an item of a table.
  std::string key;
  /// 0 for what came from outside the file.
  std::size_t line = 0;
  double number = 0;
  std::string text;
  std::vector<Value> items;

  const Value* find(std::string_view name) const;
};

Value parse_toml(std::string_view text, const std::string& name);

/// Such as "start.count = 10". A word needs no quotes, and a key of a list of tables is set in each.
void apply_setting(Value& root, const std::string& setting);

}  // namespace lanewise::sim
