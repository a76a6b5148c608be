// OpenCL 1.2 through the system's loader.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/library.hpp"
#include "gpu/driver.hpp"

namespace lanewise::gpu {
namespace {

#ifdef __APPLE__
constexpr const char* loader = "/System/Library/Frameworks/OpenCL.framework/OpenCL";
#else
constexpr const char* loader = "libOpenCL.so.1";
#endif

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument names a member.
#define FIND(name) decltype(&::name) name = library.find<decltype(::name)>(#name)
struct OpenClApi {
  Library library{loader,
                  "install the OpenCL loader (Debian: ocl-icd-libopencl1) and your GPU's OpenCL driver"};
  FIND(clGetPlatformIDs);
  FIND(clGetDeviceIDs);
  FIND(clGetDeviceInfo);
  FIND(clCreateContext);
  FIND(clReleaseContext);
  FIND(clCreateCommandQueue);
  FIND(clReleaseCommandQueue);
  FIND(clCreateBuffer);
  FIND(clReleaseMemObject);
  FIND(clEnqueueWriteBuffer);
  FIND(clEnqueueReadBuffer);
  FIND(clCreateProgramWithSource);
  FIND(clCreateProgramWithBinary);
  FIND(clBuildProgram);
  FIND(clGetProgramBuildInfo);
  FIND(clGetProgramInfo);
  FIND(clReleaseProgram);
  FIND(clCreateKernel);
  FIND(clReleaseKernel);
  FIND(clSetKernelArg);
  FIND(clEnqueueNDRangeKernel);
  FIND(clEnqueueFillBuffer);
  FIND(clWaitForEvents);
  FIND(clGetEventProfilingInfo);
  FIND(clReleaseEvent);
  FIND(clFlush);
  FIND(clFinish);
};
#undef FIND

const OpenClApi& opencl() {
  static const OpenClApi loaded;
  return loaded;
}

void succeed(cl_int status, const char* action) {
  if (status == CL_SUCCESS) return;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_INVALID_BUFFER_SIZE)
    throw TooLarge("the OpenCL device ran out of memory");
  throw Error(
      fmt::format("OpenCL could not {} (error {}); update its driver, or use --device cpu", action, status));
}

/// Calls a function that makes an object and has its status as the last argument.
template <class Object, class Create, class... Arguments>
auto make(const char* action, cl_int (*release)(Object*), Create create, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Object* made = create(arguments..., &status);
  succeed(status, action);
  return std::shared_ptr<Object>(made, release);
}

template <class Query, class... Arguments>
std::string text_of(Query query, Arguments... arguments) {
  std::size_t size = 0;
  succeed(query(arguments..., 0, nullptr, &size), "describe a device");
  std::string text(size, '\0');
  succeed(query(arguments..., size, text.data(), nullptr), "describe a device");
  std::erase(text, '\0');
  return text;
}

class OpenClDriver final : public Driver {
 public:
  explicit OpenClDriver(cl_device_id device)
      : device_(device),
        context_(make("open the device", opencl().clReleaseContext, opencl().clCreateContext, nullptr, 1U,
                      &device, nullptr, nullptr)),
        queue_(make("open the device", opencl().clReleaseCommandQueue, opencl().clCreateCommandQueue,
                    context_.get(), device, cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE})) {}
  // NOLINTNEXTLINE(bugprone-exception-escape): the constructor has loaded the library.
  ~OpenClDriver() override { opencl().clFinish(queue_.get()); }

  Handle allocate(std::size_t bytes) override {
    return make("allocate", opencl().clReleaseMemObject, opencl().clCreateBuffer, context_.get(),
                cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr);
  }

  void write(void* memory, std::size_t offset, const void* from, std::size_t bytes) override {
    succeed(opencl().clEnqueueWriteBuffer(queue_.get(), static_cast<cl_mem>(memory), CL_TRUE, offset, bytes,
                                          from, 0, nullptr, nullptr),
            "copy to the device");
  }

  void read(void* memory, void* to, std::size_t bytes) override {
    succeed(opencl().clEnqueueReadBuffer(queue_.get(), static_cast<cl_mem>(memory), CL_TRUE, 0, bytes, to, 0,
                                         nullptr, nullptr),
            "copy from the device");
  }

