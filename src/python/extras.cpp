#include "python/extras.hpp"

#include <fmt/core.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "io/assemble.hpp"
#include "python/table.hpp"

namespace lanewise::python {
namespace {

/// A sheet is typed by hand as text is, with titles and stray cells, so the reader of text takes it on.
Table parse_sheet(const Source& source, std::string cells, const ReadOptions& given) {
  const auto text = std::make_shared<std::string>(std::move(cells));
  const ReadOptions options{
      .delimiter = '\t', .decimal = given.decimal.value_or('.'), .header = given.header, .skip = given.skip};
  return parse_source({source.name, *text, text}, options, {});
}

Table share_table(const nb::object& held) {
  Table table = nb::cast<const HeldTable&>(held);
  hold(table, std::shared_ptr<PyObject>(held.inc_ref().ptr(), [](PyObject* object) {
         const nb::gil_scoped_acquire gil;
         Py_DECREF(object);
       }));
  return table;
}

}  // namespace

Table read_with_python(nb::handle read, std::string_view extra, const Source& source,
                       const FileOptions& options) {
  const nb::object found = read(extra, nb::bytes(source.bytes.data(), source.bytes.size()),
                                to_str(source.name), to_str(options.sheet), options.decimal.value_or('.'));
  const nb::object cells = found[0];
  Table table = nb::isinstance<nb::str>(cells) ? parse_sheet(source, nb::cast<std::string>(cells), options)
                                               : share_table(cells);
  const auto notes = nb::cast<std::vector<std::string>>(found[1]);
  table.report.notes.insert(table.report.notes.begin(), notes.begin(), notes.end());
  return table;
}

}  // namespace lanewise::python
