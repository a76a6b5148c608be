// The CUDA driver's calls, on host memory. It aborts where a caller breaks a rule of the driver API's
// documentation, also one that a real driver might let pass.
#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <fstream>
#include <map>
#include <set>
#include <vector>

#include "shared.hpp"

LANEWISE_CUDA_CALLS(DECLARE_CALL)

namespace {

constexpr int invalid_value = 1, out_of_memory = 2, unavailable = 46, no_device = 100, invalid_device = 101,
              invalid_image = 200, not_found = 500, not_ready = 600, illegal_address = 700;
constexpr std::size_t guard_bytes = 4096;
// A NaN as a float, and far out of range as an index.
constexpr char poison = '\xFF';

struct Event {
  std::chrono::steady_clock::time_point time;
  /// Its place in the stream, from 1.
  std::size_t recorded = 0;
};

struct {
  bool initialised = false;
  int retained = 0, pushed = 0;
  std::map<char*, std::size_t> allocations;
  std::size_t used_bytes = 0;
  std::set<void*> modules, events;
  /// Work runs at once, but counts as pending until something waits for it.
  std::size_t queued = 0, awaited = 0, launches = 0, reads = 0;
} state;

void need_context() { require(state.pushed > 0 && state.retained > 0, "no context is current"); }

void need_idle() {
  need_context();
  require(state.awaited == state.queued, "released while queued work may use it");
}

void need_range(void* address, std::size_t bytes) {
  need_context();
  auto owner = state.allocations.upper_bound(static_cast<char*>(address));
  require(owner != state.allocations.begin(), "not device memory");
  --owner;
  require(static_cast<char*>(address) + bytes <= owner->first + owner->second,
          "a copy runs past its allocation");
}

Event& event_of(void* handle) {
  need_context();
  require(state.events.contains(handle), "not an event");
  return *static_cast<Event*>(handle);
}

int device_status(int device) {
  require(state.initialised, "cuInit comes first");
  return device >= 0 && device < setting("CUDA_DOUBLE_DEVICES", 1) ? 0 : invalid_device;
}

}  // namespace

int cuInit(unsigned flags) {
  state.initialised = flags == 0 && setting("CUDA_DOUBLE_DEVICES", 1) > 0;
  return flags != 0 ? invalid_value : state.initialised ? 0 : no_device;
}

int cuDriverGetVersion(int* version) {
  *version = setting("CUDA_DOUBLE_VERSION", 13000);
  return 0;
}

int cuGetErrorString(int status, const char** text) {
  *text = status == illegal_address ? "an illegal memory access was encountered" : nullptr;
  return *text != nullptr ? 0 : invalid_value;
}

int cuDeviceGetCount(int* count) {
  *count = setting("CUDA_DOUBLE_DEVICES", 1);
  return device_status(0);
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return device_status(ordinal);
}

int cuDeviceGetName(char* name, int size, int device) {
  std::snprintf(name, size, "test double");
  return device_status(device);
}

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const int capability = setting("CUDA_DOUBLE_CAPABILITY", 90);
  *value = std::map<int, int>{{16, 1}, {75, capability / 10}, {76, capability % 10}}.at(attribute);
  return device_status(device);
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int device) {
  *bytes = 4'000'000'000;
  return device_status(device);
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
  if (setting("CUDA_DOUBLE_BUSY", 0) != 0) return unavailable;
  *context = &state;
  ++state.retained;
  return device_status(device);
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  require(state.retained > 0 && state.pushed == 0, "a context is released twice, or left current");
  if (--state.retained > 0) return 0;
  require(state.allocations.empty() && state.modules.empty() && state.events.empty(), "something leaked");
  if (const char* path = std::getenv("CUDA_DOUBLE_COUNTS"))
    std::ofstream(path) << state.launches << " " << state.reads;
  return device_status(device);
}

int cuCtxPushCurrent_v2(void* context) {
  require(context == &state && state.retained > 0, "not a live context");
  ++state.pushed;
  return 0;
}

int cuCtxPopCurrent_v2(void** context) {
  need_context();
  --state.pushed;
  *context = &state;
  return 0;
}

int cuStreamSynchronize(void* stream) {
  need_context();
  state.awaited = state.queued;
  return stream == nullptr ? 0 : invalid_value;
}

