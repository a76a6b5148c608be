#include <fmt/core.h>

#include <bit>
#include <numeric>
#include <random>

#include "blocks/gpu_arrays.hpp"
#include "probe/recorder.hpp"

namespace lanewise::probe {
namespace {

constexpr gpu::Program probe_kernels{
    "probe.cl",
#include "embedded/probe.cl.inc"
};
constexpr gpu::Program typed_kernels{
    "typed_probe.cl",
#include "embedded/typed_probe.cl.inc"
};

/// Of floats, in each of three arrays. A power of two.
std::size_t array_size(const gpu::Device& device, Depth depth) {
  const std::size_t most = depth == Depth::quick ? 1 << 22 : device.info().kind == "gpu" ? 1 << 27 : 1 << 25;
  return std::min(most, std::bit_floor(device.info().memory_bytes / 32));
}

class DeviceProbe {
 public:
  DeviceProbe(Recorder& recorder, gpu::Device& device)
      : recorder_(recorder),
        device_(device),
        size_(array_size(device, recorder.depth)),
        ones_(gpu::filled(device, size_, 1, 1.0F)) {}

  void run() {
    arithmetic("float32", "float", 4);
    if (device_.found().has_float64)
      arithmetic("float64", "double", 8);
    else
      recorder_.findings.skipped.push_back(
          fmt::format("{} has no float64, so its tests are skipped.", device_.info().id));
    arithmetic("int32", "uint", 4), memory();
    if (recorder_.depth == Depth::limits) return;
    reading(), latency(), scattered(), branches(), atomics(), transfers(), overheads(), intensity();
  }

 private:
  static constexpr std::size_t reads = typed_kernels.constant("READS"),
                               loads = probe_kernels.constant("LOADS");

  /// CUDA has no arithmetic on vectors.
  std::vector<std::size_t> widths(std::size_t item_size) const {
    if (device_.found().language == gpu::Language::cuda) return {1};
    return recorder_.depth == Depth::full
               ? std::vector<std::size_t>{1, 4, 64 / item_size}
               : std::vector<std::size_t>{device_.info().kind == "gpu" ? 1 : 64 / item_size};
  }
  static std::size_t chains(std::size_t lanes) { return lanes > 4 ? 6 : 8; }
  static std::size_t held(std::size_t lanes) { return lanes > 4 ? 4 : 16; }

  gpu::Program typed(std::string_view scalar, std::size_t lanes) {
    const std::string type = lanes == 1 ? std::string(scalar) : fmt::format("{}{}", scalar, lanes);
    return device_.keep(
        fmt::format("{} for {}", typed_kernels.file, type),
        fmt::format(
            "#define TYPE {}\n#define SCALAR {}\n#define LANES {}\n#define CHAINS {}\n#define HELD {}\n{}",
            type, scalar, lanes, chains(lanes), held(lanes), typed_kernels.text));
  }

  /// Each launch(sums) must leave `result` in all of them.
  template <class Launch>
  void measure(std::string_view group, std::string name, double at, std::string_view unit, std::size_t amount,
               std::size_t items, std::size_t result, const Launch& launch) {
    gpu::Floats sums = gpu::filled(device_, items, 1, -1.0F);
    const auto repeat = [&](std::size_t repeats) {
      for (std::size_t i = 0; i < repeats; ++i) launch(sums);
      device_.driver().finish();
    };
    const auto holds = [&](std::size_t) {
      return std::cmp_equal(std::ranges::count(sums.read().values(), static_cast<float>(result)), items);
    };
    recorder_.measure({group, std::move(name), at, unit, static_cast<double>(amount), repeat, holds});
  }

  /// Enough to fill the device several times over.
  std::size_t many_items() const {
    return device_.compute_units() * gpu::group_size * (device_.info().kind == "gpu" ? 64 : 16);
  }

  void arithmetic(const char* name, std::string_view scalar, std::size_t item_size) {
    for (const std::size_t lanes : widths(item_size)) {
      const gpu::Program program = typed(scalar, lanes);
      const std::size_t steps = lanes * chains(lanes) * typed_kernels.constant("CHAIN_LENGTH");
      measure("arithmetic", name, lanes, scalar == "uint" ? "Gop/s" : "GFLOP/s", 2 * steps * many_items(),
              many_items(), steps + lanes * chains(lanes) * (chains(lanes) - 1) / 2, [&](gpu::Floats& sums) {
                device_.launch(program, "run_chains", gpu::items(sums.size()), 1U, 1U, sums);
              });
    }
  }

