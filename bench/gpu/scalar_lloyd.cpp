// One iteration of Lloyd's algorithm as a textbook has it: the baseline of one scalar core.
#include <cstddef>
#include <limits>
#include <vector>

extern "C" void scalar_lloyd(const float* points, std::size_t rows, std::size_t columns, float* centers,
                             std::size_t k) {
  std::vector<double> sums(k * columns), sizes(k);
  for (const float* point = points; point < points + rows * columns; point += columns) {
    float least = std::numeric_limits<float>::max();
    std::size_t nearest = 0;
    for (std::size_t center = 0; center < k; ++center) {
      float distance = 0;
      for (std::size_t c = 0; c < columns; ++c) {
        const float difference = point[c] - centers[center * columns + c];
        distance += difference * difference;
      }
      nearest = distance < least ? center : nearest;
      least = distance < least ? distance : least;
    }
    ++sizes[nearest];
    for (std::size_t c = 0; c < columns; ++c) sums[nearest * columns + c] += point[c];
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (sizes[i / columns] > 0) centers[i] = static_cast<float>(sums[i] / sizes[i / columns]);
  }
}
