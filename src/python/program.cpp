#include "cli/program.hpp"

#include <nanobind/stl/vector.h>

#include <string>

#include "python/extras.hpp"
#include "python/parts.hpp"

namespace lanewise::python {
namespace {

/// With Python's errors as those that the program reports.
Table read_for_program(nb::handle read, std::string_view extra, const Source& source,
                       const FileOptions& options) {
  try {
    return read_with_python(read, extra, source, options);
  } catch (const nb::python_error& error) {
    if (error.matches(PyExc_KeyboardInterrupt)) throw Cancelled();
    if (error.matches(PyExc_MemoryError)) throw std::bad_alloc();
    throw InputError(nb::str(error.value()).c_str());
  }
}

int run_as_program(const std::vector<nb::bytes>& arguments, nb::handle read_extra) {
  std::vector<std::string> words{"lanewise"};
  for (const nb::bytes& argument : arguments) words.emplace_back(argument.c_str());
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return cli::run_program(static_cast<int>(words.size()), pointers.data(),
                          std::bind_front(read_for_program, read_extra));
}

}  // namespace

void bind_program(nb::module_& module) {
  module.def("run_program", run_as_program, "arguments"_a, "read_extra"_a);
}

}  // namespace lanewise::python
