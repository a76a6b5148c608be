// A pass takes its arrays by address, so that NumPy's and PyTorch's, also on a GPU, go one way and in place.
// python/lanewise/_layers.py says what its callers must check.
#include "lanewise/butterfly.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <mutex>

#include "butterfly/passes.hpp"
#include "gpu/choose.hpp"
#include "gpu/device.hpp"
#include "python/arrays.hpp"
#include "python/parts.hpp"

namespace lanewise::python {
namespace {

using Addresses = std::array<std::uintptr_t, 5>;

template <class T>
T* at_address(std::uintptr_t address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
butterfly::Arrays<T> at_addresses(const Addresses& addresses) {
  butterfly::Arrays<T> arrays{};
  std::ranges::transform(addresses, arrays.begin(), at_address<T>);
  return arrays;
}

/// Keeps a device open between passes.
class Runner {
 public:
  Runner(const std::string& device, bool resident, std::uintptr_t team)
      : resident_(resident), team_(at_address<std::remove_pointer_t<OpenMpTeam>>(team)) {
    if (auto found = gpu::choose_device(device)) device_ = std::make_unique<gpu::Device>(std::move(*found));
  }

  void forward(const LayerShape& shape, std::size_t rows, bool is_wide, const Addresses& given,
               std::uintptr_t outputs, int threads) {
    const auto run_as = [&]<class T>(T) {
      run(butterfly::Forward<T>{shape, rows, at_addresses<const T>(given), at_address<T>(outputs)}, threads);
    };
    is_wide ? run_as(0.0) : run_as(0.0F);
  }

  void backward(const LayerShape& shape, std::size_t rows, bool is_wide, const Addresses& given,
                std::uintptr_t output_gradient, const Addresses& gradients, int threads) {
    const auto run_as = [&]<class T>(T) {
      run(butterfly::Backward<T>{shape, rows, at_addresses<const T>(given),
                                 at_address<const T>(output_gradient), at_addresses<T>(gradients)},
          threads);
    };
    is_wide ? run_as(0.0) : run_as(0.0F);
  }

 private:
  template <template <class> class Pass, class T>
  void run(const Pass<T>& pass, int threads) {
    // Multiply-adds that pay for waking a second thread, and for a thread that leaves Ctrl-C answered.
    constexpr std::size_t worth_threads = 1 << 18, worth_watching = std::size_t{1} << 30;
    const std::size_t work = pass.rows * butterfly::work_per_row(pass.shape);
    const auto job = [&](const Context& context) {
      Executor executor(context, team_);
      if (!device_) return butterfly::run(pass, executor);
      if constexpr (std::is_same_v<T, float>) {
        const std::lock_guard lock(mutex_);
        executor.attach(*device_, device_->driver(), device_->info().id);
        resident_ ? butterfly::run_resident(pass, *device_) : butterfly::run(pass, executor);
      } else {
        throw InputError("a device computes in float32, not in float64; convert the layer, or use the CPU");
      }
    };
    Context context;
    context.threads = work < worth_threads || device_ ? 1 : threads;
    if (work >= worth_watching && team_ == nullptr && !resident_) return run_job(context, job);
    run_here([&] { job(context); });
  }

  bool resident_;
  OpenMpTeam team_;
  std::unique_ptr<gpu::Device> device_;
  std::mutex mutex_;
};

nb::list list_factors(const LayerShape& shape) {
  nb::list factors;
  for (const butterfly::Factor& factor : butterfly::factors_of(shape))
    factors.append(nb::make_tuple(factor.name, nb::tuple(nb::cast(factor.axes)), factor.place));
  return factors;
}

nb::dict with_layer(nb::dict found, Butterfly layer) {
  found["shape"] = layer.shape;
  found["weights"] = std::visit([](auto& weights) { return to_array(std::move(weights)); }, layer.weights);
  return found;
}

nb::dict fit_layer(const MatrixView& matrix, std::string_view kind, std::size_t block, std::size_t rank,
                   std::uint64_t seed, const Context& context) {
  const ButterflyOptions options{butterfly::kind_named(kind), block, rank, seed};
  ButterflyResult fit = call(context, [&](const Context& c) { return fit_butterfly(matrix, options, c); });
  nb::dict found = to_dict(fit.report);
  found["relative_error"] = fit.relative_error;
  found["low_rank"] = fit.low_rank;
  found["low_rank_error"] = fit.low_rank_error;
  found["worth_it"] = fit.worth_it;
  return with_layer(found, std::move(fit.layer));
}

template <class T>
void save_layer(const LayerShape& shape, const Vector<T>& weights, const nb::bytes& path) {
  save_butterfly({shape, std::vector<T>(weights.data(), weights.data() + weights.size())}, text_of(path));
}

}  // namespace

void bind_butterfly(nb::module_& module) {
  nb::class_<LayerShape>(module, "LayerShape")
      .def(
          "__init__",
          [](LayerShape* self, std::string_view kind, std::size_t inputs, std::size_t outputs,
             std::size_t block, std::size_t rank, bool descending, bool bias) {
            new (self) LayerShape(butterfly::completed(
                {butterfly::kind_named(kind), inputs, outputs, block, rank, descending, bias}));
          },
          "kind"_a, "inputs"_a, "outputs"_a, "block"_a, "rank"_a, "descending"_a, "bias"_a)
      .def("fields",
           [](const LayerShape& s) {
             return nb::make_tuple(butterfly::name_of(s.kind), s.inputs, s.outputs, s.block, s.rank,
                                   s.descending, s.bias);
           })
      .def("describe", butterfly::describe)
      .def("factors", list_factors);
  nb::class_<Runner>(module, "Runner")
      .def(nb::init<std::string, bool, std::uintptr_t>(), "device"_a, "resident"_a, "team"_a)
      .def("forward", &Runner::forward, "shape"_a, "rows"_a, "is_wide"_a, "given"_a, "outputs"_a, "threads"_a)
      .def("backward", &Runner::backward, "shape"_a, "rows"_a, "is_wide"_a, "given"_a, "output_gradient"_a,
           "gradients"_a, "threads"_a);
  module.def("fit_butterfly", fit_layer, "matrix"_a, "kind"_a, "block"_a, "rank"_a, "seed"_a, "context"_a);
  module.def("save_narrow_butterfly", save_layer<float>, "shape"_a, "weights"_a, "path"_a);
  module.def("save_wide_butterfly", save_layer<double>, "shape"_a, "weights"_a, "path"_a);
  module.def(
      "load_butterfly", [](const nb::bytes& path) { return with_layer({}, load_butterfly(text_of(path))); },
      "path"_a);
}

}  // namespace lanewise::python