  void read(std::string_view group, std::string name, std::size_t at, std::size_t lanes, std::size_t floats,
            bool is_far_apart = false) {
    const gpu::Program program = typed("float", lanes);
    measure(group, std::move(name), at, "GB/s", 4 * size_, size_ / lanes / reads, lanes * reads,
            [&](gpu::Floats& sums) {
              device_.launch(program, "read_values", gpu::items(sums.size()), ones_, floats / lanes - 1,
                             is_far_apart ? sums.size() : gpu::group_size, sums);
            });
  }

  void memory() {
    double best = 0;
    for (const std::size_t lanes : widths(4)) {
      read("memory", "read", lanes, lanes, size_);
      if (const double found = recorder_.findings.measurements.back().figure.value; found > best)
        best = found, best_lanes_ = lanes;
      read("memory", "read in far streams", lanes, lanes, size_, true);
    }
    const gpu::Floats more = gpu::filled(device_, size_, 1, 1.0F);
    const auto combine = [&](unsigned way, float factor) {
      return [&, way, factor](gpu::Floats& to) {
        device_.launch(probe_kernels, "combine", gpu::items(size_ / 4), ones_, more, factor, way, to);
      };
    };
    measure("memory", "copy", 0, "GB/s", 8 * size_, size_, 1, combine(0, 0));
    measure("memory", "triad", 0, "GB/s", 12 * size_, size_, 3, combine(1, 2));
    measure("memory", "update", 0, "GB/s", 8 * size_, size_, 0, combine(2, 0));
  }

  void reading() {
    for (const std::size_t bytes : Recorder::sizes_up_to(4 * size_, false))
      read("reading", "one shared set", bytes, best_lanes_, bytes / 4);
  }

  void latency() {
    constexpr std::size_t steps = 4096;
    for (const std::size_t bytes : Recorder::sizes_up_to(
             recorder_.depth == Depth::quick ? 8 << 20 : std::min<std::size_t>(512 << 20, 8 * size_), true)) {
      const Chase chase(bytes);
      const gpu::Indices words(device_, chase.words);
      gpu::Indices place = gpu::filled(device_, 1, 1, 0U);
      std::size_t taken = 0;
      const auto walk = [&](std::size_t repeats) {
        device_.launch(probe_kernels, "chase", {1}, words, repeats * steps, place);
        device_.driver().finish(), taken += repeats * steps;
      };
      walk(std::min<std::size_t>(2 * chase.order.size() / steps + 1, 256));
      recorder_.measure({"latency", "dependent loads", static_cast<double>(bytes), "ns", steps, walk,
                         [&](std::size_t) { return place.read()[0][0] == chase.after(taken); }});
    }
  }

  void scattered() {
    std::uint64_t key = 0;
    const auto read_apart = [&](std::size_t stride) {
      return [&, stride](gpu::Floats& sums) {
        device_.launch(probe_kernels, "read_apart", gpu::items(sums.size()), ones_, size_ - 1, stride, ++key,
                       sums);
      };
    };
    for (const std::size_t stride : strides)
      measure("strided", "useful bytes", stride, "GB/s", 4 * size_ / stride, size_ / stride / loads, loads,
              read_apart(stride));
    measure("random", "independent loads", 0, "Gop/s", size_ / 16, size_ / 16 / loads, loads, read_apart(0));
  }

  void branches() {
    constexpr std::size_t steps = 4 * probe_kernels.constant("PATH_STEPS");
    for (const std::size_t paths : path_counts) {
      measure("branches", "by paths taken", paths, "Gop/s", steps * many_items(), many_items(), steps,
              [&](gpu::Floats& sums) {
                device_.launch(probe_kernels, "diverge", gpu::items(sums.size()), paths, 1.0F, sums);
              });
    }
  }

