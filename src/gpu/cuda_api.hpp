// The calls that lanewise makes of the CUDA driver API and NVRTC, so that it builds without the toolkit.
// tests/gpu/cuda_headers_test.cpp holds them against NVIDIA's headers.
#pragma once

#include <cstddef>

#include "base/library.hpp"

// Each returns a status. Handles and 64-bit device addresses are void*.
#define LANEWISE_CUDA_CALLS(X)                                                                          \
  X(cuInit, unsigned)                                                                                   \
  X(cuDriverGetVersion, int*)                                                                           \
  X(cuGetErrorString, int, const char**)                                                                \
  X(cuDeviceGetCount, int*)                                                                             \
  X(cuDeviceGet, int*, int)                                                                             \
  X(cuDeviceGetName, char*, int, int)                                                                   \
  X(cuDeviceGetAttribute, int*, int, int)                                                               \
  X(cuDeviceTotalMem_v2, std::size_t*, int)                                                             \
  X(cuDevicePrimaryCtxRetain, void**, int)                                                              \
  X(cuDevicePrimaryCtxRelease_v2, int)                                                                  \
  X(cuCtxPushCurrent_v2, void*)                                                                         \
  X(cuCtxPopCurrent_v2, void**)                                                                         \
  X(cuStreamSynchronize, void*)                                                                         \
  X(cuMemAlloc_v2, void**, std::size_t)                                                                 \
  X(cuMemFree_v2, void*)                                                                                \
  X(cuMemcpyHtoD_v2, void*, const void*, std::size_t)                                                   \
  X(cuMemcpyDtoH_v2, void*, void*, std::size_t)                                                         \
  X(cuModuleLoadData, void**, const void*)                                                              \
  X(cuModuleUnload, void*)                                                                              \
  X(cuModuleGetFunction, void**, void*, const char*)                                                    \
  X(cuLaunchKernel, void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, \
    void**, void**)                                                                                     \
  X(cuEventCreate, void**, unsigned)                                                                    \
  X(cuEventRecord, void*, void*)                                                                        \
  X(cuEventSynchronize, void*)                                                                          \
  X(cuEventElapsedTime, float*, void*, void*)                                                           \
  X(cuEventDestroy_v2, void*)

#define LANEWISE_NVRTC_CALLS(X)                                                                        \
  X(nvrtcVersion, int*, int*)                                                                          \
  X(nvrtcGetNumSupportedArchs, int*)                                                                   \
  X(nvrtcGetSupportedArchs, int*)                                                                      \
  X(nvrtcCreateProgram, void**, const char*, const char*, int, const char* const*, const char* const*) \
  X(nvrtcCompileProgram, void*, int, const char* const*)                                               \
  X(nvrtcGetProgramLogSize, void*, std::size_t*)                                                       \
  X(nvrtcGetProgramLog, void*, char*)                                                                  \
  X(nvrtcGetCUBINSize, void*, std::size_t*)                                                            \
  X(nvrtcGetCUBIN, void*, char*)                                                                       \
  X(nvrtcGetPTXSize, void*, std::size_t*)                                                              \
  X(nvrtcGetPTX, void*, char*)                                                                         \
  X(nvrtcDestroyProgram, void**)

namespace lanewise::gpu {

namespace cuda {
constexpr int out_of_memory = 2, no_device = 100;
constexpr int multiprocessor_count = 16, capability_major = 75, capability_minor = 76;
}  // namespace cuda

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument names a member.
#define LANEWISE_FIND_CALL(name, ...) int (*name)(__VA_ARGS__) = library.find<int(__VA_ARGS__)>(#name);

struct CudaApi {
  Library library;
  LANEWISE_CUDA_CALLS(LANEWISE_FIND_CALL)
};

struct NvrtcApi {
  Library library;
  LANEWISE_NVRTC_CALLS(LANEWISE_FIND_CALL)
};

#undef LANEWISE_FIND_CALL

}  // namespace lanewise::gpu
