#include <fmt/core.h>

#include "butterfly/plan.hpp"
#include "cli/butterfly.hpp"
#include "gpu/choose.hpp"

namespace lanewise::cli {
namespace {

struct ButterflyPlanJob {
  CommonOptions common;
  ButterflyOptions options;
  std::size_t inputs = 1024, outputs = 0, batch = 256;
  butterfly::GpuModel gpu = butterfly::gpu_models[0];

  void operator()() const {
    gpu::require_cpu(common.context, "the model");
    Run run(common);
    const LayerShape shape = butterfly::completed(
        {options.kind, inputs, outputs != 0 ? outputs : inputs, options.block, options.rank});
    const butterfly::IpuPlan ipu = butterfly::plan_ipu(shape, batch);
    const butterfly::Roofline roof(shape, batch, gpu);
    const bool fits_gpu = roof.bytes <= gpu.memory_bytes;
    const auto if_fits = [](bool fits, double seconds) { return fits ? Json(seconds) : Json(); };
    Json keys = layer_keys(shape);
    keys.update({{"batch", batch},
                 {"modelled", true},
                 {"validated", false},
                 {"ipu",
                  {{"name", "GC200"},
                   {"fits", ipu.fits()},
                   {"tile_bytes", ipu.tile_bytes()},
                   {"tile_capacity_bytes", butterfly::Gc200::tile_bytes},
                   {"seconds", if_fits(ipu.fits(), ipu.seconds())},
                   {"compute_seconds", if_fits(ipu.fits(), ipu.compute_seconds)},
                   {"exchange_seconds", if_fits(ipu.fits(), ipu.exchange_seconds)},
                   {"barrier_seconds", if_fits(ipu.fits(), ipu.barrier_seconds())}}},
                 {"gpu",
                  {{"name", gpu.name},
                   {"fits", fits_gpu},
                   {"seconds", if_fits(fits_gpu, roof.seconds())},
                   {"compute_seconds", roof.compute_seconds},
                   {"memory_seconds", roof.memory_seconds}}}});

    const auto kib = [](std::size_t bytes) { return static_cast<double>(bytes) / 1024; };
    std::string text = fmt::format(
        "{}, batch {}, forward in float32\nEvery figure is modelled, and the model is unvalidated.\n"
        "It leaves out code and buffers, so a real IPU is slower and fills sooner.\n\n"
        "GC200 IPU (modelled)\n  memory a tile  {:.1f} of {:.0f} KiB, so it {}: weights {:.1f}, values "
        "{:.1f}, working room {:.1f}\n",
        butterfly::describe(shape), batch, kib(ipu.tile_bytes()), kib(butterfly::Gc200::tile_bytes),
        ipu.fits() ? "fits" : "does not fit", kib(ipu.weight_bytes), kib(ipu.value_bytes),
        kib(ipu.working_bytes));
    if (ipu.fits()) {
      text += fmt::format("  time           {:.2f} µs: compute {:.2f}, exchange {:.2f}, barriers {:.2f}\n",
                          1e6 * ipu.seconds(), 1e6 * ipu.compute_seconds, 1e6 * ipu.exchange_seconds,
                          1e6 * ipu.barrier_seconds());
    }
    text += fmt::format(
        "{} GPU (modelled by its roofline, which leaves out launches)\n  memory         {:.1f} of {:.0f} MB, "
        "so it {}\n",
        gpu.name, roof.bytes / 1e6, gpu.memory_bytes / 1e6, fits_gpu ? "fits" : "does not fit");
    if (fits_gpu) {
      text += fmt::format("  time           {:.2f} µs: the longer of compute {:.2f} and memory {:.2f}\n",
                          1e6 * roof.seconds(), 1e6 * roof.compute_seconds, 1e6 * roof.memory_seconds);
    }
    if (fits_gpu && ipu.fits())
      text += fmt::format("\nModelled, the IPU has {:.2f}x the speed of the GPU's roofline.\n",
                          roof.seconds() / ipu.seconds());
    run.finish(keys, text);
  }
};

}  // namespace

Command butterfly_plan_command() {
  const auto job = std::make_shared<ButterflyPlanJob>();
  Command command{"butterfly plan",
                  "Model a layer's memory and time on a Graphcore IPU, beside a GPU's roofline",
                  "lanewise butterfly plan --inputs 4096 --batch 256",
                  {},
                  [job] { (*job)(); }};
  command.count(
      "--inputs", 1, butterfly::max_width, [job](std::size_t n) { job->inputs = n; },
      "Values in a row (default 1024)");
  command.count(
      "--outputs", 1, butterfly::max_width, [job](std::size_t n) { job->outputs = n; },
      "Values out (default: as many)");
  command.count(
      "--batch", 1, 1 << 24, [job](std::size_t n) { job->batch = n; }, "Rows at once (default 256)");
  declare_layer_options(command, job->options, {butterfly::kind_names.begin(), butterfly::kind_names.end()});
  command.choice(
      "--gpu", {"a30", "h100"}, [job](std::size_t i) { job->gpu = butterfly::gpu_models.at(i); },
      "The GPU to compare with (default a30)");
  job->common.declare_with_report(command);
  return command;
}

}  // namespace lanewise::cli
