#include "nets/builder.hpp"

#include <fmt/core.h>

#include "io/cells.hpp"
#include "nets/compile/lower.hpp"
#include "nets/compile/wiring.hpp"

namespace lanewise::nets {
namespace {

class NetBuilder {
 public:
  NetBuilder(const Statement& net, Names& names, Worker& worker, Sources& sources)
      : net_(net), names_(names), worker_(worker), sources_(sources) {}

  void build() {
    for (std::size_t variable = 0; variable < variables_.size(); ++variable) {
      if (const std::string_view name = net_.variables[variable];
          wiring_.has_both_ends(variable) && names_.contains(name))
        sources_.refuse(name, fmt::format("'{}' is alive from an earlier statement and used twice here, but "
                                          "a wire has two ends; free it first",
                                          excerpt(name)));
    }
    for (const auto& [name, value] : net_.body.bindings) variables_[net_.terms[name].value] = leaf(value);
    std::vector<Pair> pairs;
    pairs.reserve(wiring_.links().size());
    for (const Link& link : wiring_.links()) pairs.push_back({port(link.left), port(link.right)});
    std::ranges::reverse(pairs);
    worker_.push_all(pairs);
  }

 private:
  Port port(TermId root) {
    return wiring_.fold<Port>(
        root, [&](TermId id) { return leaf(id); },
        [&](const Term& term, std::span<Port> ports) {
          // Half of the sites are kept for the rules.
          return worker_.new_agent(
              header_for(term.value, sources_.site_count() < max_sites / 2 ? sources_.site(term.text) : 0),
              ports);
        });
  }

  Port leaf(TermId id) {
    const Term& term = net_.terms[id];
    if (term.form == Form::number) return integer_port(term.value);
    if (term.form == Form::operation) return evaluate(id);
    std::optional<Port>& known = variables_[term.value];
    if (known) return *known;
    if (wiring_.has_both_ends(term.value)) return known.emplace(worker_.new_wire());
    if (auto live = names_.extract(term.text)) {
      worker_.follow(live.mapped());
      return live.mapped();
    }
    return names_.emplace(term.text, worker_.new_wire()).first->second;
  }

  Port evaluate(TermId id) {
    const Term& term = net_.terms[id];
    const auto operands = net_.terms.children(id);
    const auto truth = [](bool holds) { return integer_port(holds ? 1 : 0); };
    const Port a = operands.size() == 2 ? leaf(operands[0]) : 0;
    if (term.operation == Operator::both) return truth(a != 0 && leaf(operands[1]) != 0);
    if (term.operation == Operator::either) return truth(a != 0 || leaf(operands[1]) != 0);
    const Port b = leaf(operands.back());
    switch (term.operation) {
      case Operator::equal:
      case Operator::negation:
        return truth(a == b);
      case Operator::unequal:
        return truth(a != b);
      case Operator::less:
        return truth(value_of(a) < value_of(b));
      case Operator::at_most:
        return truth(value_of(a) <= value_of(b));
      case Operator::greater:
        return truth(value_of(a) > value_of(b));
      case Operator::at_least:
        return truth(value_of(a) >= value_of(b));
      case Operator::minus:
        return a - b;
      default:
        if (term.operation >= Operator::divide && b == 0)
          sources_.refuse(term.text, term.operation == Operator::random ? "rand(0) has no number to draw"
                                                                        : "division by zero");
        return term.operation == Operator::random ? worker_.dice.below(b)
                                                  : calculate(arithmetic_opcode(term.operation), a, b);
    }
  }

  const Statement& net_;
  Names& names_;
  Worker& worker_;
  Sources& sources_;
  Wiring wiring_{net_, net_.body};
  std::vector<std::optional<Port>> variables_ = decltype(variables_)(net_.variables.size());
};

}  // namespace

void build_net(const Statement& net, Names& names, Worker& worker, Sources& sources) {
  NetBuilder(net, names, worker, sources).build();
}

}  // namespace lanewise::nets