  /// Each launch adds 1 for each item.
  void count_up(std::string_view group, const char* name, std::string_view unit, std::size_t items,
                std::size_t addresses, bool waits) {
    gpu::Indices counters = gpu::filled(device_, addresses, 1, 0U);
    std::uint32_t added = 0;
    const auto add = [&](std::size_t repeats) {
      for (std::size_t i = 1; i <= repeats; ++i, added += items) {
        device_.launch(probe_kernels, "add_atomically", gpu::items(items), addresses - 1, counters);
        if (waits || i == repeats) device_.driver().finish();
      }
    };
    const auto holds = [&](std::size_t) {
      const Matrix<std::uint32_t> all = counters.read();
      return std::accumulate(all[0], all[0] + addresses, 0U) == added;
    };
    recorder_.measure({group, name, 0, unit, unit == "µs" ? 1 : static_cast<double>(items), add, holds});
  }

  void atomics() {
    const std::size_t items = std::bit_floor(16 * many_items());
    count_up("atomics", "own addresses", "Gop/s", items, items, false),
        count_up("atomics", "one address", "Gop/s", items, 1, false);
  }

  void transfers() {
    for (const std::size_t bytes :
         {std::size_t{4096}, std::size_t{1} << 20, std::min<std::size_t>(64 << 20, 4 * size_)}) {
      Buffer<std::uint32_t> sent(bytes / 4), back(bytes / 4);
      std::iota(sent.begin(), sent.end(), 0);
      gpu::Indices there(device_, sent.size());
      const auto amount = static_cast<double>(bytes);
      recorder_.measure({"transfer", "to the device", amount, "GB/s", amount,
                         [&](std::size_t n) {
                           while (n-- > 0) there.write(sent);
                         },
                         [&](std::size_t) { return std::ranges::equal(there.read().values(), sent); }});
      recorder_.measure({"transfer", "to the host", amount, "GB/s", amount,
                         [&](std::size_t n) {
                           while (n-- > 0) there.read_into(back);
                         },
                         [&](std::size_t) { return back == sent; }});
    }
  }

  void overheads() {
    count_up("overhead", "launch and wait", "µs", gpu::group_size, gpu::group_size, true);
    count_up("overhead", "queued launch", "µs", gpu::group_size, gpu::group_size, false);
    if (recorder_.depth != Depth::full) return;
    // A new constant each time defeats the driver's cache.
    std::uint32_t constant = std::random_device()();
    gpu::Indices result(device_, gpu::group_size);
    const auto compile = [&](std::size_t repeats) {
      gpu::Driver& driver = device_.driver();
      for (; repeats > 0; --repeats) {
        const std::string text =
            fmt::format("KERNEL fill(OUT(uint) to) {{ to[local_id()] = {}u; }}", ++constant);
        const gpu::Program program{"fill.cl", text};
        const gpu::Handle module =
                              driver.load(driver.compile(whole_source(program, device_.found().language))),
                          kernel = driver.find_kernel(module, "fill");
        auto arguments =
            gpu::Signature(program, "fill")
                .bind(std::array<gpu::Argument, 1>{gpu::ArrayArgument{result.memory(), "uint", true}});
        driver.launch(kernel.get(), 1, arguments), driver.finish();
      }
    };
    recorder_.measure({"overhead", "compile a small kernel", 0, "ms", 1, compile,
                       [&](std::size_t) { return result.read()[0][0] == constant; }});
  }

  void intensity() {
    const std::size_t lanes = device_.info().kind == "gpu" ? 1 : widths(4).back(), each = lanes * held(lanes);
    const gpu::Program program = typed("float", lanes);
    for (const std::size_t steps : intensities) {
      const std::size_t count =
          device_.info().kind == "gpu" ? size_ : size_ / std::min<std::size_t>(steps, 64);
      measure("intensity", "operations a byte", static_cast<double>(2 * steps + 1) / 4, "GFLOP/s",
              (2 * steps + 1) * count, count / each, (steps + 1) * each, [&](gpu::Floats& sums) {
                device_.launch(program, "add_up_after", gpu::items(sums.size()), ones_, steps, 1.0F, sums);
              });
    }
  }

  Recorder& recorder_;
  gpu::Device& device_;
  std::size_t size_, best_lanes_ = 1;
  const gpu::Floats ones_;
};

}  // namespace

void probe_device(Recorder& recorder, gpu::Device& device) { DeviceProbe(recorder, device).run(); }

}  // namespace lanewise::probe
