#include "nets/language/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "io/records.hpp"
#include "io/utf8.hpp"
#include "lanewise/context.hpp"

namespace lanewise::nets {
namespace {

/// The part of its line that lies before a position.
std::string_view line_before(std::string_view text, const char* at) {
  const std::string_view before(text.data(), at);
  return before.substr(before.find_last_of("\r\n") + 1);
}

}  // namespace

std::string_view Sources::add(std::string name, std::string text, bool is_built_in) {
  texts_.push_back({std::move(name), std::move(text), is_built_in});
  return texts_.back().bytes;
}

const Sources::Text& Sources::text_of(std::string_view at) const {
  return *std::ranges::find_if(texts_, [&](const Text& text) {
    return std::less_equal()(text.bytes.data(), at.data()) &&
           std::less_equal()(at.data(), text.bytes.data() + text.bytes.size());
  });
}

std::string Sources::locate(std::string_view at) const {
  const Text& text = text_of(at);
  if (text.is_built_in) return text.name;
  return fmt::format("{}, line {}, column {}", text.name, line_at(text.bytes, at.data() - text.bytes.data()),
                     count_characters(line_before(text.bytes, at.data())) + 1);
}

std::string Sources::describe(std::string_view at, std::string_view cause) const {
  constexpr std::size_t reach = 70;
  const Text& text = text_of(at);
  std::string message = fmt::format("{}: {}", locate(at), cause);
  if (text.is_built_in) return message;
  std::string_view before = line_before(text.bytes, at.data());
  before.remove_prefix(before.size() - std::min(before.size(), reach));
  while (!before.empty() && continues_character(before.front())) before.remove_prefix(1);
  const std::string_view rest(at.data(), text.bytes.data() + text.bytes.size());
  std::size_t length = std::min({rest.find_first_of("\r\n"), rest.size(), reach});
  while (length < rest.size() && continues_character(rest[length])) ++length;
  std::string line(before.data(), before.size() + length);
  std::ranges::replace_if(
      line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return fmt::format("{}\n  {}\n  {:>{}}", message, line, '^', count_characters(before) + 1);
}

void Sources::refuse(std::string_view at, std::string_view cause) const {
  throw InputError(describe(at, cause));
}

std::uint32_t Sources::site(std::string_view at) {
  const auto [known, is_new] = site_numbers_.emplace(at.data(), sites_.size() + 1);
  if (is_new) sites_.push_back(at);
  return known->second;
}

}  // namespace lanewise::nets
