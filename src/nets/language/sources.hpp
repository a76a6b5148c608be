// The texts of a program. A view into one of them serves as a position.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace lanewise::nets {

class Sources {
 public:
  /// The view stays valid. Built-in text has no line that a user could look up.
  std::string_view add(std::string name, std::string text, bool is_built_in = false);

  /// Such as "a.in, line 3, column 7".
  std::string locate(std::string_view at) const;
  /// The position, the cause, and the line with a mark under it.
  std::string describe(std::string_view at, std::string_view cause) const;
  [[noreturn]] void refuse(std::string_view at, std::string_view cause) const;

  bool is_built_in(std::string_view at) const { return text_of(at).is_built_in; }

  /// A small number for a position, from 1.
  std::uint32_t site(std::string_view at);
  std::size_t site_count() const { return sites_.size(); }
  std::string_view at_site(std::uint32_t site) const { return sites_.at(site - 1); }

 private:
  struct Text {
    std::string name, bytes;
    bool is_built_in;
  };
  const Text& text_of(std::string_view at) const;

  std::deque<Text> texts_;
  std::vector<std::string_view> sites_;
  std::unordered_map<const char*, std::uint32_t> site_numbers_;
};

}  // namespace lanewise::nets
