#include "compare/explain.hpp"
#include "io/json_text.hpp"
#include "page/shell.hpp"

namespace lanewise::compare {
namespace {

// clang-format off
constexpr page::Shell report_shell{"lanewise compare",
#include "embedded/page/report/report.html.inc"
,
#include "embedded/page/report/report.css.inc"
,
#include "embedded/page/report/graph.js.inc"
#include "embedded/page/report/report.js.inc"
};
// clang-format on

}  // namespace

std::string report_page(const Results& results, const std::vector<std::string>& slower) {
  Json data = results_json(results);
  data["labels"] = labels_of(results), data["slower"] = slower, data["workloads"] = Json::array();
  for (const std::string& name : workload_names(results))
    data["workloads"].push_back({{"name", name}, {"explanation", explanation(results, name)}});
  return report_shell.wrap(json_text(data), {});
}

}  // namespace lanewise::compare
