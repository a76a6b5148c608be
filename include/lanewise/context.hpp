// What every call shares: where it runs, how it reports, and how it fails.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise {

/// A failure that is not the caller's fault, such as a full disk.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Data or options that cannot be used. The message names the place, the cause and the remedy.
class InputError : public Error {
 public:
  using Error::Error;
};

/// Thrown soon after `Context::cancel` turns true.
class Cancelled : public Error {
 public:
  Cancelled() : Error("interrupted") {}
};

struct Context {
  /// "cpu", "cuda[:N]", "opencl[:N]", "fpga-sim", or "auto" for a GPU when there is one and the job is large.
  /// A named device that is missing or too small is an error. Files are always read on the CPU.
  std::string device = "auto";
  /// 0 takes the cores this process may use. Results do not depend on it.
  int threads = 0;
  /// Told of each long task's progress, from 0 to 1, on the calling thread.
  std::function<void(std::string_view task, double fraction)> progress = {};
  /// Set it from any thread or a signal handler to stop the call.
  const std::atomic<bool>* cancel = nullptr;
};

struct Stage {
  std::string name;
  double seconds = 0;
};

/// What a job took of an FPGA core.
struct CoreUse {
  std::uint64_t cycles = 0;
  /// In both directions.
  std::uint64_t link_bytes = 0;
  /// The part of the stages' time that went to simulating it.
  double simulator_seconds = 0;
};

/// How a result came about.
struct Report {
  /// Where the heavy steps ran, such as "cpu" or "cuda:0".
  std::string device;
  std::vector<Stage> stages;
  /// What the user should know: choices made for them, and doubts.
  std::vector<std::string> notes;
  std::optional<CoreUse> core = {};
};

}  // namespace lanewise