  std::string compile(const std::string& source) override {
    const char* text = source.c_str();
    const auto program = make("take kernels", opencl().clReleaseProgram, opencl().clCreateProgramWithSource,
                              context_.get(), 1U, &text, nullptr);
    build(program.get());
    std::size_t size = 0;
    succeed(opencl().clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
            "hand over kernels");
    std::string binary(size, '\0');
    char* out = binary.data();
    succeed(opencl().clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof out, &out, nullptr),
            "hand over kernels");
    return binary;
  }

  Handle load(const std::string& binary) override {
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const auto program = make("load kernels", opencl().clReleaseProgram, opencl().clCreateProgramWithBinary,
                              context_.get(), 1U, &device_, &size, &bytes, nullptr);
    build(program.get());
    return program;
  }

  Handle find_kernel(const Handle& module, const std::string& name) override {
    return make("find a kernel", opencl().clReleaseKernel, opencl().clCreateKernel,
                static_cast<cl_program>(module.get()), name.c_str());
  }

  void launch(void* handle, std::size_t groups, std::span<RawArgument> arguments) override {
    auto* kernel = static_cast<cl_kernel>(handle);
    for (cl_uint i = 0; i < arguments.size(); ++i)
      succeed(opencl().clSetKernelArg(kernel, i, arguments[i].size, arguments[i].bytes), "pass an argument");
    const std::size_t items = groups * group_size;
    succeed(opencl().clEnqueueNDRangeKernel(queue_.get(), kernel, 1, nullptr, &items, &group_size, 0, nullptr,
                                            nullptr),
            "launch a kernel");
  }

  void finish() override { succeed(opencl().clFinish(queue_.get()), "finish its work"); }

  Mark mark() override {
    cl_event event = nullptr;
    // Intel's driver stamps a marker when it is queued, but a fill when the work before it has ended.
    const cl_uint zero = 0;
    if (!tick_) tick_ = allocate(sizeof zero);
    succeed(opencl().clEnqueueFillBuffer(queue_.get(), static_cast<cl_mem>(tick_.get()), &zero, sizeof zero,
                                         0, sizeof zero, 0, nullptr, &event),
            "start a timer");
    Mark made(event, opencl().clReleaseEvent);
    succeed(opencl().clFlush(queue_.get()), "start a timer");
    return made;
  }

  double seconds_between(const Mark& earlier, const Mark& later) override {
    const auto nanoseconds = [](const Mark& mark) {
      auto* event = static_cast<cl_event>(mark.get());
      succeed(opencl().clWaitForEvents(1, &event), "finish its work");
      cl_ulong time = 0;
      succeed(opencl().clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr),
              "read a timer");
      return time;
    };
    const cl_ulong start = nanoseconds(earlier);
    return static_cast<double>(std::max(start, nanoseconds(later)) - start) / 1e9;
  }

 private:
  void build(cl_program program) const {
    const cl_int status = opencl().clBuildProgram(program, 1, &device_, "-cl-std=CL1.2 -w", nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      throw BuildFailure(text_of(opencl().clGetProgramBuildInfo, program, device_,
                                 cl_program_build_info{CL_PROGRAM_BUILD_LOG}));
    }
    succeed(status, "build kernels");
  }

  cl_device_id device_;
  std::shared_ptr<_cl_context> context_;
  std::shared_ptr<_cl_command_queue> queue_;
  Handle tick_;
};

template <class T>
T property(cl_device_id device, cl_device_info which) {
  T value{};
  succeed(opencl().clGetDeviceInfo(device, which, sizeof value, &value, nullptr), "describe a device");
  return value;
}

FoundDevice describe(cl_device_id device) {
  constexpr std::size_t local_bytes = 32 << 10;
  const auto text = [&](cl_device_info which) { return text_of(opencl().clGetDeviceInfo, device, which); };
  const auto type = property<cl_device_type>(device, CL_DEVICE_TYPE);
  FoundDevice found;
  found.info.name = text(CL_DEVICE_NAME);
  // Oclgrind claims to be every type at once.
  found.info.kind = (type & CL_DEVICE_TYPE_GPU) != 0
                        ? ((type & CL_DEVICE_TYPE_CPU) != 0 ? "simulator" : "gpu")
                    : (type & CL_DEVICE_TYPE_CPU) != 0 ? "cpu"
                                                       : "accelerator";
  found.info.memory_bytes = property<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  found.largest_array = property<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  found.compute_units = property<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  found.has_float64 = text(CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos;
  found.compiler =
      fmt::format("{}, {}, {}", found.info.name, text(CL_DEVICE_VERSION), text(CL_DRIVER_VERSION));
  found.open = [device] { return std::make_unique<OpenClDriver>(device); };
  if (text(CL_DEVICE_VERSION) < "OpenCL 1.2" || property<cl_bool>(device, CL_DEVICE_AVAILABLE) == CL_FALSE ||
      property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == CL_FALSE) {
    found.info.problem = "its driver offers no OpenCL 1.2 compiler; install a newer driver";
  } else if (property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE) < group_size ||
             property<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE) < local_bytes ||
             property<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) == CL_FALSE) {
    found.info.problem = fmt::format(
        "the kernels need little-endian work-groups of {} with {} KiB of local memory; use another device",
        group_size, local_bytes >> 10);
  }
  return found;
}

/// A list that fails counts as empty: that is how the loader and the platforms say "none".
template <class Id, class List, class... Arguments>
std::vector<Id> ids_from(List list, Arguments... arguments) {
  cl_uint count = 0;
  if (list(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  succeed(list(arguments..., count, ids.data(), nullptr), "list the devices");
  return ids;
}

}  // namespace

std::vector<FoundDevice> find_opencl_devices() {
  std::vector<FoundDevice> found;
  for (cl_platform_id platform : ids_from<cl_platform_id>(opencl().clGetPlatformIDs)) {
    for (cl_device_id device :
         ids_from<cl_device_id>(opencl().clGetDeviceIDs, platform, cl_device_type{CL_DEVICE_TYPE_ALL})) {
      found.push_back(describe(device));
    }
  }
  if (found.empty()) {
    throw Error(
        "no OpenCL driver has a device; install your GPU's (Debian's pocl-opencl-icd runs on the CPU)");
  }
  std::ranges::stable_sort(found, {}, [](const FoundDevice& device) { return device.info.kind != "gpu"; });
  for (std::size_t i = 0; i < found.size(); ++i) found[i].info.id = fmt::format("opencl:{}", i);
  return found;
}

}  // namespace lanewise::gpu
