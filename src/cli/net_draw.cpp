#include <fmt/core.h>

#include "cli/net.hpp"

namespace lanewise::cli {
namespace {

struct NetDraw : NetInput {
  std::string output;
  std::size_t steps = 3, chosen = 0;

  void operator()() {
    Run run(common);
    OutputFile* file = output.empty() ? nullptr : &run.output(output, {".dot", ".gv"}, {path});
    options.seed = common.seed;
    nets::Session session(options, run.context(), encoding);
    nets::Statements statements = read(session, run);
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < statements.size(); ++i) {
      if (statements[i]->action == nets::Action::net) places.push_back(i);
    }
    if (places.empty()) throw InputError(path + " has no net to draw; add one, such as a~F(b);");
    if (chosen > places.size())
      throw InputError(
          fmt::format("--net is {}, but the last net of {} is number {}", chosen, path, places.size()));
    const std::size_t place = chosen == 0 ? places.back() : places[chosen - 1];
    const auto net = statements[place];
    statements.resize(place);
    session.run(statements);
    const std::string text = session.draw(*net, steps);
    run.absorb(session.result().report);
    if (file != nullptr) file->write(text);
    run.finish(file == nullptr ? Json{{"text", text}} : Json::object(),
               file == nullptr ? text : output + "\n");
  }
};

}  // namespace

Command net_draw_command() {
  const auto job = std::make_shared<NetDraw>();
  Command command{"net draw",
                  "Draw a net and its first steps, in Graphviz's language",
                  "lanewise net draw examples/nets/addition.in | dot -Tsvg -o steps.svg",
                  {},
                  [job] { (*job)(); }};
  job->declare_program(command);
  command.text("-o,--output", "FILE", job->output, "A .dot file (default: stdout)");
  command.count(
      "--steps", 0, 100, [&steps = job->steps](std::size_t n) { steps = n; },
      "In each, all active pairs fire (default 3)");
  command.count(
      "--net", 1, SIZE_MAX, [&chosen = job->chosen](std::size_t n) { chosen = n; },
      "Which of the program's nets, from 1 (default: the last)");
  job->declare_rest(command);
  job->common.declare(command);
  return command;
}

}  // namespace lanewise::cli
