#include "python/call.hpp"

#include <unistd.h>

#include <chrono>
#include <future>

namespace lanewise::python {
namespace {

template <class Wait>
void without_gil(const Wait& wait) {
  PyThreadState* state = PyEval_SaveThread();
  wait();
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // Before 3.14, Python ends a daemon thread at exit by unwinding it, which would abort the process here.
    for (;;) pause();
  }
}

}  // namespace

void run_job(Context context, const std::function<void(const Context&)>& job) {
  std::atomic<bool> cancel = false;
  context.cancel = &cancel;
  // Python runs signal handlers only on its main thread, so the caller's must stay free to ask for them.
  std::future<void> outcome = std::async(std::launch::async, [&] { job(context); });
  for (bool done = false; !done;) {
    without_gil([&] { done = outcome.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready; });
    if (PyErr_CheckSignals() != 0) {
      cancel = true;
      without_gil([&] { outcome.wait(); });
      throw nb::python_error();
    }
  }
  outcome.get();
}

void run_here(const std::function<void()>& job) {
  std::packaged_task<void()> task(std::cref(job));
  without_gil([&] { task(); });
  task.get_future().get();
}

nb::str to_str(std::string_view text) {
  PyObject* decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(decoded);
}

nb::dict to_dict(const Report& report) {
  nb::dict stages, result;
  nb::list notes;
  for (const Stage& stage : report.stages) stages[to_str(stage.name)] = stage.seconds;
  for (const std::string& note : report.notes) notes.append(to_str(note));
  result["device"] = to_str(report.device);
  result["stages"] = stages;
  result["notes"] = notes;
  return result;
}

}  // namespace lanewise::python