int cuMemAlloc_v2(void** address, std::size_t bytes) {
  need_context();
  if (bytes == 0) return invalid_value;
  if (state.used_bytes + bytes > setting("CUDA_DOUBLE_FREE_MB", 4000) * std::size_t{1'000'000})
    return out_of_memory;
  state.used_bytes += bytes;
  char* memory = new char[bytes + 2 * guard_bytes];
  std::fill_n(memory, bytes + 2 * guard_bytes, poison);
  *address = state.allocations.emplace(memory + guard_bytes, bytes).first->first;
  return 0;
}

int cuMemFree_v2(void* address) {
  need_idle();
  const auto allocation = state.allocations.extract(static_cast<char*>(address));
  require(!allocation.empty(), "not an allocation");
  for (const char* guard : {allocation.key() - guard_bytes, allocation.key() + allocation.mapped()}) {
    require(std::count(guard, guard + guard_bytes, poison) == guard_bytes,
            "a kernel wrote outside its array");
  }
  state.used_bytes -= allocation.mapped();
  delete[](allocation.key() - guard_bytes);
  return 0;
}

int cuMemcpyHtoD_v2(void* to, const void* from, std::size_t bytes) {
  need_range(to, bytes);
  std::memcpy(to, from, bytes);
  return 0;
}

int cuMemcpyDtoH_v2(void* to, void* from, std::size_t bytes) {
  need_range(from, bytes);
  std::memcpy(to, from, bytes);
  state.awaited = state.queued;
  ++state.reads;
  return 0;
}

int cuModuleLoadData(void** module, const void* image) {
  need_context();
  char* library = nullptr;
  const long size = std::strtol(static_cast<const char*>(image), &library, 10);
  const ScratchFolder folder;
  std::ofstream(folder.path + "/module.so", std::ios::binary).write(library + 1, size);
  *module = dlopen((folder.path + "/module.so").c_str(), RTLD_NOW);
  if (*module == nullptr) return invalid_image;
  state.modules.insert(*module);
  return 0;
}

int cuModuleUnload(void* module) {
  need_idle();
  require(state.modules.erase(module) == 1, "not a module");
  return dlclose(module);
}

int cuModuleGetFunction(void** function, void* module, const char* name) {
  need_context();
  require(state.modules.contains(module), "not a module");
  *function = dlsym(module, (std::string("launch_") + name).c_str());
  return *function != nullptr ? 0 : not_found;
}

int cuLaunchKernel(void* function, unsigned blocks, unsigned blocks_y, unsigned blocks_z, unsigned threads,
                   unsigned threads_y, unsigned threads_z, unsigned shared_bytes, void* stream,
                   void** arguments, void** extra) {
  need_context();
  if (blocks == 0 || blocks > INT32_MAX || threads == 0 || threads > 1024) return invalid_value;
  require(blocks_y * blocks_z * threads_y * threads_z == 1 && shared_bytes == 0 && stream == nullptr &&
              extra == nullptr,
          "the double has one dimension, static shared memory and the default stream");
  if (static_cast<int>(++state.launches) >= setting("CUDA_DOUBLE_FAULT_AT", INT32_MAX))
    return illegal_address;
  ++state.queued;
  reinterpret_cast<void (*)(unsigned, unsigned, void**)>(function)(blocks, threads, arguments);
  return 0;
}

int cuEventCreate(void** event, unsigned flags) {
  need_context();
  *event = *state.events.insert(new Event).first;
  return flags == 0 ? 0 : invalid_value;
}

int cuEventRecord(void* event, void* stream) {
  event_of(event) = {std::chrono::steady_clock::now(), ++state.queued};
  return stream == nullptr ? 0 : invalid_value;
}

int cuEventSynchronize(void* event) {
  state.awaited = std::max(state.awaited, event_of(event).recorded);
  return 0;
}

int cuEventElapsedTime(float* milliseconds, void* start, void* end) {
  require(event_of(start).recorded > 0 && event_of(end).recorded > 0, "an event was never recorded");
  *milliseconds = std::chrono::duration<float, std::milli>(event_of(end).time - event_of(start).time).count();
  return std::max(event_of(start).recorded, event_of(end).recorded) <= state.awaited ? 0 : not_ready;
}

int cuEventDestroy_v2(void* event) {
  const Event* used = &event_of(event);
  state.events.erase(event);
  delete used;
  return 0;
}
