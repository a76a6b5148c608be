#include "compare/measure.hpp"

#include <fmt/core.h>

#include <sys/utsname.h>

#include <fstream>

#include "base/random.hpp"
#include "blocks/distances.hpp"
#include "butterfly/shape.hpp"
#include "gpu/choose.hpp"
#include "io/cells.hpp"
#include "lanewise/kmeans.hpp"
#include "lanewise/tsne.hpp"
#include "npb/npb.hpp"
#include "sim/driver.hpp"
#include "simd/targets.hpp"
//
#include <hwy/targets.h>

namespace lanewise::compare {
namespace {

struct Job {
  std::string name, level;
  /// The stages that count.
  std::vector<std::string_view> stages;
  /// Returns the work to be held against all devices, if their stages count differently.
  std::function<std::optional<Work>(const Context&)> run;
  std::size_t footprint = 0;
  /// A benchmark's official count.
  double operations = 0;
};

std::vector<float> blobs(std::size_t rows, std::size_t columns) {
  const Random centers(1), noise(2);
  std::vector<float> values(rows * columns);
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<float>(centers.uniform(i % (40 * columns)) + noise.uniform(i));
  return values;
}

Job scene_job(std::size_t footprint, std::string name, std::string text) {
  return {std::move(name),
          "application",
          {"step"},
          [text = std::move(text)](const Context& context) {
            sim::run_scene({{"scene", text, nullptr}, "", {}, 0}, {}, context);
            return std::nullopt;
          },
          footprint};
}

std::vector<Job> applications(std::size_t scale) {
  const auto kmeans_job = [rows = 20'000 * scale](const Context& context) {
    const std::vector<float> values = blobs(rows, 32);
    KMeansOptions options;
    options.init = MatrixView{values.data(), 16, 32}, options.max_iterations = 20, options.tolerance = 0;
    const std::size_t visits =
        rows * kmeans(MatrixView{values.data(), rows, 32}, options, context).iterations;
    // The CPU skips distances, and a device does not.
    return distance_work(16 * visits, visits, 32);
  };
  const auto tsne_job = [rows = 1000 * scale](const Context& context) {
    const std::vector<float> values = blobs(rows, 16);
    TsneOptions options;
    options.iterations = 50;
    tsne(MatrixView{values.data(), rows, 16}, options, context);
    return std::nullopt;
  };
  const auto butterfly_job = [rows = 256 * scale](const Context& context) {
    const LayerShape shape{LayerKind::butterfly, 1024, 1024};
    const std::vector<float> values = blobs(rows, 1024);
    std::vector<float> outputs(values.size());
    apply_butterfly({shape, blobs(butterfly::count_weights(shape), 1)}, {values.data(), rows, 1024}, outputs,
                    context);
    return std::nullopt;
  };
  return {{fmt::format("k-means, {} x 32", 20'000 * scale),
           "application",
           {"lloyd"},
           kmeans_job,
           20'000 * scale * 32 * 4},
          {fmt::format("t-SNE's attraction, {} rows", 1000 * scale),
           "application",
           {"attraction"},
           tsne_job,
           1000 * scale * 130 * 4},
          {fmt::format("butterfly with its copies, {} x 1024", 256 * scale),
           "application",
           {"apply"},
           butterfly_job,
           256 * scale * 1024 * 8},
          scene_job(1024 * scale * 64, fmt::format("gravity, {} bodies", 1024 * scale),
                    fmt::format("model='gravity'\nprecision='float32'\nmethod='direct'\nsoftening=0.1\ndt=0."
                                "001\nsteps=3\nevery=3\n"
                                "start={{generator='plummer',count={}}}",
                                1024 * scale)),
          scene_job(2048 * scale * 400, fmt::format("Lennard-Jones, {} atoms", 2048 * scale),
                    fmt::format("model='md'\ndt=0.005\nsteps=40\nevery=40\nstart={{generator='fcc',cells=[8,"
                                "8,{}],density=0.8442,temperature=1.44}}",
                                8 * scale)),
          scene_job(250'000 * scale * 24, fmt::format("particles, {} in flight", 250'000 * scale),
                    fmt::format("model='particles'\ndt=0.01\nsteps=4\nevery=1\nfields.gravity=[0,0,-1]"
                                "\nstart={{generator='ball',count={},spread=1}}",
                                250'000 * scale))};
}

std::vector<Job> jobs_of(const Plan& plan) {
  std::vector<Job> jobs;
  for (std::size_t benchmark = 0; benchmark < npb::benchmark_names.size(); ++benchmark) {
    const npb::Problem problem = npb::problem_of(benchmark, plan.npb_class);
    jobs.push_back({npb::title_of(benchmark, plan.npb_class),
                    "npb",
                    {"run"},
                    [=](const Context& context) {
                      if (!npb::run(problem, context).mops) throw Error("the verification failed");
                      return std::nullopt;
                    },
                    static_cast<std::size_t>(problem.bytes),
                    problem.operations});
  }
  for (Job& job : applications(plan.is_quick ? 1 : 16)) jobs.push_back(std::move(job));
  return jobs;
}

/// Two to five runs, while they are short. An application's first run may compile its kernels, and does not
/// count.
void time_job(const Job& job, const Plan& plan, const Context& context, Workload& result) {
  using namespace std::chrono_literals;
  if (job.level == "application") job.run(context);
  std::vector<double> samples;
  const auto start = std::chrono::steady_clock::now();
  while (
      samples.size() < (plan.is_quick ? 1 : 2) ||
      (samples.size() < 5 && std::chrono::steady_clock::now() - start < (plan.is_quick ? 100ms : 1500ms))) {
    const Trace trace;
    const std::optional<Work> common_work = job.run(context);
    samples.push_back(0), result.work = {};
    for (const Trace::Span& stage : trace.totals())
      if (std::ranges::count(job.stages, stage.name) > 0)
        samples.back() += stage.seconds, result.work += stage.work;
    result.work = common_work.value_or(result.work);
  }
  result.seconds = probe::figure_of(samples);
  result.footprint = static_cast<double>(job.footprint),
  result.mops = job.operations / result.seconds.value / 1e6;
}

/// Returns the problem, if there was one.
std::string attempt(const std::function<void()>& work, bool& failed) try {
  work();
  return "";
} catch (const Cancelled&) {
  throw;
} catch (const std::exception& error) {
  // The others say that the job is beyond the device, which is no fault.
  failed = dynamic_cast<const InputError*>(&error) == nullptr;
  return fmt::format("{:.300}", error.what());
}

void describe_cpu(DeviceResult& result, int threads) {
  std::ifstream file("/proc/cpuinfo");
  std::string line;
  while (std::getline(file, line) && !line.starts_with("model name")) line.clear();
  utsname system{};
  uname(&system);
  result.name = fmt::format(
      "{}, {} thread(s)",
      line.empty() ? system.machine : trim_spaces(std::string_view(line).substr(line.find(':') + 1)),
      threads);
  result.driver = fmt::format("{} on {} {}", hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()),
                              system.sysname, system.release);
}

}  // namespace

DeviceResult measure(const DeviceInfo& device, const Plan& plan, Context context) {
  DeviceResult result{device.id, device.name, device.kind, "", device.memory_bytes};
  context.device = device.id;
  const Executor executor(context);
  bool failed = false;
  result.problem = attempt(
      [&] {
        if (const auto found = gpu::choose_device(device.id))
          result.driver = found->compiler;
        else
          describe_cpu(result, executor.threads());
        Report report;
        result.findings =
            probe::run(context, plan.is_quick ? probe::Depth::quick : probe::Depth::full, report);
      },
      failed);
  if (!result.findings) return result;
  context.progress = {};
  const std::vector<Job> jobs = jobs_of(plan);
  for (const Job& job : jobs) {
    executor.progress(device.id,
                      static_cast<double>(result.workloads.size()) / static_cast<double>(jobs.size()));
    Workload& own = result.workloads.emplace_back(Workload{job.name, job.level});
    own.problem = attempt([&] { time_job(job, plan, context, own); }, own.failed);
  }
  return result;
}

}  // namespace lanewise::compare
