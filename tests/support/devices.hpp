// A fixture that runs a test once on each CUDA or OpenCL device that this machine has.
#pragma once

#include <gtest/gtest.h>

#include "gpu/array.hpp"
#include "gpu/choose.hpp"

namespace lanewise::test {

inline std::vector<std::string> device_ids() {
  std::vector<std::string> ids;
  for (const DeviceInfo& device : devices()) {
    if (device.id != "cpu" && device.id != "fpga-sim" && device.problem.empty()) ids.push_back(device.id);
  }
  return ids;
}

class EachDevice : public testing::TestWithParam<std::string> {
 protected:
  EachDevice() {
    context.device = GetParam();
    executor.attach(device, device.driver(), GetParam());
  }

  gpu::FoundDevice found() const { return gpu::choose_device(GetParam()).value_or(gpu::FoundDevice()); }

  /// Oclgrind and compute-sanitizer take only small sizes.
  bool is_slow() const {
    return device.info().kind == "simulator" || std::getenv("LANEWISE_SMALL_TESTS") != nullptr;
  }
  std::vector<std::size_t> sizes(std::vector<std::size_t> small,
                                 const std::vector<std::size_t>& large) const {
    if (!is_slow()) small.insert(small.end(), large.begin(), large.end());
    return small;
  }

  gpu::Floats upload(const Matrix<float>& values) { return {device, values}; }
  gpu::Indices upload(const std::vector<std::uint32_t>& values) { return {device, values}; }

  gpu::Device device{found()};
  Executor executor;
  Context context;
};

template <class T>
std::vector<T> values_of(const gpu::Array<T>& array) {
  const Matrix<T> values = array.read();
  return {values.values().begin(), values.values().end()};
}

}  // namespace lanewise::test

/// Declares a suite whose TEST_Ps run on every device. With no device, GoogleTest fails the suite.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a class.
#define LANEWISE_DEVICE_SUITE(Suite)                                                                        \
  class Suite : public lanewise::test::EachDevice {};                                                       \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(lanewise::test::device_ids()), [](const auto& id) { \
    return std::string(id.param).erase(id.param.find(':'), 1);                                              \
  })
// NOLINTEND(bugprone-macro-parentheses)
