#include "nets/printer.hpp"

#include <fmt/core.h>

namespace lanewise::nets {

std::string Printer::term_named(std::string_view name) {
  const auto found = view_.names.find(name);
  if (found == view_.names.end()) return "<NON-DEFINED>";
  if (const Port end = view_.behind(found->second); is_wire(end) && view_.name_of(end) == name)
    return "<EMPTY>";
  std::string text;
  for (pieces_ = {{"", found->second}}; !pieces_.empty();) {
    const Piece piece = pieces_.back();
    pieces_.pop_back();
    text += piece.text;
    if (!piece.text.empty()) continue;
    piece.item > 0 ? open_tail(view_.behind(piece.port), piece.item, text)
                   : open_term(view_.behind(piece.port), text);
  }
  return text;
}

void Printer::open_term(Port port, std::string& text) {
  if (is_integer(port)) {
    text += std::to_string(value_of(port));
  } else if (is_wire(port) && !view_.name_of(port).empty()) {
    text += view_.name_of(port);
  } else if (is_wire(port)) {
    const std::size_t number = inner_wires_.emplace(port, inner_wires_.size()).first->second;
    text += fmt::format("<{}{}>", static_cast<char>('a' + number % 26), number / 26 + 1);
  } else if (const auto ports = view_.ports_of(port); kind_of(port) == list_cell_kind) {
    text += '[';
    pieces_.insert(pieces_.end(), {{"", ports[1], 1}, {"", ports[0]}});
  } else {
    const std::string& name = view_.kinds[kind_of(port)].name;
    text += name;
    if (ports.empty() && !name.empty() && name[0] < 'a') return;
    text += '(';
    pieces_.push_back({")"});
    for (std::size_t i = ports.size(); i-- > 0;) {
      pieces_.push_back({"", ports[i]});
      if (i > 0) pieces_.push_back({","});
    }
  }
}

void Printer::open_tail(Port port, std::size_t items, std::string& text) {
  if (is_wire(port)) {
    pieces_.insert(pieces_.end(), {{"..."}, {"", port}, {","}});
  } else if (is_agent(port) && kind_of(port) == empty_list_kind) {
    text += ']';
  } else if (is_integer(port) || kind_of(port) != list_cell_kind) {
    pieces_.insert(pieces_.end(), {{"", port}, {":"}});
  } else if (items >= list_items_) {
    text += ",...]";
  } else {
    pieces_.insert(pieces_.end(),
                   {{"", view_.ports_of(port)[1], items + 1}, {"", view_.ports_of(port)[0]}, {","}});
  }
}

std::optional<std::string> Printer::natural_named(std::string_view name) {
  const auto found = view_.names.find(name);
  if (found == view_.names.end() || is_wire(view_.behind(found->second))) return term_named(name);
  const auto is = [&](Port port, std::string_view wanted, std::size_t arity) {
    return is_agent(port) && view_.kinds[kind_of(port)].name == wanted &&
           view_.ports_of(port).size() == arity;
  };
  std::size_t count = 0;
  Port port = view_.behind(found->second);
  for (; is(port, "S", 1); ++count) port = view_.behind(view_.ports_of(port)[0]);
  return is(port, "Z", 0) ? std::optional(std::to_string(count)) : std::nullopt;
}

}  // namespace lanewise::nets
