#include "nets/picture.hpp"

#include <fmt/core.h>

#include "base/words.hpp"

namespace lanewise::nets {
namespace {

/// Names hold only letters, digits and _ ' . %, so none needs escaping.
class ClusterWriter {
 public:
  ClusterWriter(const NetView& view, std::size_t step) : view_(view), step_(step) {}

  std::string write(std::span<const Pair> active) {
    for (const auto& [name, port] : view_.names)
      left_.push_back({port, add_node(std::string(name), "shape=plain fontcolor=\"#1f3f73\""), ""});
    for (const auto [a, b] : active) {
      const std::size_t first = add_agent(a), second = add_agent(b);
      add_edge(first, second, R"(arrowtail=dot arrowhead=dot color="#c8401f" penwidth=2.5)");
      text_ += fmt::format("    {{ rank=same; n{0}_{1}; n{0}_{2} }}\n", step_, first, second);
    }
    for (std::size_t i = 0; i < left_.size() && nodes_ <= max_drawn_nodes; ++i) follow(left_[i]);
    if (nodes_ > max_drawn_nodes) return "";
    return fmt::format("  subgraph cluster_{} {{\n    label=\"{}: {}\"\n{}  }}\n", step_,
                       step_ == 0 ? "start" : fmt::format("step {}", step_),
                       active.empty() ? "normal form" : counted(active.size(), "active pair"),
                       nodes_ == 0 ? "    empty [shape=plain]\n" : text_);
  }

 private:
  /// A port, and the node that holds it under this label.
  struct Held {
    Port port;
    std::size_t holder;
    std::string label;
  };

  std::size_t add_node(const std::string& label, std::string_view style) {
    text_ += fmt::format("    n{}_{} [label=\"{}\" {}]\n", step_, nodes_, label, style);
    return nodes_++;
  }
  void add_edge(std::size_t from, std::size_t to, const std::string& style) {
    text_ += fmt::format("    n{0}_{1} -> n{0}_{2} [{3}]\n", step_, from, to, style);
  }

  std::size_t add_agent(Port port) {
    if (is_integer(port)) return add_node(std::to_string(value_of(port)), "shape=box fillcolor=\"#f3ecd9\"");
    const std::string& name = view_.kinds[kind_of(port)].name;
    const auto ports = view_.ports_of(port);
    for (std::size_t i = 0; i < ports.size(); ++i)
      left_.push_back({ports[i], nodes_, ports.size() > 1 ? std::to_string(i + 1) : ""});
    return add_node(name.empty()
                        ? fmt::format("({})", std::string(std::max<std::size_t>(ports.size(), 1) - 1, ','))
                        : name,
                    "");
  }

  void follow(Held held) {
    const Port port = view_.behind(held.port);
    if (!is_wire(port))
      return add_edge(held.holder, add_agent(port),
                      fmt::format("arrowhead=dot taillabel=\"{}\"", held.label));
    const auto [other, is_first] = open_ends_.emplace(port, held);
    if (!is_first)
      add_edge(held.holder, other->second.holder,
               fmt::format(R"(taillabel="{}" headlabel="{}")", held.label, other->second.label));
  }

  const NetView& view_;
  std::size_t step_, nodes_ = 0;
  std::vector<Held> left_;
  std::unordered_map<Port, Held> open_ends_;
  std::string text_;
};

}  // namespace

std::string draw_cluster(const NetView& view, std::span<const Pair> active, std::size_t step) {
  return ClusterWriter(view, step).write(active);
}

}  // namespace lanewise::nets
