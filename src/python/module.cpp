#include "python/parts.hpp"

NB_MODULE(_core, module) {
  using namespace lanewise::python;
  // A daemon thread may hold objects at exit, which is no fault of the user's.
  nanobind::set_leak_warnings(false);
  module.attr("__version__") = LANEWISE_VERSION;
  bind_context(module);
  bind_program(module);
  bind_table(module);
  bind_map(module);
  bind_kmeans(module);
  bind_tree(module);
  bind_tsne(module);
  bind_align(module);
  bind_nets(module);
  bind_butterfly(module);
  bind_sim(module);
}
