// CUDA through the driver API: the device's primary context, which other libraries in the process share,
// and its default stream.
#include <fmt/core.h>

#include <climits>

#include "gpu/driver.hpp"
#include "gpu/nvrtc.hpp"

namespace lanewise::gpu {
namespace {

const CudaApi& api() {
  static const CudaApi loaded{{"libcuda.so.1", "install NVIDIA's driver if this machine has such a GPU"}};
  return loaded;
}

void check(int status, const char* action) {
  if (status == 0) return;
  if (status == cuda::out_of_memory) throw TooLarge("the CUDA device ran out of memory");
  const char* text = nullptr;
  api().cuGetErrorString(status, &text);
  throw Error(
      fmt::format("CUDA could not {}: {} (error {}); check the driver with nvidia-smi, or use --device cpu",
                  action, text != nullptr ? text : "no description", status));
}

class CudaDriver final : public Driver {
 public:
  CudaDriver(int device, Nvrtc compiler, std::string architecture)
      : compiler_(std::move(compiler)), architecture_(std::move(architecture)) {
    void* context = nullptr;
    check(api().cuDevicePrimaryCtxRetain(&context, device), "open the device");
    context_ = Handle(context, [device](void*) { api().cuDevicePrimaryCtxRelease_v2(device); });
  }

  Handle allocate(std::size_t bytes) override {
    void* memory = nullptr;
    check(call(api().cuMemAlloc_v2, &memory, bytes), "allocate");
    return own_until_idle(memory, api().cuMemFree_v2);
  }

  void write(void* memory, std::size_t offset, const void* from, std::size_t bytes) override {
    check(call(api().cuMemcpyHtoD_v2, static_cast<char*>(memory) + offset, from, bytes),
          "copy to the device");
  }

  void read(void* memory, void* to, std::size_t bytes) override {
    check(call(api().cuMemcpyDtoH_v2, to, memory, bytes), "copy from the device");
  }

  std::string compile(const std::string& source) override {
    return compiler_.compile(source, architecture_).binary;
  }

  Handle load(const std::string& binary) override {
    void* module = nullptr;
    check(call(api().cuModuleLoadData, &module, binary.c_str()), "load kernels");
    return own_until_idle(module, api().cuModuleUnload);
  }

  Handle find_kernel(const Handle& module, const std::string& name) override {
    void* kernel = nullptr;
    check(call(api().cuModuleGetFunction, &kernel, module.get(), name.c_str()), "find a kernel");
    return {module, kernel};
  }

  void launch(void* kernel, std::size_t groups, std::span<RawArgument> arguments) override {
    std::vector<void*> pointers;
    for (RawArgument& argument : arguments) pointers.push_back(argument.bytes);
    check(call(api().cuLaunchKernel, kernel, static_cast<unsigned>(groups), 1U, 1U,
               static_cast<unsigned>(group_size), 1U, 1U, 0U, nullptr, pointers.data(), nullptr),
          "launch a kernel");
  }

  void finish() override { check(call(api().cuStreamSynchronize, nullptr), "finish its work"); }

  Mark mark() override {
    void* event = nullptr;
    check(call(api().cuEventCreate, &event, 0U), "make a timer");
    Mark made(event, [this](void* used) { call(api().cuEventDestroy_v2, used); });
    check(call(api().cuEventRecord, event, nullptr), "start a timer");
    return made;
  }

  double seconds_between(const Mark& earlier, const Mark& later) override {
    check(call(api().cuEventSynchronize, later.get()), "finish its work");
    float milliseconds = 0;
    check(call(api().cuEventElapsedTime, &milliseconds, earlier.get(), later.get()), "read a timer");
    return milliseconds / 1e3;
  }

 private:
  /// The context is current only during a call, so the thread's own stays as it was.
  template <class Function, class... Arguments>
  int call(Function function, Arguments... arguments) const {
    if (const int status = api().cuCtxPushCurrent_v2(context_.get()); status != 0) return status;
    const int status = function(arguments...);
    void* popped = nullptr;
    api().cuCtxPopCurrent_v2(&popped);
    return status;
  }

  /// Queued kernels may still use it, and the driver does not promise to wait for them.
  Handle own_until_idle(void* object, int (*release)(void*)) const {
    return {object, [this, release](void* used) {
              call(api().cuStreamSynchronize, nullptr);
              call(release, used);
            }};
  }

  Nvrtc compiler_;
  std::string architecture_;
  Handle context_;
};

FoundDevice describe(int ordinal, int driver_version) {
  int device = 0;
  check(api().cuDeviceGet(&device, ordinal), "find a device");
  const auto attribute = [&](int which) {
    int value = 0;
    check(api().cuDeviceGetAttribute(&value, which, device), "describe a device");
    return value;
  };
  FoundDevice found;
  char name[256] = {};
  check(api().cuDeviceGetName(name, sizeof name - 1, device), "describe a device");
  check(api().cuDeviceTotalMem_v2(&found.largest_array, device), "describe a device");
  found.info = {fmt::format("cuda:{}", ordinal), name, "gpu", found.largest_array, ""};
  found.language = Language::cuda;
  found.compute_units = attribute(cuda::multiprocessor_count);
  const int capability = 10 * attribute(cuda::capability_major) + attribute(cuda::capability_minor);
  try {
    // NVRTC 13 starts at sm_75.
    const Nvrtc compiler(std::min(driver_version / 1000, capability < 75 ? 12 : INT_MAX));
    const std::string architecture = compiler.architecture_for(capability);
    if (architecture.empty()) {
      throw Error(fmt::format("NVRTC {} has dropped sm_{}; install an older one, or use --device opencl",
                              compiler.version(), capability));
    }
    found.compiler = fmt::format("NVRTC {} {} ftz", compiler.version(), architecture);
    found.open = [=] { return std::make_unique<CudaDriver>(device, compiler, architecture); };
  } catch (const Error& error) {
    found.info.problem = error.what();
  }
  return found;
}

}  // namespace

std::vector<FoundDevice> find_cuda_devices() {
  int count = 0, version = 0;
  if (const int status = api().cuInit(0); status != cuda::no_device) {
    check(status, "start");
    check(api().cuDeviceGetCount(&count), "count the devices");
    check(api().cuDriverGetVersion(&version), "tell its version");
  }
  if (count == 0) throw Error("the NVIDIA driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES");
  std::vector<FoundDevice> found;
  found.reserve(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) found.push_back(describe(ordinal, version));
  return found;
}

}  // namespace lanewise::gpu
