#include "nets/session.hpp"

#include <fmt/core.h>

#include "base/random.hpp"
#include "base/words.hpp"
#include "gpu/choose.hpp"
#include "io/cells.hpp"
#include "nets/builder.hpp"
#include "nets/picture.hpp"
#include "nets/printer.hpp"

namespace lanewise {
namespace nets {

Session::Session(NetOptions options, const Context& context, std::string encoding, Tuning tuning)
    : options_(std::move(options)),
      executor_(context),
      reader_(sources_, vocabulary_, std::move(encoding), executor_),
      dice_{Random(options_.seed).bits(0)},
      reducer_(context.device, options_.max_memory, dice_, options_.keep_statistics ? &rounds_ : nullptr,
               tuning, referee_, executor_) {
  if (options_.keep_statistics) gpu::require_cpu(context, "a net with statistics");
  for (const auto& [name, value] : options_.constants) {
    if (name.empty() || name[0] < 'A' || name[0] > 'Z')
      throw InputError(fmt::format("the constant '{}' needs a capital first letter", excerpt(name)));
    if (value != value_of(integer_port(value)))
      throw InputError(fmt::format("the constant {} does not fit in 63 bits", excerpt(name)));
    vocabulary_.constants.emplace(name, value);
  }
}

bool Session::run(const Statements& statements) {
  try {
    // A device is slow to compile, so it is told of all rules at the start.
    const Programs foreseen = reducer_.has_device() ? take_rules(statements) : Programs();
    std::size_t nets = 0;
    for (const auto& statement : statements) {
      executor_.check_cancelled();
      if (statement->action == Action::rule && foreseen.empty()) rules_.add(statement);
      if (statement->action != Action::net) {
        execute(*statement);
        continue;
      }
      rounds_.start_net();
      executor_.timed("build", [&] { build_net(*statement, names_, reducer_.worker(), sources_); });
      executor_.timed("reduce", [&] {
        const std::uint64_t before = referee_.interactions();
        reducer_.reduce(foreseen.empty() ? rules_.program() : foreseen[nets++]);
        Trace::count_bytes(sizeof(Pair) * (referee_.interactions() - before));
      });
    }
  } catch (const HeapFull&) {
    // What the dropped net has left behind can be freed only with all the rest.
    vocabulary_.live_names.clear();
    names_.clear();
    reducer_.clear();
    throw;
  } catch (...) {
    // The checks have counted on statements that will not run now.
    vocabulary_.doubtful_names.merge(vocabulary_.live_names);
    vocabulary_.live_names.clear();
    for (const auto& [name, wire] : names_) vocabulary_.doubtful_names.insert(name);
    throw;
  }
  return statements.empty() || statements.back()->action != Action::exit;
}

Programs Session::take_rules(const Statements& statements) {
  Programs programs;
  for (const auto& statement : statements) {
    executor_.check_cancelled();
    if (statement->action == Action::rule) rules_.add(statement);
    if (statement->action == Action::net) programs.push_back(rules_.program());
  }
  Programs different = programs;
  different.erase(std::unique(different.begin(), different.end()), different.end());
  reducer_.foresee(different);
  return programs;
}

void Session::execute(const Statement& statement) {
  switch (statement.action) {
    case Action::print:
    case Action::print_natural:
      return print_terms(statement);
    case Action::free:
      for (const std::string_view name : statement.names) free_name(name);
      return;
    case Action::free_all:
      names_.clear();
      return reducer_.clear();
    case Action::interface:
      return print_interface();
    case Action::count_nodes:
      return print_node_count();
    default:
      return;
  }
}

void Session::print(const std::string& text) {
  options_.print ? options_.print(text) : static_cast<void>(output_ += text);
}

void Session::print_terms(const Statement& statement) {
  Printer printer(view(), options_.list_items);
  std::string line;
  for (const std::string_view name : statement.names) {
    const std::optional<std::string> text =
        statement.action == Action::print ? printer.term_named(name) : printer.natural_named(name);
    if (!text) sources_.refuse(name, "this is no unary number such as S(S(Z)); print it without prnat");
    line += *text + ' ';
  }
  line.back() = '\n';
  print(line);
}

void Session::print_interface() {
  if (names_.empty()) return print("<NO-INTERFACE>\n");
  Printer printer(view(), options_.list_items);
  std::string listed, connections;
  for (const auto& [name, wire] : names_) {
    listed += fmt::format("{} ", name);
    connections += fmt::format("{} ->{}\n", name, printer.term_named(name));
  }
  print(fmt::format("{}\n\nConnections:\n{}\n", listed, connections));
}

void Session::print_node_count() {
  const NetView net = view();
  std::size_t agents = 0;
  for (const auto& [name, wire] : names_)
    net.for_each_below(wire, [&](Port port) { agents += is_agent(port) ? 1 : 0; });
  print(fmt::format("{} and {} in use\n", counted(agents, "agent"), counted(names_.size(), "name")));
}

void Session::free_name(std::string_view name) {
  const auto found = names_.find(name);
  if (found == names_.end()) return;
  NetView net = view();
  const Port root = found->second, end = net.behind(root);
  for (auto other = names_.begin(); is_wire(end) && net.name_of(end) == name && other != names_.end();
       ++other) {
    bool holds_it = false;
    if (other != found)
      net.for_each_below(other->second, [&](Port port) { holds_it = holds_it || port == end; });
    if (holds_it)
      return executor_.note(fmt::format("{}: '{}' is not freed, since it is part of '{}'.",
                                        sources_.locate(name), name, other->first));
  }
  // The names within the term go with it. Open cells stay, since their other ends may lie anywhere.
  std::vector<Port> blocks;
  std::vector<std::string_view> retired{name};
  net.for_each_below(root, [&](Port port) {
    if (is_agent(port) || net.is_filled(port)) {
      blocks.push_back(port);
    } else if (is_wire(port)) {
      retired.push_back(net.name_of(port));
    }
  });
  Worker& worker = reducer_.worker();
  for (const Port port : blocks) {
    if (is_agent(port) && kind_of(port) == list_cell_kind) {
      worker.unpack_list(port);
    } else {
      worker.release(port, is_wire(port) ? wire_words : net.kinds[kind_of(port)].arity);
    }
  }
  for (const std::string_view own : retired) names_.erase(own);
}

std::string Session::draw(const Statement& net, std::size_t steps) {
  Worker& worker = reducer_.worker();
  build_net(net, names_, worker, sources_);
  std::string text = R"(digraph net {
  graph [fontname="sans-serif" color="#b8bcc6" labeljust=l]
  node [fontname="sans-serif" style=filled fillcolor="#e3ebf5" height=0.4 width=0.4]
  edge [fontname="sans-serif" fontsize=9 dir=both arrowtail=none arrowhead=none arrowsize=0.7 labeldistance=1.3]
)";
  for (std::size_t step = 0; step <= steps && (step == 0 || worker.pair_count() > 0); ++step) {
    reducer_.fire_each(rules_.program(), step == 0 ? 0 : 1);
    std::vector<Pair> active(worker.bottom, worker.top);
    active.insert(active.end(), referee_.mergers.begin(), referee_.mergers.end());
    const std::string cluster = draw_cluster(view(), active, step);
    if (cluster.empty() && step == 0)
      sources_.refuse(
          net.at,
          fmt::format("this net has more than {} nodes, which is too many to draw; take a smaller one",
                      max_drawn_nodes));
    if (cluster.empty()) {
      executor_.note(fmt::format("Step {} has more than {} nodes, so the picture ends before it.", step,
                                 max_drawn_nodes));
      break;
    }
    text += cluster;
  }
  return text + "}\n";
}

NetResult Session::result() {
  NetResult result{std::exchange(output_, {}), referee_.interactions(), {}, executor_.report()};
  result.report.device = reducer_.device_used();
  if (!options_.keep_statistics) return result;
  NetStatistics& statistics =
      result.statistics.emplace(NetStatistics{rounds_.peak_nodes, rounds_.count, {}, rounds_.width});
  for (std::size_t i = 0; i < rounds_.interactions.size(); ++i) {
    const std::uint64_t rounds = std::min(rounds_.width, rounds_.count - i * rounds_.width);
    statistics.parallelism.push_back(static_cast<double>(rounds_.interactions[i]) /
                                     static_cast<double>(rounds));
  }
  return result;
}

}  // namespace nets

NetResult run_net(std::string_view source, const NetOptions& options, const Context& context) {
  nets::Session session(options, context);
  session.run(session.executor().timed("read", [&] {
    return session.reader().read_text(options.name, std::string(source), nets::Lexer::Mode::file);
  }));
  return session.result();
}

}  // namespace lanewise
