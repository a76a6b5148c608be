// lanewise's own declarations of the CUDA calls, against NVIDIA's headers.
#include <gtest/gtest.h>

#include "gpu/cuda_api.hpp"

#if __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>

namespace lanewise::test {
namespace {

/// Whether two types are passed alike: the same size and register class, and so for what they point to.
template <class Ours, class Theirs>
constexpr bool alike() {
  using Target = std::remove_pointer_t<Ours>;
  if constexpr (std::is_pointer_v<Ours> && !std::is_void_v<Target>) {
    return std::is_pointer_v<Theirs> && alike<Target, std::remove_pointer_t<Theirs>>();
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): the size of a handle is meant.
    return sizeof(Ours) == sizeof(Theirs) &&
           std::is_floating_point_v<Ours> == std::is_floating_point_v<Theirs>;
  }
}

template <class... Ours, class Status, class... Theirs>
constexpr bool same_call(Status (* /*theirs*/)(Theirs...), int (* /*ours*/)(Ours...)) {
  return alike<int, Status>() && (alike<Ours, Theirs>() && ...);
}

#define AS_TEXT(name) #name
#define AS_THE_HEADER_NAMES(name) AS_TEXT(name)
// The header renames a call to its current version. Only the timer's is left old, for drivers before 12.8.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a function.
#define CHECK_CALL(name, ...)                                                              \
  static_assert(same_call(decltype(&name){}, static_cast<int (*)(__VA_ARGS__)>(nullptr))); \
  if (std::string(#name) != "cuEventElapsedTime") {                                        \
    EXPECT_STREQ(#name, AS_THE_HEADER_NAMES(name));                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

TEST(CudaHeaders, DeclareWhatLanewiseCalls) {
  LANEWISE_CUDA_CALLS(CHECK_CALL)
  LANEWISE_NVRTC_CALLS(CHECK_CALL)
  static_assert(!same_call(decltype(&cuMemAlloc){}, static_cast<int (*)(unsigned*, std::size_t)>(nullptr)));
  EXPECT_STRNE("cuMemAlloc", AS_THE_HEADER_NAMES(cuMemAlloc));
  EXPECT_EQ(gpu::cuda::out_of_memory, CUDA_ERROR_OUT_OF_MEMORY);
  EXPECT_EQ(gpu::cuda::no_device, CUDA_ERROR_NO_DEVICE);
  EXPECT_EQ(gpu::cuda::multiprocessor_count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  EXPECT_EQ(gpu::cuda::capability_major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  EXPECT_EQ(gpu::cuda::capability_minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

}  // namespace
}  // namespace lanewise::test
#else
TEST(CudaHeaders, DeclareWhatLanewiseCalls) { GTEST_SKIP() << "NVIDIA's headers are not installed"; }
#endif
