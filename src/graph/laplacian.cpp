// A node's 16 values are one cache line. An edge costs 8 bytes and one such line, which in a breadth-first
// order is mostly cached, so streaming x and y binds it. Differences keep the smallest eigenvalues in
// float32.
#include "graph/laplacian.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "graph/laplacian.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

void laplacian_kernel(const Graph& graph, const Matrix<float>& x, Matrix<float>& y, graph::Blend blend,
                      std::size_t begin, std::size_t end) {
  constexpr std::size_t line = 16, vectors = line / lanes;
  const Floats d;
  const std::size_t width = x.columns();
  const float* in = x[0];
  float* out = y[0];
  for (std::size_t node = begin; node < end; ++node) {
    const Vector factor = hn::Set(d, blend.of_product / graph.masses[node]);
    const std::span<const Graph::Edge> edges = graph[node];
    for (std::size_t first = 0; first < width; first += line) {
      Vector own[vectors], sum[vectors];
      for (std::size_t v = 0; v < vectors; ++v)
        own[v] = hn::Load(d, in + node * width + first + v * lanes), sum[v] = hn::Zero(d);
      for (const auto [to, weight] : edges) {
        for (std::size_t v = 0; v < vectors; ++v) {
          const Vector other = hn::Load(d, in + to * width + first + v * lanes);
          sum[v] = hn::MulAdd(hn::Sub(own[v], other), hn::Set(d, weight), sum[v]);
        }
      }
      for (std::size_t v = 0; v < vectors; ++v) {
        float* place = out + node * width + first + v * lanes;
        const Vector rest =
            blend.of_y == 0 ? hn::Zero(d) : hn::Mul(hn::Load(d, place), hn::Set(d, blend.of_y));
        hn::Store(hn::MulAdd(sum[v], factor, hn::MulAdd(own[v], hn::Set(d, blend.of_x), rest)), d, place);
      }
    }
  }
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(laplacian_kernel);

void graph::apply_laplacian(const Graph& graph, const Matrix<float>& x, Matrix<float>& y, Blend blend,
                            const Executor& executor) {
  executor.parallel_for(graph.nodes(), 2048, [&](std::size_t begin, std::size_t end) {
    HWY_DYNAMIC_DISPATCH(laplacian_kernel)(graph, x, y, blend, begin, end);
  });
  const auto values = static_cast<double>(x.values().size()), edges = static_cast<double>(graph.edges.size());
  Trace::count({3 * edges * static_cast<double>(x.columns()) + 5 * values, 8 * edges + 12 * values});
}

}  // namespace lanewise
#endif
