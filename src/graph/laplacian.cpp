// A node's 16 values are one cache line. An edge costs 8 bytes and one such line, which in a breadth-first
// order is mostly cached; waiting for it and instruction issue bind. Differences keep the smallest
// eigenvalues in float32.
#include "graph/laplacian.hpp"

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "graph/laplacian.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

constexpr std::size_t row_line = 16;

/// One line of each row. `Width` is 0 unless it is known, which saves a multiplication for each edge.
template <std::size_t Width, bool ReadsY>
void laplacian_line(const Graph& graph, const float* x, float* y, std::size_t any_width, graph::Blend blend,
                    std::size_t begin, std::size_t end) {
  constexpr std::size_t vectors = row_line / lanes;
  const Floats d;
  const std::size_t width = Width > 0 ? Width : any_width, *starts = graph.starts.data();
  const float* masses = graph.masses.data();
  const Graph::Edge *edges = graph.edges.data(), *edge = edges + starts[begin];
  const std::size_t ahead = std::min<std::size_t>(graph.edges.size() - starts[end], 48);
  for (std::size_t node = begin; node < end; ++node, y += width) {
    Vector own[vectors], sum[vectors];
    for (std::size_t v = 0; v < vectors; ++v)
      own[v] = hn::Load(d, x + node * width + v * lanes), sum[v] = hn::Zero(d);
    for (const Graph::Edge* last = edges + starts[node + 1]; edge != last; ++edge) {
      __builtin_prefetch(x + edge[ahead].to * width);
      const float* other = x + edge->to * width;
      for (std::size_t v = 0; v < vectors; ++v)
        sum[v] =
            hn::MulAdd(hn::Sub(own[v], hn::Load(d, other + v * lanes)), hn::Set(d, edge->weight), sum[v]);
    }
    const Vector factor = hn::Set(d, blend.of_product / masses[node]);
    for (std::size_t v = 0; v < vectors; ++v) {
      const Vector rest = ReadsY ? hn::Mul(hn::Load(d, y + v * lanes), hn::Set(d, blend.of_y)) : hn::Zero(d);
      hn::Store(hn::MulAdd(sum[v], factor, hn::MulAdd(own[v], hn::Set(d, blend.of_x), rest)), d,
                y + v * lanes);
    }
  }
}

void laplacian_kernel(const Graph& graph, const Matrix<float>& x, float* y, graph::Blend blend,
                      std::size_t begin, std::size_t end) {
  const std::size_t width = x.columns();
  const auto apply = blend.of_y == 0     ? laplacian_line<0, false>
                     : width == row_line ? laplacian_line<row_line, true>
                                         : laplacian_line<0, true>;
  for (std::size_t first = 0; first < width; first += row_line)
    apply(graph, x[0] + first, y + first, width, blend, begin, end);
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(laplacian_kernel);

void graph::apply_laplacian(const Graph& graph, const Matrix<float>& x, float* y, Blend blend,
                            std::size_t begin, std::size_t end) {
  HWY_DYNAMIC_DISPATCH(laplacian_kernel)(graph, x, y, blend, begin, end);
}

}  // namespace lanewise
#endif
