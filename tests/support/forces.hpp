// What any back end's t-SNE steps are held to: their formulas, summed plainly in float64.
#pragma once

#include <gtest/gtest.h>

#include <map>

#include "support/data.hpp"
#include "tsne/affinities.hpp"
#include "tsne/update.hpp"

namespace lanewise::test {

inline double exact_repulsion(const Matrix<float>& y, Matrix<double>& push) {
  double z = 0;
  for (std::size_t i = 0; i < y.rows(); ++i) {
    for (std::size_t j = 0; j < y.rows(); ++j) {
      const double dx = double{y[i][0]} - y[j][0], dy = double{y[i][1]} - y[j][1],
                   q = 1 / (1 + dx * dx + dy * dy);
      z += i == j ? 0 : q;
      push[i][0] += q * q * dx;
      push[i][1] += q * q * dy;
    }
  }
  return z;
}

inline void expect_repulsion(const Matrix<float>& y, const Matrix<float>& push, double z, double force_error,
                             double z_error) {
  Matrix<double> wanted(y.rows(), 2, 0.0);
  EXPECT_NEAR(z / exact_repulsion(y, wanted), 1, z_error) << bounds_of(y).span();
  EXPECT_LT(relative_error(push, wanted), force_error) << bounds_of(y).span();
}

inline Matrix<float> map_of_span(std::size_t rows, float span) {
  Matrix<float> y = blobs(rows, 2, 6, 3, 3);
  const float scale = span / bounds_of(y).span();
  for (float& value : y.values()) value *= scale;
  return y;
}

inline Matrix<double> exact_attraction(const Affinities& p, const Matrix<float>& y) {
  Matrix<double> pull(p.rows(), 2, 0.0);
  for (std::size_t i = 0; i < p.rows(); ++i) {
    for (const auto [j, value] : p[i]) {
      for (const int axis : {0, 1})
        pull[i][axis] += value * (y[i][axis] - y[j][axis]) / (1 + squared_distance(y[i], y[j], 2));
    }
  }
  return pull;
}

inline double exact_divergence(const Affinities& p, const Matrix<float>& y, double z) {
  double sum = 0;
  for (std::size_t i = 0; i < p.rows(); ++i) {
    for (const auto [j, value] : p[i])
      sum += value > 0 ? value * std::log(value * z * (1 + squared_distance(y[i], y[j], 2))) : 0;
  }
  return sum;
}

/// `calibrated` turns squared distances into probabilities of perplexity 30.
void expect_calibration(const auto& calibrated) {
  for (const float scale : {1e-12F, 1.0F, 1e12F}) {
    Matrix<float> distances = normal_rows(50, 91);
    for (float& value : distances.values()) value = scale * (3 + value * value);
    distances[0][7] = 1e24F;
    const Matrix<float> rows = calibrated(distances);
    for (std::size_t r = 0; r < 50; ++r) {
      double entropy = 0;
      for (std::size_t j = 0; j < 91; ++j) entropy -= rows[r][j] > 0 ? rows[r][j] * std::log(rows[r][j]) : 0;
      EXPECT_NEAR(std::exp(entropy), 30, 0.01);
      EXPECT_EQ(std::max_element(rows[r], rows[r + 1]) - rows[r],
                std::min_element(distances[r], distances[r + 1]) - distances[r]);
    }
  }
}

inline void expect_mean_of_both_directions(const Affinities& p, const Matrix<std::uint32_t>& ids,
                                           const Matrix<float>& probabilities) {
  const std::size_t n = ids.rows();
  std::vector<std::map<std::uint32_t, double>> wanted(n);
  for (std::uint32_t i = 0; i < n; ++i) {
    for (std::size_t j = 0; j < ids.columns(); ++j) {
      wanted[i][ids[i][j]] += probabilities[i][j] / (2.0 * n);
      wanted[ids[i][j]][i] += probabilities[i][j] / (2.0 * n);
    }
  }
  for (std::size_t i = 0; i < n; ++i) {
    for (const auto [j, value] : p[i]) {
      ASSERT_NEAR(value, wanted[i].at(j), 1e-6 * value + 1e-30);
      wanted[i].erase(j);
    }
    ASSERT_TRUE(wanted[i].empty());
  }
}

/// `descended(motion, pull, push, z, step)` returns the next motion.
void expect_update(std::size_t n, const auto& descended) {
  const Motion before{normal_rows(n, 2, 1), normal_rows(n, 2, 2), {n, 2, 1.5F}};
  const Matrix<float> pull = normal_rows(n, 2, 3), push = normal_rows(n, 2, 4);
  const Motion motion = descended(before, pull, push, 2.0F, Step{3, 0.5F, 0.9F});
  for (std::size_t i = 0; i < n; ++i) {
    double move[2];
    for (const int axis : {0, 1}) {
      const double gradient = 3.0 * pull[i][axis] - push[i][axis] / 2.0;
      const double gain = gradient * before.velocities[i][axis] < 0 ? 1.7 : 1.21;
      ASSERT_NEAR(motion.gains[i][axis], gain, 1e-6);
      move[axis] = 0.9 * before.velocities[i][axis] - 0.5 * gain * gradient;
    }
    const double shrink = std::min(1.0, 5 / std::hypot(move[0], move[1]));
    for (const int axis : {0, 1}) {
      ASSERT_NEAR(motion.velocities[i][axis], shrink * move[axis], 1e-5);
      ASSERT_NEAR(motion.positions[i][axis], before.positions[i][axis] + shrink * move[axis], 1e-5);
    }
  }
}

/// `order_of` gives the order in which the curve passes some points.
void expect_only_short_steps(const auto& order_of) {
  Matrix<float> lattice(256, 2);
  for (std::size_t i = 0; i < 256; ++i) std::tie(lattice[i][0], lattice[i][1]) = std::pair(i % 16, i >> 4);
  const std::vector<std::uint32_t> order = order_of(lattice);
  EXPECT_TRUE(std::ranges::is_permutation(order, all_indices(256)));
  for (std::size_t i = 1; i < 256; ++i)
    EXPECT_EQ(squared_distance(lattice[order[i]], lattice[order[i - 1]], 2), 1);
}

}  // namespace lanewise::test
