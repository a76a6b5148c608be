// Random rules and nets that must end, and their normal form by plain rewriting of equations.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>

#include "base/random.hpp"

namespace lanewise::test {

/// A rule only makes kinds below the higher of its two, so every net ends.
class RandomNet {
 public:
  RandomNet(std::uint64_t seed, std::size_t kinds, std::size_t agents) : random_(seed) {
    // Eleven ports are more than the machine code has registers for.
    while (arities_.size() < kinds) arities_.push_back(draw(12) == 0 ? 11 : draw(4));
    for (std::size_t a = list_cell; a < kinds; ++a) {
      for (std::size_t b = integer; b < a; ++b)
        rules_[{a, b}] = random_body(arities_[a] + arities_[b], a, draw(6));
    }
    net_ = random_body(agents / 4 * 2, kinds, agents);
  }

  std::string text() const {
    std::string text;
    for (const auto& [kinds, body] : rules_) {
      const auto [a, b] = kinds;
      text += fmt::format("{} >< {} => {};\n", agent_text(a, names(0, arities_[a])),
                          b == integer ? "(int n)" : agent_text(b, names(arities_[a], arities_[b])),
                          body_text(body));
    }
    for (std::size_t kind = list_cell + 1; kind < arities_.size(); ++kind) {
      const std::size_t arity = arities_[kind];
      text += fmt::format("{} >< {} => {};\n", agent_text(kind, names(0, arity)),
                          agent_text(kind, names(arity, arity)), body_text(joining(arity)));
    }
    return text + fmt::format("out~[{}], {};\nout;\n", fmt::join(names(0, net_.outer), ","), body_text(net_));
  }

  /// What `text` prints, and its count of interactions.
  std::pair<std::string, std::uint64_t> normal_form() {
    std::vector<Node*> outer(net_.outer);
    std::ranges::generate(outer, [&] { return &nodes_.emplace_back(); });
    instantiate(net_, outer);
    std::uint64_t interactions = 0;
    for (; !equations_.empty(); equations_.pop_front()) {
      auto [a, b] = equations_.front();
      if (a->kind < b->kind) std::swap(a, b);
      if (a->kind == wire) {
        a->ports.empty() ? a->ports.push_back(b) : equations_.push_back({a->ports[0], b});
      } else if (a->kind != integer || b->kind != integer) {
        interact(*a, *b);
        ++interactions;
      }
    }
    std::vector<std::string> items(outer.size());
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = term_text(outer[i]);
    return {fmt::format("[{}]\n", fmt::join(items, ",")), interactions};
  }

 private:
  static constexpr std::size_t eraser = 0, integer = 1, list_cell = 2, wire = SIZE_MAX;

  /// Names are numbers, and the first `outer` occur once.
  struct Body {
    struct Agent {
      std::size_t kind, principal;
      std::vector<std::size_t> ports;
    };
    std::size_t outer = 0, names = 0;
    std::vector<Agent> agents = {};
    std::vector<std::pair<std::size_t, std::size_t>> joined = {};
  };
  /// A wire has what it is bound to as its port.
  struct Node {
    std::size_t kind = wire;
    std::vector<Node*> ports = {};
  };

  std::size_t draw(std::size_t limit) { return random_.below(limit, draws_++); }

  static Body joining(std::size_t arity) {
    Body body{2 * arity, 2 * arity};
    for (std::size_t i = 0; i < arity; ++i) body.joined.emplace_back(i, arity + i);
    return body;
  }

