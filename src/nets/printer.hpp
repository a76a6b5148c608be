// Terms as text, in Inpla's spelling.
#pragma once

#include <string>

#include "nets/names.hpp"

namespace lanewise::nets {

/// One serves a whole command, so that an inner wire has one label throughout.
class Printer {
 public:
  Printer(NetView view, std::size_t list_items) : view_(std::move(view)), list_items_(list_items) {}

  std::string term_named(std::string_view name);
  /// None unless it is S(S(...Z)).
  std::optional<std::string> natural_named(std::string_view name);

 private:
  /// Text to print, or else a port. With `item` above 0, that is a list's tail after so many items.
  struct Piece {
    std::string_view text;
    Port port = 0;
    std::size_t item = 0;
  };

  void open_term(Port port, std::string& text);
  void open_tail(Port port, std::size_t items, std::string& text);

  NetView view_;
  std::size_t list_items_;
  std::vector<Piece> pieces_;
  std::unordered_map<Port, std::size_t> inner_wires_;
};

}  // namespace lanewise::nets
