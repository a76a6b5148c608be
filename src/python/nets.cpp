#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "nets/session.hpp"
#include "python/call.hpp"
#include "python/parts.hpp"

namespace lanewise::python {
namespace {

/// A fault of the program comes back beside what it had printed.
nb::dict run_net_text(const nb::bytes& source, const nb::bytes& name,
                      const std::map<std::string, std::int64_t>& constants, std::size_t max_memory,
                      std::optional<std::uint64_t> max_interactions, std::size_t list_items,
                      std::uint64_t seed, bool statistics, const Context& context) {
  const NetOptions options{text_of(name), constants, max_memory, max_interactions,
                           list_items,    seed,      statistics, {}};
  const std::string text = text_of(source);
  std::optional<std::string> error;
  const NetResult result = call(context, [&](const Context& c) {
    nets::Session session(options, c);
    try {
      session.run(session.reader().read_text(options.name, text, nets::Lexer::Mode::file));
    } catch (const InputError& fault) {
      error = fault.what();
    }
    return session.result();
  });
  nb::dict found = to_dict(result.report);
  found["output"] = to_str(result.output);
  found["interactions"] = result.interactions;
  found["error"] = error ? nb::object(to_str(*error)) : nb::none();
  found["statistics"] = nb::none();
  if (const auto& taken = result.statistics)
    found["statistics"] =
        nb::make_tuple(taken->peak_nodes, taken->rounds, taken->parallelism, taken->rounds_per_span);
  return found;
}

}  // namespace

void bind_nets(nb::module_& module) {
  module.def("run_net", run_net_text, "source"_a, "name"_a, "constants"_a, "max_memory"_a,
             "max_interactions"_a.none(), "list_items"_a, "seed"_a, "statistics"_a, "context"_a);
}

}  // namespace lanewise::python
