// Brings a net to its normal form, and chooses where: a small net is interpreted, and a longer one gets
// machine code and threads. Those beat a GPU even on wide nets, so a device is used only if it is named.
#pragma once

#include <deque>
#include <memory>

#include "base/executor.hpp"
#include "nets/compile/code.hpp"
#include "nets/run/mergers.hpp"

namespace lanewise::nets {

class DeviceReducer;

/// Only tests change these.
struct Tuning {
  /// Interactions between a thread's looks at the others, and at the limits.
  std::size_t stretch = 8192;
  std::size_t interpreted_stretches = 2;
  bool uses_machine_code = true;
};

class Reducer {
 public:
  /// With `rounds`, it stays with one thread and the interpreter.
  Reducer(const std::string& device, std::size_t max_memory, Dice& dice, Rounds* rounds, Tuning tuning,
          Referee& referee, Executor& executor);
  ~Reducer();

  /// A net is built with this one.
  Worker& worker() { return workers_.front(); }
  /// The device that has been used, if any, and else "cpu".
  const std::string& device_used() const { return device_used_; }

  bool has_device() const { return on_device_ != nullptr; }
  /// Lets a device compile once for all of these.
  void foresee(const Programs& programs);
  /// After an error the pairs are gone, and the rest of the heap is sound.
  void reduce(std::shared_ptr<const Program> program);
  /// Fires each of the worker's pairs `times` times, which is 0 or 1, and leaves it only active pairs.
  void fire_each(std::shared_ptr<const Program> program, int times);
  /// Frees everything.
  void clear();

 private:
  void take_program(std::shared_ptr<const Program> program);
  Stop run(Worker& worker, std::size_t budget);
  void work_on_cpu();
  void work_together(std::size_t stretch);

  std::string device_used_ = "cpu";
  std::size_t max_memory_;
  Dice& dice_;
  Rounds* rounds_;
  Tuning tuning_;
  Referee& referee_;
  Executor& executor_;
  std::unique_ptr<Heap> heap_;
  std::deque<Worker> workers_;
  Mergers mergers_;
  std::shared_ptr<const Program> program_;
  std::function<Stop(Worker&)> machine_code_;
  std::unique_ptr<DeviceReducer> on_device_;
};

}  // namespace lanewise::nets
