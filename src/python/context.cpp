// What all parts share: the context, the devices that it can name, the metric and the errors.
#include "simd/targets.hpp"

#include <hwy/targets.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "lanewise/devices.hpp"
#include "lanewise/matrix.hpp"
#include "python/call.hpp"
#include "python/parts.hpp"

namespace lanewise::python {
namespace {

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const InputError& error) {
    PyErr_SetObject(PyExc_ValueError, to_str(error.what()).ptr());
  } catch (const Error& error) {
    PyErr_SetObject(PyExc_RuntimeError, to_str(error.what()).ptr());
  }
}

nb::list list_devices() {
  nb::list all;
  for (const DeviceInfo& device : call({}, [](const Context&) { return devices(); })) {
    all.append(nb::make_tuple(device.id, to_str(device.name), device.kind, device.memory_bytes,
                              to_str(device.problem)));
  }
  return all;
}

}  // namespace

void bind_context(nb::module_& module) {
  nb::register_exception_translator(translate_error);
  nb::enum_<Metric>(module, "Metric").value("euclidean", Metric::euclidean).value("cosine", Metric::cosine);
  nb::class_<Context>(module, "Context")
      .def(nb::init<std::string, int, decltype(Context::progress)>(), "device"_a, "threads"_a,
           "progress"_a = nb::none());
  module.def("devices", list_devices);
  // For tests; 0 goes back to the best target.
  module.def("vector_targets", hwy::SupportedAndGeneratedTargets);
  module.def("use_vector_target", hwy::SetSupportedTargetsForTest, "target"_a);
}

}  // namespace lanewise::python
