// CG: a sparse matrix's least eigenvalue by inverse iteration, with 25 steps of conjugate gradients for each
// solve.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "npb/benchmark.hpp"
#include "npb/device.hpp"
#include "npb/draws.hpp"

namespace lanewise::npb {
namespace {

constexpr std::size_t cg_steps = 25;

struct CgClass {
  std::size_t rows, entries, iterations;
  double shift;
};

/// The matrix is a weighted sum of random sparse vectors' outer products.
class CgRows {
 public:
  using Entries = std::vector<std::pair<std::uint32_t, double>>;

  explicit CgRows(const CgClass& sizes) : sizes_(sizes), vectors_(sizes.rows), users_(sizes.rows) {
    Draws draws(1);
    for (std::uint32_t i = 0; i < sizes.rows; ++i) {
      Entries& own = vectors_[i];
      while (own.size() < sizes.entries) {
        const double value = draws.next();
        const auto place =
            static_cast<std::uint32_t>(draws.next() * static_cast<double>(std::bit_ceil(sizes.rows)));
        if (place < sizes.rows && std::ranges::count(own, place, &Entries::value_type::first) == 0)
          own.emplace_back(place, value);
      }
      std::erase_if(own, [&](const auto& entry) { return entry.first == i; });
      own.emplace_back(i, 0.5);
      for (const auto& [place, value] : own)
        users_[place].emplace_back(i, value * std::pow(0.1, i / static_cast<double>(sizes.rows)));
    }
  }

  /// With its columns ascending.
  Entries row(std::uint32_t index) const {
    Entries terms{{index, 0.1 - sizes_.shift}}, sums;
    for (const auto& [vector, weight] : users_[index])
      for (const auto& [column, value] : vectors_[vector]) terms.emplace_back(column, weight * value);
    std::ranges::sort(terms);
    for (const auto& term : terms) {
      if (sums.empty() || sums.back().first != term.first) sums.emplace_back(term.first, 0);
      sums.back().second += term.second;
    }
    return sums;
  }

 private:
  CgClass sizes_;
  std::vector<Entries> vectors_, users_;
};

/// Some rows, cut into bands of columns. A band's share of the vector stays in the cache, and its columns
/// have 16 bits.
class RowBlock {
 public:
  static constexpr std::size_t height = 256, band_width = 1 << 14;

  RowBlock() = default;
  RowBlock(const CgRows& matrix, std::size_t begin, std::size_t end, std::size_t width) : rows_(end - begin) {
    std::vector<CgRows::Entries> rows;
    for (std::size_t row = begin; row < end; ++row) rows.push_back(matrix.row(row));
    std::vector<std::size_t> taken(rows_);
    for (std::size_t first = 0; first < width; first += band_width) {
      for (std::size_t row = 0; row < rows_; ++row) {
        for (std::size_t& at = taken[row]; at < rows[row].size() && rows[row][at].first < first + band_width;
             ++at)
          columns_.push_back(rows[row][at].first - first), values_.push_back(rows[row][at].second);
        columns_.resize(round_up(columns_.size(), 4)), values_.resize(columns_.size());
        ends_.push_back(values_.size());
      }
    }
    values_.shrink_to_fit();
  }

  void multiply(const double* vector, double* product) const {
    std::fill_n(product, rows_, 0.0);
    for (std::size_t piece = 0, at = 0; piece < ends_.size(); vector += band_width) {
      for (std::size_t row = 0; row < rows_; ++row) {
        std::array<double, 4> sums{};
        for (const std::size_t end = ends_[piece++]; at < end; at += 4)
          for (std::size_t i = 0; i < 4; ++i) sums[i] += values_[at + i] * vector[columns_[at + i]];
        product[row] += (sums[0] + sums[1]) + (sums[2] + sums[3]);
      }
    }
  }

 private:
  std::size_t rows_ = 0;
  std::vector<std::uint32_t> ends_;
  std::vector<std::uint16_t> columns_;
  std::vector<double> values_;
};

class CpuCg : public Benchmark {
  using Vector = std::vector<double>;

 public:
  CpuCg(const Executor& executor, const CgClass& sizes) : executor_(executor), sizes_(sizes), q_(sizes.rows) {
    const CgRows matrix(sizes);
    blocks_ = executor.map_chunks(sizes.rows, RowBlock::height, [&](std::size_t begin, std::size_t end) {
      return RowBlock(matrix, begin, end, sizes.rows);
    });
  }

  void reset() override { x_.assign(sizes_.rows, 1); }

  void run(std::size_t iterations) override {
    for (std::size_t iteration = 0; iteration < iterations; ++iteration) {
      Vector z(sizes_.rows), r = x_, p = x_;
      double square = sum([&](std::size_t i) { return r[i] * r[i]; });
      for (std::size_t step = 0; step < cg_steps; ++step) {
        const double before = square, alpha = before / multiply(p);
        square = sum([&](std::size_t i) { return z[i] += alpha * p[i], r[i] -= alpha * q_[i], r[i] * r[i]; });
        sum([&, beta = square / before](std::size_t i) { return p[i] = r[i] + beta * p[i], 0.0; });
      }
      multiply(z);
      residual_ = std::sqrt(sum([&](std::size_t i) { return (x_[i] - q_[i]) * (x_[i] - q_[i]); }));
      zeta_ = sizes_.shift + 1 / sum([&](std::size_t i) { return x_[i] * z[i]; });
      const double scale = 1 / std::sqrt(sum([&](std::size_t i) { return z[i] * z[i]; }));
      std::ranges::transform(z, x_.begin(), [&](double value) { return scale * value; });
    }
  }

