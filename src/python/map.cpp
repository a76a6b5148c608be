#include "lanewise/map.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "io/output.hpp"
#include "map/figure/figure.hpp"
#include "python/arrays.hpp"
#include "python/parts.hpp"
#include "python/table.hpp"

namespace lanewise::python {
namespace {

nb::dict map_table(const HeldTable& table, std::string label, std::vector<std::string> ignore,
                   std::vector<std::string> keep, Scale scale, std::optional<std::size_t> k,
                   double perplexity, std::size_t pca, std::optional<std::size_t> iterations, Metric metric,
                   std::uint64_t seed, std::optional<std::vector<std::string>> log, bool fills_median,
                   const Context& context) {
  const MapOptions options{
      .label = std::move(label),
      .ignore = std::move(ignore),
      .keep = std::move(keep),
      .scale = scale,
      .log = std::move(log),
      .fill = fills_median ? Fill::median : Fill::estimate,
      .k = k,
      .tsne = {
          .perplexity = perplexity, .pca = pca, .iterations = iterations, .metric = metric, .seed = seed}};
  MapResult result;
  FigureSource source;
  const std::string page = call(context, [&](const Context& c) {
    result = map(table, options, c);
    source = figure_source(table, result);
    return map_page(table, result, c);
  });

  nb::list rules;
  for (const Rule& rule : result.rules)
    rules.append(nb::make_tuple(rule.cluster, to_str(rule.text), rule.precision, rule.recall, rule.held_out,
                                to_str(rule.name), rule.stability));
  nb::dict found = to_dict(result.report);
  found["positions"] = to_array(std::move(result.layout.positions), {table.rows, 2});
  found["clusters"] = to_array(std::move(result.clusters));
  found["rules"] = rules;
  found["adjusted_rand"] = result.adjusted_rand;
  found["page"] = to_str(page);
  found["neighbors_kept"] = result.neighbors_kept;
  found["has_real_clusters"] = result.has_real_clusters;
  nb::list classes;
  for (const std::string& name : source.label.names) classes.append(to_str(name));
  found["figure_source"] = nb::make_tuple(to_str(source.title), to_str(source.label_name), classes,
                                          to_array(std::move(source.label.codes)), source.has_ramp);
  return found;
}

using RuleFields = std::tuple<std::string, std::string, double, double, double>;

/// Returns the file and the notes.
nb::tuple figure_of(const Vector<float>& positions, const Vector<std::int32_t>& clusters,
                    const std::vector<RuleFields>& rules, double neighbors_kept, bool has_real_clusters,
                    std::optional<double> adjusted_rand, std::string title, std::string label,
                    std::vector<std::string> classes, const Vector<std::int32_t>& codes, bool has_ramp) {
  MapResult result;
  result.layout.positions.assign(span_of(positions).begin(), span_of(positions).end());
  result.clusters.assign(span_of(clusters).begin(), span_of(clusters).end());
  for (const auto& [name, text, precision, recall, stability] : rules)
    result.rules.push_back({result.rules.size(), text, {}, precision, recall, true, name, stability});
  result.neighbors_kept = neighbors_kept;
  result.has_real_clusters = has_real_clusters;
  result.adjusted_rand = adjusted_rand;
  const FigureSource source{std::move(title),
                            std::move(label),
                            {std::move(classes), {span_of(codes).begin(), span_of(codes).end()}},
                            has_ramp};
  Report report;
  const std::string png = call({}, [&](const Context& context) {
    Executor executor(context);
    std::string file = draw_figure(source, result, executor);
    report = executor.report();
    return file;
  });
  return nb::make_tuple(nb::bytes(png.data(), png.size()), report.notes);
}

void write_whole(const nb::bytes& path, const nb::bytes& content) {
  const std::string_view text(content.c_str(), content.size());
  const std::string name = text_of(path);
  try {
    run_job({}, [&](const Context&) {
      OutputFile file(name);
      file.write(text);
      file.commit();
    });
  } catch (const Error& error) {
    PyErr_SetObject(PyExc_OSError, to_str(error.what()).ptr());
    throw nb::python_error();
  }
}

}  // namespace

void bind_map(nb::module_& module) {
  nb::enum_<Scale>(module, "Scale")
      .value("auto", Scale::automatic)
      .value("none", Scale::none)
      .value("standard", Scale::standard)
      .value("counts", Scale::counts);
  module.def("map", map_table, "table"_a, "label"_a, "ignore"_a, "keep"_a, "scale"_a, "k"_a.none(),
             "perplexity"_a, "pca"_a, "iterations"_a.none(), "metric"_a, "seed"_a, "log"_a.none(),
             "fills_median"_a, "context"_a);
  module.def("figure", figure_of, "positions"_a, "clusters"_a, "rules"_a, "neighbors_kept"_a,
             "has_real_clusters"_a, "adjusted_rand"_a.none(), "title"_a, "label"_a, "classes"_a, "codes"_a,
             "has_ramp"_a);
  module.def("write_whole", write_whole, "path"_a, "content"_a);
}

}  // namespace lanewise::python
