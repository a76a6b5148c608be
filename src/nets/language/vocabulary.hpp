// The kinds of agent, and what else one statement's check leaves for the next.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "nets/language/syntax.hpp"
#include "nets/port.hpp"

namespace lanewise::nets {

struct KindInfo {
  enum class Shape { plain, tuple, function, merger, listener };

  /// Empty for a tuple.
  std::string name;
  std::size_t arity = 0;
  Shape shape = Shape::plain;
  /// Its first use, if it is the user's.
  std::string_view at = {};
};

struct Vocabulary {
  std::vector<KindInfo> kinds{{"int"},    {"[]"},     {":", 2},
                              {"Dup", 2}, {"Eraser"}, {"_Merger", 1, KindInfo::Shape::listener}};
  std::unordered_map<std::string, Kind> kind_named{{"Dup", dup_kind}, {"Eraser", eraser_kind}};
  /// By their size.
  std::map<std::size_t, Kind> tuples;
  std::map<std::string, std::int64_t, std::less<>> constants;
  /// Of the constants.
  std::set<std::string_view> defined_in_text, used_in_text;
  /// Whether a pattern has an `int` as a list's tail. Lodging would hide if that came over a wire.
  bool has_integer_tails = false;
  /// Those of the built-in agents that have been named.
  std::vector<std::shared_ptr<const Statement>> built_in_rules;
  /// Names that have occurred once, and those of which only a run can tell, since `free` may have retired
  /// them.
  std::set<std::string_view> live_names, doubtful_names;
};

}  // namespace lanewise::nets