  std::vector<double> values() override { return {std::isfinite(residual_) ? zeta_ : NAN}; }

 private:
  template <class Term>
  double sum(const Term& term) const {
    return executor_.sum(sizes_.rows, 4096, [&](std::size_t begin, std::size_t end) {
      double total = 0;
      for (std::size_t i = begin; i < end; ++i) total += term(i);
      return total;
    });
  }

  /// Into `q_`; returns its dot product with the vector.
  double multiply(const Vector& vector) {
    return executor_.sum(sizes_.rows, RowBlock::height, [&](std::size_t begin, std::size_t end) {
      blocks_[begin / RowBlock::height].multiply(vector.data(), &q_[begin]);
      return std::inner_product(q_.data() + begin, q_.data() + end, &vector[begin], 0.0);
    });
  }

  const Executor& executor_;
  CgClass sizes_;
  std::vector<RowBlock> blocks_;
  Vector x_, q_;
  double zeta_ = 0, residual_ = 0;
};

class DeviceCg : public Benchmark {
 public:
  DeviceCg(const Executor& executor, const CgClass& sizes)
      : executor_(executor), device_(*executor.device()), sizes_(sizes), x_(device_, sizes.rows) {
    const CgRows matrix(sizes);
    std::vector<std::uint32_t> starts{0}, columns;
    std::vector<double> values;
    for (const auto& row : executor.map_chunks(
             sizes.rows, 1, [&](std::size_t index, std::size_t) { return matrix.row(index); })) {
      for (const auto& [column, value] : row) columns.push_back(column), values.push_back(value);
      starts.push_back(values.size());
    }
    starts_ = {device_, starts}, columns_ = {device_, columns}, values_ = {device_, values};
  }

  void reset() override { x_.write(std::vector(sizes_.rows, 1.0)); }

  void run(std::size_t iterations) override {
    const std::size_t n = sizes_.rows, parts = std::min(gpu::items(n).count, gpu::group_size);
    Doubles z(device_, n), r(device_, n), p(device_, n), q(device_, n), square(device_, parts),
        before(device_, parts), curve(device_, parts);
    const auto multiply = [&](const Doubles& vector) {
      device_.launch(npb_kernels, "multiply_rows", gpu::items(n * npb_kernels.constant("ROW_LANES")), starts_,
                     columns_, values_, n, vector, q);
    };
    const auto step_along = [&](const Doubles& above, const Doubles& below, double sign, bool turns,
                                const Doubles& from, Doubles& to) {
      device_.launch(npb_kernels, "step_along", gpu::items(n), above, below, parts, sign, unsigned{turns},
                     from, n, to);
    };
    for (std::size_t iteration = 0; iteration < iterations; ++iteration) {
      executor_.check_cancelled();
      scale_into(x_, 0, false, z), scale_into(x_, 1, false, r), scale_into(x_, 1, false, p);
      queue_dot(r, r, square);
      for (std::size_t step = 0; step < cg_steps; ++step) {
        std::swap(before, square);
        multiply(p), queue_dot(p, q, curve);
        step_along(before, curve, 1, false, p, z), step_along(before, curve, -1, false, q, r);
        queue_dot(r, r, square), step_along(square, before, 1, true, r, p);
      }
      multiply(z), scale_into(x_, -1, true, q);
      zeta_ = std::isfinite(dot(q, q)) ? sizes_.shift + 1 / dot(x_, z) : NAN;
      scale_into(z, 1 / std::sqrt(dot(z, z)), false, x_);
    }
    device_.driver().finish();
  }

  std::vector<double> values() override { return {zeta_}; }

 private:
  const Executor& executor_;
  gpu::Device& device_;
  CgClass sizes_;
  gpu::Indices starts_, columns_;
  Doubles values_, x_;
  double zeta_ = 0;
};

}  // namespace

Problem cg_problem(std::size_t size) {
  constexpr std::array<CgClass, 5> classes{{{1400, 7, 15, 10},
                                            {7000, 8, 15, 12},
                                            {14000, 11, 15, 20},
                                            {75000, 13, 75, 60},
                                            {150000, 15, 75, 110}}};
  const CgClass& own = classes.at(size);
  const std::size_t a_row = own.entries * (own.entries + 1);
  return {fmt::format("{} rows", own.rows),
          own.iterations,
          static_cast<double>(2 * own.iterations * own.rows * (6 + a_row + cg_steps * (5 + a_row))),
          static_cast<double>(own.rows * (14 * a_row + 1000)),
          {"zeta"},
          1e-10,
          maker<CpuCg, DeviceCg>(own)};
}

}  // namespace lanewise::npb
