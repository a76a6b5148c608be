#include "npb/npb.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/memory.hpp"
#include "gpu/choose.hpp"
#include "gpu/device.hpp"
#include "io/cells.hpp"
#include "io/lines.hpp"

namespace lanewise::npb {
namespace {

constexpr std::string_view reference_text =
#include "embedded/references.txt.inc"
    ;

std::vector<Check> checks_of(const Problem& problem, const std::vector<double>& values) {
  std::vector<Check> checks;
  for (std::size_t i = 0; i < problem.names.size(); ++i) {
    const auto size = [&](const auto& part) {
      return problem.is_complex ? std::hypot(part(i), part(i ^ 1)) : std::abs(part(i));
    };
    const double miss = size([&](std::size_t j) { return values.at(j) - problem.references.at(j); });
    const double difference =
        miss == 0 ? 0 : miss / size([&](std::size_t j) { return problem.references[j]; });
    checks.push_back(
        {problem.names[i], values[i], problem.references[i], difference, difference <= problem.tolerance});
  }
  return checks;
}

void require_room(const Problem& problem, const gpu::Device* device) {
  const auto room = static_cast<double>(device != nullptr ? device->info().memory_bytes : usable_memory());
  if (problem.bytes <= room) return;
  throw InputError(fmt::format("this class needs about {:.0f} MB, and {} has {:.0f}; take a smaller class",
                               problem.bytes / 1e6, device != nullptr ? device->info().id : "this process",
                               room / 1e6));
}

}  // namespace

std::string title_of(std::size_t benchmark, std::size_t size) {
  std::string name(benchmark_names[benchmark]);
  std::ranges::transform(name, name.begin(), to_upper);
  return fmt::format("{}, class {}", name, class_letters[size]);
}

Problem problem_of(std::size_t benchmark, std::size_t size) {
  constexpr std::array problems{ep_problem, cg_problem, mg_problem, ft_problem,
                                is_problem, bt_problem, sp_problem, lu_problem};
  Problem problem = problems.at(benchmark)(size);
  // Floating-point operations and bytes for each of the official operations, which for EP are draws and for
  // IS keys.
  constexpr std::array<std::pair<double, double>, 8> costs{
      {{15, 1e-3}, {1, 6}, {1, 1.6}, {1, 0.5}, {0, 4}, {1, 0.16}, {1, 0.65}, {1, 0.25}}};
  problem.work = {costs[benchmark].first * problem.operations, costs[benchmark].second * problem.operations,
                  true};
  std::string_view rest = reference_text;
  for (std::string_view line; !(line = take_line(rest)).empty();) {
    if (take_field(line) != benchmark_names[benchmark] || take_field(line) != class_letters.substr(size, 1))
      continue;
    for (std::string_view field; !(field = take_field(line)).empty();)
      problem.references.push_back(parse_signed(field).value());
  }
  return problem;
}

Outcome run(const Problem& problem, const Context& context) {
  Outcome outcome;
  gpu::run_on_device(context, problem.operations > 5e8, [&](Executor& executor) {
    require_room(problem, executor.device());
    if (executor.device() != nullptr && problem.tolerance > 0)
      executor.device()->require_float64("this benchmark");
    // As the rules have it, one iteration first touches all memory. Here it also compiles the kernels.
    const std::unique_ptr<Benchmark> benchmark = executor.timed("setup", [&] {
      std::unique_ptr<Benchmark> made = problem.make(executor);
      made->reset(), made->run(1), made->reset();
      if (executor.device() != nullptr) executor.device()->driver().finish();
      return made;
    });
    const auto start = std::chrono::steady_clock::now();
    executor.timed("run", [&] { benchmark->run(problem.iterations), Trace::count(problem.work); });
    outcome.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    outcome.checks = checks_of(problem, executor.timed("verify", [&] { return benchmark->values(); }));
    if (std::ranges::all_of(outcome.checks, &Check::holds))
      outcome.mops = problem.operations / outcome.seconds / 1e6;
    outcome.report = executor.report();
  });
  return outcome;
}

}  // namespace lanewise::npb
