// Calling the library from Python: other threads go on, and signals are answered.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <string>
#include <string_view>
#include <type_traits>

#include "lanewise/context.hpp"

namespace lanewise::python {

namespace nb = nanobind;
using namespace nb::literals;

/// Runs `job` on a thread of its own, without the GIL, so it must take the GIL to touch a Python object.
/// If a signal's handler raises, as Ctrl-C's does, the job is cancelled and that exception goes on.
void run_job(Context context, const std::function<void(const Context&)>& job);

/// For a job too short to be worth a thread: it runs on this one, without the GIL.
void run_here(const std::function<void()>& job);

/// `run_job`, with the job's result.
template <class Job>
auto call(const Context& context, const Job& job) {
  std::invoke_result_t<Job, const Context&> result;
  run_job(context, [&](const Context& cancellable) { result = job(cancellable); });
  return result;
}

inline std::string text_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

/// Bytes that are not UTF-8, as in a file's name, are replaced.
nb::str to_str(std::string_view text);

/// The start of every result: a dict with the report's `device`, `stages` and `notes`.
nb::dict to_dict(const Report& report);

}  // namespace lanewise::python
