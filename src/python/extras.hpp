// Letting Python's libraries read the formats that the wheel's extras cover.
#pragma once

#include "io/parse.hpp"
#include "python/call.hpp"

namespace lanewise::python {

/// Needs the GIL. `read` is the function of that name in python/lanewise/_extras.py.
Table read_with_python(nb::handle read, std::string_view extra, const Source& source,
                       const FileOptions& options);

}  // namespace lanewise::python
