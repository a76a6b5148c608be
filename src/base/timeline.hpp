// The clock of a device that works behind the host.
#pragma once

#include <memory>

namespace lanewise {

class Timeline {
 public:
  using Mark = std::shared_ptr<void>;

  virtual ~Timeline() = default;
  /// The moment at which the device finishes what it has been given so far.
  virtual Mark mark() = 0;
  /// Waits for the later mark.
  virtual double seconds_between(const Mark& earlier, const Mark& later) = 0;

  /// Counted by whoever gives it kernels.
  std::size_t launches = 0;
};

}  // namespace lanewise
