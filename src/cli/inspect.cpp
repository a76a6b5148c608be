#include <fmt/core.h>

#include <algorithm>

#include "base/words.hpp"
#include "cli/table_input.hpp"
#include "gpu/choose.hpp"
#include "io/cells.hpp"
#include "io/column.hpp"
#include "io/column_names.hpp"
#include "io/summary.hpp"

namespace lanewise::cli {
namespace {

struct Inspect {
  CommonOptions common;
  TableInput input;

  void operator()() {
    Run run(common, input.paths());
    gpu::require_cpu(common.context, "inspect");
    const Table table = input.read(run);
    if (!input.options.label.empty()) find_column(table, input.options.label, "--label");
    for (const std::string& name : input.options.ignore) find_column(table, name, "--ignore");
    for (const std::string& name : input.options.keep) find_column(table, name, "--keep");
    const auto summaries = run.executor().timed("summary", [&] { return summarize(table, run.executor()); });

    Json keys = {{"rows", table.rows}, {"columns", Json::array()}};
    const auto annotations = std::ranges::count_if(table.columns, &Column::is_annotation);
    std::string text = fmt::format("{}: {} rows, {} columns{}\n{:<30} {:<8} {:>8}  values\n", table.source,
                                   table.rows, std::ssize(table.columns) - annotations,
                                   annotations > 0 ? " and " + counted(annotations, "annotation") : "",
                                   "name", "type", "missing");
    for (std::size_t c = 0; c < table.columns.size(); ++c) {
      const Column& column = table.columns[c];
      const ColumnSummary& summary = summaries[c];
      const char* type = type_name(column);
      Json entry = {{"name", column.name}, {"type", type}, {"missing", summary.missing}};
      std::string values;
      if (column.type == ColumnType::number) {
        const bool any = summary.min <= summary.max;
        for (const auto& [key, value] :
             {std::pair("min", summary.min), {"max", summary.max}, {"mean", summary.mean}}) {
          entry[key] = any ? Json(value) : Json();
        }
        if (any)
          values = fmt::format("{:.12g} to {:.12g}, mean {:.6g}", summary.min, summary.max, summary.mean);
        if (summary.infinite > 0) values += fmt::format(" and {} infinite", summary.infinite);
      }
      if (column.type == ColumnType::category) values = counted(column.levels.size(), "kind") + ", ";
      if (column.type != ColumnType::number)
        values += fmt::format("first '{}'", excerpt(cell_text(column, 0)));
      if (column.is_annotation) values += " (annotation)";
      keys[column.is_annotation ? "annotations" : "columns"].push_back(entry);
      text += fmt::format("{:<30} {:<8} {:>8}  {}\n", excerpt(column.name), type, summary.missing, values);
    }
    run.finish(keys, text);
  }
};

}  // namespace

Command inspect_command() {
  const auto job = std::make_shared<Inspect>();
  Command command{
      "inspect", "Show how a table is understood", "lanewise inspect examples/garden.csv", {}, [job] {
        (*job)();
      }};
  job->input.declare(command);
  command.leave_out({"--log", "--fill"});
  job->common.declare_with_report(command);
  return command;
}

}  // namespace lanewise::cli