  Body random_body(std::size_t outer, std::size_t kinds, std::size_t agents) {
    Body body{outer, outer};
    // Principal ports tend to come first, so that they meet.
    std::vector<std::pair<std::size_t, std::size_t>> ends;
    const auto add_end = [&](std::size_t spread) {
      ends.emplace_back(draw(spread), body.names);
      return body.names++;
    };
    for (std::size_t name = 0; name < outer; ++name) ends.emplace_back(draw(2000), name);
    while (body.agents.size() < agents || ends.size() % 2 != 0) {
      const std::size_t kind = body.agents.size() < agents ? std::max(draw(kinds), draw(kinds)) : eraser;
      auto& agent = body.agents.emplace_back(Body::Agent{kind, add_end(1000), {}});
      while (agent.ports.size() < arities_[kind]) agent.ports.push_back(add_end(6000));
    }
    std::ranges::sort(ends);
    for (std::size_t i = 0; i < ends.size(); i += 2)
      body.joined.emplace_back(ends[i].second, ends[i + 1].second);
    return body;
  }

  static std::vector<std::string> names(std::size_t first, std::size_t count) {
    std::vector<std::string> texts(count);
    for (std::size_t i = 0; i < count; ++i) texts[i] = fmt::format("w{}", first + i);
    return texts;
  }

  static std::string agent_text(std::size_t kind, const std::vector<std::string>& ports) {
    if (kind == list_cell) return fmt::format("{}:{}", ports[0], ports[1]);
    if (kind < list_cell) return kind == eraser ? "Eraser" : "7";
    return ports.empty() ? fmt::format("K{}", kind) : fmt::format("K{}({})", kind, fmt::join(ports, ","));
  }

  static std::string body_text(const Body& body) {
    std::vector<std::string> links;
    links.reserve(body.agents.size() + body.joined.size());
    for (const auto& [kind, principal, ports] : body.agents)
      links.push_back(fmt::format("w{}~{}", principal, agent_text(kind, names(principal + 1, ports.size()))));
    for (const auto& [a, b] : body.joined) links.push_back(fmt::format("w{}~w{}", a, b));
    return fmt::format("{}", fmt::join(links, ", "));
  }

  void instantiate(const Body& body, std::vector<Node*> named) {
    while (named.size() < body.names) named.push_back(&nodes_.emplace_back());
    for (const auto& [kind, principal, ports] : body.agents) {
      Node& node = nodes_.emplace_back(Node{kind});
      for (const std::size_t port : ports) node.ports.push_back(named[port]);
      equations_.emplace_back(named[principal], &node);
    }
    for (const auto& [a, b] : body.joined) equations_.emplace_back(named[a], named[b]);
  }

  void interact(const Node& a, const Node& b) {
    std::vector<Node*> ports = a.ports;
    ports.insert(ports.end(), b.ports.begin(), b.ports.end());
    if (b.kind != eraser)
      return instantiate(a.kind == b.kind ? joining(a.ports.size()) : rules_.at({a.kind, b.kind}), ports);
    for (Node* port : ports) equations_.emplace_back(port, &nodes_.emplace_back(Node{eraser}));
  }

  static const Node* behind(const Node* node) {
    while (node->kind == wire && !node->ports.empty()) node = node->ports[0];
    return node;
  }

  std::string term_text(const Node* node) {
    node = behind(node);
    if (node->kind == wire) {
      const std::size_t number = labels_.emplace(node, labels_.size()).first->second;
      return fmt::format("<{}{}>", static_cast<char>('a' + number % 26), number / 26 + 1);
    }
    std::vector<std::string> parts;
    for (; node->kind == list_cell; node = behind(node->ports[1])) parts.push_back(term_text(node->ports[0]));
    if (!parts.empty())
      return fmt::format(fmt::runtime(node->kind == wire ? "[{},{}..." : "[{}:{}"), fmt::join(parts, ","),
                         term_text(node));
    for (const Node* port : node->ports) parts.push_back(term_text(port));
    return agent_text(node->kind, parts);
  }

  Random random_;
  std::uint64_t draws_ = 0;
  std::vector<std::size_t> arities_{0, 0, 2};
  std::map<std::pair<std::size_t, std::size_t>, Body> rules_;
  Body net_;
  std::deque<Node> nodes_;
  std::deque<std::pair<Node*, Node*>> equations_;
  std::map<const Node*, std::size_t> labels_;
};

}  // namespace lanewise::test
