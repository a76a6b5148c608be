#include "lanewise/kmeans.hpp"

#include "python/arrays.hpp"
#include "python/parts.hpp"

namespace lanewise::python {
namespace {

nb::dict clustering_to_dict(KMeansResult result, std::size_t columns) {
  nb::dict found = to_dict(result.report);
  found["labels"] = to_array(std::move(result.labels));
  found["centers"] = to_array(std::move(result.centers), {result.k, columns});
  found["inertia"] = result.inertia;
  found["iterations"] = result.iterations;
  return found;
}

nb::dict find_clusters(const DataView& data, std::size_t k, std::optional<MatrixView> init,
                       std::optional<std::size_t> starts, std::size_t max_iterations, double tolerance,
                       std::uint64_t seed, Metric metric, const Vector<double>& weights,
                       const Context& context) {
  const KMeansOptions options{k, init, max_iterations, tolerance, seed, starts, metric, span_of(weights)};
  return clustering_to_dict(call(context, [&](const Context& c) { return kmeans(data, options, c); }),
                            data.columns());
}

nb::dict assign_rows(const DataView& data, const MatrixView& centers, Metric metric,
                     const Vector<double>& weights, const Context& context) {
  const AssignOptions options{metric, span_of(weights)};
  return clustering_to_dict(
      call(context, [&](const Context& c) { return assign_to_centers(data, centers, options, c); }),
      data.columns());
}

nb::object measure_rows(const DataView& data, const MatrixView& centers, Metric metric,
                        const Context& context) {
  return to_array(
      call(context, [&](const Context& c) { return distances_to_centers(data, centers, metric, c); }),
      {data.rows(), centers.rows});
}

}  // namespace

void bind_kmeans(nb::module_& module) {
  module.def("kmeans", find_clusters, "data"_a, "k"_a, "init"_a.none(), "starts"_a.none(), "max_iterations"_a,
             "tolerance"_a, "seed"_a, "metric"_a, "weights"_a.none(), "context"_a);
  module.def("assign_to_centers", assign_rows, "data"_a, "centers"_a, "metric"_a, "weights"_a.none(),
             "context"_a);
  module.def("distances_to_centers", measure_rows, "data"_a, "centers"_a, "metric"_a, "context"_a);
}

}  // namespace lanewise::python
