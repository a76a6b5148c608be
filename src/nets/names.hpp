// The names that have occurred once, each of which holds an end of a wire, and the terms behind them.
#pragma once

#include <map>
#include <string_view>
#include <unordered_map>

#include "nets/language/vocabulary.hpp"
#include "nets/run/worker.hpp"

namespace lanewise::nets {

using Names = std::map<std::string_view, Port>;

/// Reads the net while nothing runs. No term can contain itself, since every port has one holder.
class NetView {
 public:
  NetView(const Names& live, const Vocabulary& vocabulary, const Port* words)
      : names(live), kinds(vocabulary.kinds), words_(words) {}

  /// An integer, an agent or an open wire.
  Port behind(Port port) const {
    while (is_filled(port)) port = words_[cell_place(port)];
    return port;
  }
  bool is_filled(Port port) const { return is_wire(port) && !is_open(words_[cell_place(port)]); }
  std::vector<Port> ports_of(Port agent) const {
    std::vector<Port> ports(words_ + place_of(agent), words_ + place_of(agent) + kinds[kind_of(agent)].arity);
    if (kind_of(agent) == list_cell_kind) ports[1] = tail_of(agent, ports[1]);
    return ports;
  }

  /// Calls `visit` for a port and all below it, filled wires too.
  void for_each_below(Port root, const auto& visit) const {
    for (std::vector<Port> left{root}; !left.empty();) {
      const Port port = left.back();
      left.pop_back();
      if (is_agent(port)) std::ranges::copy(ports_of(port), std::back_inserter(left));
      if (is_filled(port)) left.push_back(words_[cell_place(port)]);
      visit(port);
    }
  }

  /// The name that leads to this open wire; empty if both of its ends lie within terms.
  std::string_view name_of(Port wire) {
    if (!std::exchange(knows_holes_, true)) {
      for (const auto& [name, own] : names) {
        if (const Port end = behind(own); is_wire(end) && (end == own || !holes_.contains(end)))
          holes_[end] = name;
      }
    }
    const auto found = holes_.find(wire);
    return found == holes_.end() ? std::string_view() : found->second;
  }

  const Names& names;
  const std::vector<KindInfo>& kinds;

 private:
  const Port* words_;
  std::unordered_map<Port, std::string_view> holes_;
  bool knows_holes_ = false;
};

}  // namespace lanewise::nets
