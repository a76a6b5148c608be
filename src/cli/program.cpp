#include "cli/program.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>

#include "cli/arguments.hpp"
#include "cli/run.hpp"

namespace lanewise::cli {
namespace {

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted() = true; };
  // Without SA_RESTART, a read that waits on a pipe returns at once.
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
  // A file size limit or a closed pipe becomes a failed write, after which partial files are removed.
  for (const int signal : {SIGXFSZ, SIGPIPE}) std::signal(signal, SIG_IGN);
}

Outcome run_command(const std::vector<Command>& commands, int argc, char** argv) {
  try {
    if (const Command* command = parse_arguments(commands, argc, argv)) command->run();
    return {};
  } catch (const ClosedPipe&) {
    return {128 + SIGPIPE, ""};
  } catch (const Cancelled& error) {
    return {130, error.what()};
  } catch (const InputError& error) {
    return {2, error.what()};
  } catch (const std::bad_alloc&) {
    return {1,
            "out of memory; take a smaller input, or allow the command more memory (a GPU's driver "
            "needs some, which --device cpu saves)"};
  } catch (const std::exception& error) {
    return {1, error.what()};
  }
}

}  // namespace

std::vector<Command> all_commands() {
  return {map_command(),           inspect_command(),         tsne_command(),
          kmeans_command(),        tree_fit_command(),        tree_predict_command(),
          tree_show_command(),     graph_embed_command(),     graph_cluster_command(),
          graph_coarsen_command(), align_command(),           net_run_command(),
          net_check_command(),     net_draw_command(),        net_repl_command(),
          butterfly_fit_command(), butterfly_apply_command(), butterfly_plan_command(),
          sim_command(),           probe_command(),           npb_command(),
          compare_command(),       devices_command(),         completions_command(),
          manual_command()};
}

int run_program(int argc, char** argv, const ExtraReader& read_extra) {
  interrupted() = false;
  catch_interrupts();
  const auto read_and_catch = [&](std::string_view extra, const Source& source, const FileOptions& options) {
    Table table = read_extra(extra, source, options);
    catch_interrupts();
    return table;
  };
  extra_reader() = read_extra ? read_and_catch : ExtraReader();
  const Outcome outcome = run_command(all_commands(), argc, argv);
  if (!outcome.message.empty()) std::fprintf(stderr, "lanewise: %s\n", outcome.message.c_str());
  return outcome.status;
}

Outcome run_on_ranks(int argc, char** argv, Ranks& ranks) {
  catch_interrupts();
  job_ranks() = &ranks;
  const std::vector commands{tsne_command(), kmeans_command(), align_command()};
  if (argc > 1 && argv[1][0] != '-' && std::ranges::count(commands, argv[1], &Command::name) == 0)
    return {2, "only tsne, kmeans and align are divided among ranks; run others with `lanewise` itself"};
  return run_command(commands, argc, argv);
}

}  // namespace lanewise::cli
