#include "nets/run/referee.hpp"

#include <fmt/core.h>

#include "io/cells.hpp"

namespace lanewise::nets {

void Referee::count(std::uint64_t more) {
  if (interactions_.fetch_add(more, std::memory_order_relaxed) + more - counted_from_ <= max_interactions_)
    return;
  throw InputError(fmt::format(
      "the program takes more than {} interactions, and may never end; if it does, raise --max-interactions",
      max_interactions_));
}

std::string Referee::name_of(Port port) const {
  if (is_integer(port)) return fmt::format("the integer {}", value_of(port));
  if (is_wire(port)) return "a wire";
  const KindInfo& kind = vocabulary_.kinds[kind_of(port)];
  if (kind.shape == KindInfo::Shape::tuple) return fmt::format("a tuple of {}", kind.arity);
  return kind_of(port) == list_cell_kind ? "a list cell (h:t)" : excerpt(kind.name);
}

std::string Referee::origin_of(Port port) const {
  if (is_integer(port) || site_of(port) == 0) return "";
  return fmt::format("\n{}",
                     sources_.describe(sources_.at_site(site_of(port)), name_of(port) + " comes from here"));
}

void Referee::refuse_pair(Port a, Port b) const {
  // Either may have arrived first.
  const auto order = [](Port port) { return is_integer(port) ? max_kinds : max_kinds - 1 - kind_of(port); };
  if (order(b) < order(a)) std::swap(a, b);
  throw InputError(fmt::format("{} and {} meet, but have no rule; add one, or check the wiring{}{}",
                               name_of(a), name_of(b), origin_of(a), origin_of(b)));
}

void Referee::judge(Stop stop, Pair culprit, std::uint32_t site) {
  if (stop == Stop::division_by_zero) {
    const bool is_agents = sources_.is_built_in(sources_.at_site(site)) && site_of(culprit.right) != 0;
    const std::string_view at = sources_.at_site(is_agents ? site_of(culprit.right) : site);
    sources_.refuse(at, at == "rand" ? "rand(0) has no number to draw; test the limit in a guard"
                                     : "division by zero; test the divisor in a guard");
  }
  if (stop == Stop::not_integer) {
    sources_.refuse(sources_.at_site(site),
                    fmt::format("this int port holds {}. Only the principal port waits, so take a computed "
                                "value with a second rule, or use Add and its kin",
                                name_of(culprit.left)));
  }
  const auto has_shape = [&](Port port, KindInfo::Shape shape, std::size_t arity) {
    return is_agent(port) && vocabulary_.kinds[kind_of(port)].shape == shape &&
           vocabulary_.kinds[kind_of(port)].arity == arity;
  };
  auto [a, b] = culprit;
  const auto listens = [&](Port port) { return has_shape(port, KindInfo::Shape::listener, 1); };
  if (listens(b) || (has_shape(b, KindInfo::Shape::merger, 1) && !listens(a))) std::swap(a, b);
  const std::lock_guard lock(mutex_);
  if (listens(a) || (has_shape(a, KindInfo::Shape::merger, 1) && has_shape(b, KindInfo::Shape::tuple, 2)))
    return mergers.push_back({a, b});
  if (!is_integer(a) || !is_integer(b)) refuse_pair(a, b);
  integers_met = culprit;
}

}  // namespace lanewise::nets
