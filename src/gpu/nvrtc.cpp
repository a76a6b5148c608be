#include "gpu/nvrtc.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpu/driver.hpp"

namespace lanewise::gpu {
namespace {

Library load_nvrtc(int driver_major) {
  constexpr int oldest = 12;
  if (driver_major < oldest) {
    throw Error(fmt::format("the NVIDIA driver is for CUDA {}; update it to one for {} or later",
                            driver_major, oldest));
  }
  const std::string remedy = fmt::format(
      "install NVRTC {0} (NVIDIA's cuda-nvrtc package) and put its folder on LD_LIBRARY_PATH, or use "
      "--device opencl",
      driver_major);
  for (int major = driver_major; major >= oldest; --major) {
    try {
      return {fmt::format("libnvrtc.so.{}", major), remedy};
    } catch (const Error&) {
      continue;
    }
  }
  throw Error(fmt::format("libnvrtc.so.{} was not found; {}", driver_major, remedy));
}

void check(int status) {
  if (status != 0) throw BuildFailure(fmt::format("NVRTC failed with status {}", status));
}

}  // namespace

Nvrtc::Nvrtc(int driver_major) : api_{load_nvrtc(driver_major)} {}

std::string Nvrtc::version() const {
  int major = 0, minor = 0;
  check(api_.nvrtcVersion(&major, &minor));
  return fmt::format("{}.{}", major, minor);
}

std::string Nvrtc::architecture_for(int capability) const {
  int count = 0;
  check(api_.nvrtcGetNumSupportedArchs(&count));
  std::vector<int> known(count);
  check(api_.nvrtcGetSupportedArchs(known.data()));
  std::erase_if(known, [&](int architecture) { return architecture > capability; });
  if (known.empty()) return "";
  const int nearest = std::ranges::max(known);
  return fmt::format("{}_{}", nearest == capability ? "sm" : "compute", nearest);
}

Nvrtc::Output Nvrtc::compile(const std::string& source, const std::string& architecture,
                             std::vector<const char*> options) const {
  void* program = nullptr;
  check(api_.nvrtcCreateProgram(&program, source.c_str(), "prelude", 0, nullptr, nullptr));
  const Handle owner(program, [this](void* made) { api_.nvrtcDestroyProgram(&made); });
  const std::string target = "--gpu-architecture=" + architecture;
  // Denormal floats would cost each quick root and quotient three more instructions.
  options.insert(options.end(), {"--ftz=true", target.c_str()});
  const int status = api_.nvrtcCompileProgram(program, static_cast<int>(options.size()), options.data());
  const auto fetch = [&](auto get_size, auto get) {
    std::size_t size = 0;
    check(get_size(program, &size));
    std::string bytes(size, '\0');
    check(get(program, bytes.data()));
    return bytes;
  };
  Output output;
  output.log = fetch(api_.nvrtcGetProgramLogSize, api_.nvrtcGetProgramLog);
  std::erase(output.log, '\0');
  if (status != 0) throw BuildFailure(output.log);
  output.ptx = fetch(api_.nvrtcGetPTXSize, api_.nvrtcGetPTX);
  output.binary =
      architecture.starts_with("sm_") ? fetch(api_.nvrtcGetCUBINSize, api_.nvrtcGetCUBIN) : output.ptx;
  return output;
}

}  // namespace lanewise::gpu
