// What the driver needs of one of the NAS Parallel Benchmarks.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/buffer.hpp"
#include "base/executor.hpp"

namespace lanewise::npb {

constexpr std::string_view class_letters = "SWABC";

/// It is set up for the executor's device, or the CPU, and keeps the executor.
class Benchmark {
 public:
  virtual ~Benchmark() = default;

  /// Back to the start; not timed.
  virtual void reset() {}
  /// The timed part. It waits for a device.
  virtual void run(std::size_t iterations) = 0;
  virtual std::vector<double> values() = 0;
};

struct Problem {
  /// Such as "64 x 64 x 64".
  std::string size;
  std::size_t iterations;
  /// By the official formula.
  double operations;
  /// About as much as it allocates.
  double bytes;
  /// Of the values, and the relative difference that they may have from their references.
  std::vector<std::string> names;
  double tolerance;
  std::function<std::unique_ptr<Benchmark>(const Executor&)> make;
  /// Empty if references.txt has them.
  std::vector<double> references = {};
  /// Two values are then the parts of one number.
  bool is_complex = false;
  /// For a roofline. The bytes are those of each pass over an array that the method makes.
  Work work = {};
};

/// Each takes a class's place in `class_letters`.
Problem ep_problem(std::size_t size);
Problem cg_problem(std::size_t size);
Problem mg_problem(std::size_t size);
Problem ft_problem(std::size_t size);
Problem is_problem(std::size_t size);
Problem bt_problem(std::size_t size);
Problem sp_problem(std::size_t size);
Problem lu_problem(std::size_t size);

/// The one or the other, by the executor's device.
template <class OnCpu, class OnDevice, class... Arguments>
auto maker(Arguments... arguments) {
  return [=](const Executor& executor) -> std::unique_ptr<Benchmark> {
    if (executor.device() != nullptr) return std::make_unique<OnDevice>(executor, arguments...);
    return std::make_unique<OnCpu>(executor, arguments...);
  };
}

}  // namespace lanewise::npb
