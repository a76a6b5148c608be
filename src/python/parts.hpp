// Each part adds its functions to the module. python/lanewise/_core.pyi declares them for type checkers.
#pragma once

#include <nanobind/nanobind.h>

namespace lanewise::python {

void bind_context(nanobind::module_& module);
void bind_program(nanobind::module_& module);
void bind_table(nanobind::module_& module);
void bind_map(nanobind::module_& module);
void bind_kmeans(nanobind::module_& module);
void bind_tree(nanobind::module_& module);
void bind_tsne(nanobind::module_& module);
void bind_align(nanobind::module_& module);
void bind_nets(nanobind::module_& module);
void bind_butterfly(nanobind::module_& module);
void bind_sim(nanobind::module_& module);

}  // namespace lanewise::python
