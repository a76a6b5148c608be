// A net's stay on a device. The heap goes there whole, and comes back whole.
#pragma once

#include <deque>
#include <memory>

#include "gpu/device.hpp"
#include "nets/compile/code.hpp"
#include "nets/run/referee.hpp"

namespace lanewise::nets {

class DeviceReducer {
 public:
  explicit DeviceReducer(gpu::FoundDevice found) : device_(std::move(found)) {}

  const std::string& id() const { return device_.info().id; }

  void forget_heap() { chunks_.clear(); }
  void foresee(const Programs& programs);
  /// Works off the worker's pairs. Its stamps go up by
  /// `stamp_step`. If the device proves too small, the net is whole on the host.
  void reduce(const std::shared_ptr<const Program>& program, Worker& worker, Port stamp_step,
              Referee& referee, const Executor& executor);

 private:
  /// The device knows each program by a name, which must outlive it.
  std::deque<std::string> names_;
  gpu::Device device_;
  Programs programs_;
  /// The first two rows of the kernel's `lists`: what is left of each item's chunk.
  std::vector<std::uint32_t> chunks_;
  std::string text_;
};

}  // namespace lanewise::nets
