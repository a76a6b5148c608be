// FT: diffusion in a periodic box, by one forward FFT and an inverse one for each step. The spectrum stays in
// bit-reversed order, so nothing is ever permuted.
#include <fmt/core.h>

#include <bit>
#include <numbers>

#include "npb/benchmark.hpp"
#include "npb/device.hpp"
#include "npb/draws.hpp"
#include "npb/kernels.hpp"

namespace lanewise::npb {
namespace {

using Sides = std::array<std::size_t, 3>;
constexpr std::size_t checked_points = 1024, longest_line = 512;

class Diffusion : public Benchmark {
 public:
  Diffusion(const Executor& executor, const Sides& sides)
      : executor_(executor), nx_(sides[0]), ny_(sides[1]), nz_(sides[2]), turns_(longest_line) {
    for (std::size_t i = 1; i < longest_line; ++i) {
      const auto gap = static_cast<double>(std::bit_floor(i));
      turns_[i] = std::polar(1.0, -std::numbers::pi * (static_cast<double>(i) - gap) / gap);
    }
  }

  void run(std::size_t steps) override {
    sums_.clear();
    find_spectrum();
    for (std::size_t step = 1; step <= steps; ++step) {
      executor_.check_cancelled();
      const std::complex<double> sum = checksum_after(decays(step));
      sums_.insert(sums_.end(), {sum.real(), sum.imag()});
    }
  }

  std::vector<double> values() override { return sums_; }

 protected:
  virtual void find_spectrum() = 0;
  virtual std::complex<double> checksum_after(const std::vector<double>& decays) = 0;

  const Executor& executor_;
  std::size_t nx_, ny_, nz_;
  std::vector<std::complex<double>> turns_;

 private:
  /// The factors of x, then of y and of z, with the inverse's scale.
  std::vector<double> decays(std::size_t step) const {
    std::vector<double> all;
    for (const std::size_t side : {nx_, ny_, nz_}) {
      for (std::size_t place = 0; place < side; ++place) {
        std::size_t frequency = 0;
        for (std::size_t bit = 1; bit < side; bit *= 2) frequency = 2 * frequency + place / bit % 2;
        const double wave = std::numbers::pi * static_cast<double>(std::min(frequency, side - frequency));
        all.push_back(std::exp(-4e-6 * wave * wave * static_cast<double>(step)) / static_cast<double>(side));
      }
    }
    return all;
  }

  std::vector<double> sums_;
};

/// An octet has eight neighbours in x. The spectrum is x/8, y, z, and the grid z, x/8, y. In space, each 8 x
/// 8 tile of the grid is transposed.
class CpuFt : public Diffusion {
 public:
  CpuFt(const Executor& executor, const Sides& sides)
      : Diffusion(executor, sides), plane_(nx_ / 8 * ny_), spectrum_(plane_ * nz_), grid_(plane_ * nz_) {}

 private:
  /// Columns along z that are moved at once, for whole stretches of a plane.
  static constexpr std::size_t columns_at_once = 8;

  void find_spectrum() override {
    executor_.parallel_for(nz_, 1, [&](std::size_t z, std::size_t) {
      Draws draws(2 * nx_ * ny_ * z);
      std::vector<double> row(2 * nx_);
      for (std::size_t y = 0; y < ny_; ++y) {
        draws.fill(row);
        for (std::size_t x = 0; x < nx_; ++x)
          octet_at(x, y, z).re[y % 8] = row[2 * x], octet_at(x, y, z).im[y % 8] = row[2 * x + 1];
      }
      transform_along_x(z, true), transform_along_y(z, true);
    });
    executor_.parallel_for(plane_, columns_at_once, [&](std::size_t begin, std::size_t end) {
      for (std::size_t z = 0; z < nz_; ++z)
        for (std::size_t column = begin; column < end; ++column)
          spectrum_[column * nz_ + z] = grid_[z * plane_ + column];
      for (std::size_t column = begin; column < end; ++column)
        transform_octets({&spectrum_[column * nz_], nz_}, turns_.data(), true);
    });
  }

  std::complex<double> checksum_after(const std::vector<double>& decays) override {
    executor_.parallel_for(plane_, columns_at_once, [&](std::size_t begin, std::size_t end) {
      Buffer<Octet> lines(columns_at_once * (nz_ + 1));
      for (std::size_t column = begin; column < end; ++column) {
        std::array<double, 8> lanes{};
        for (std::size_t lane = 0; lane < 8; ++lane)
          lanes[lane] = decays[column / ny_ * 8 + lane] * decays[nx_ + column % ny_];
        const std::span line(&lines[(column - begin) * (nz_ + 1)], nz_);
        scale_octets({&spectrum_[column * nz_], nz_}, &decays[nx_ + ny_], lanes, line.data());
        transform_octets(line, turns_.data(), false);
      }
      for (std::size_t z = 0; z < nz_; ++z)
        for (std::size_t column = begin; column < end; ++column)
          grid_[z * plane_ + column] = lines[(column - begin) * (nz_ + 1) + z];
    });
    executor_.parallel_for(nz_, 1, [&](std::size_t z, std::size_t) {
      transform_along_y(z, false), transform_along_x(z, false);
    });
    std::complex<double> sum;
    for (std::size_t j = 1; j <= checked_points; ++j) {
      const Octet& own = octet_at(j % nx_, 3 * j % ny_, 5 * j % nz_);
      sum += std::complex(own.re[3 * j % 8], own.im[3 * j % 8]);
    }
    return sum;
  }

  /// In space; the point is its lane y % 8.
  Octet& octet_at(std::size_t x, std::size_t y, std::size_t z) {
    return grid_[z * plane_ + x / 8 * ny_ + y / 8 * 8 + x % 8];
  }

  void transform_along_y(std::size_t z, bool forward) {
    for (std::size_t x = 0; x < nx_; x += 8)
      transform_octets({&octet_at(x, 0, z), ny_}, turns_.data(), forward);
  }

  void transform_along_x(std::size_t z, bool forward) {
    Buffer<Octet> line(nx_);
    const auto move = [](bool transposes, const Octet* from, Octet* to) {
      transposes ? transpose_octets(from, to) : void(std::copy_n(from, 8, to));
    };
    for (std::size_t y = 0; y < ny_; y += 8) {
      for (std::size_t x = 0; x < nx_; x += 8) move(!forward, &octet_at(x, y, z), &line[x]);
      transform_octets(line, turns_.data(), forward);
      for (std::size_t x = 0; x < nx_; x += 8) move(forward, &line[x], &octet_at(x, y, z));
    }
  }

  std::size_t plane_;
  Buffer<Octet> spectrum_, grid_;
};

class DeviceFt : public Diffusion {
 public:
  DeviceFt(const Executor& executor, const Sides& sides)
      : Diffusion(executor, sides),
        device_(*executor.device()),
        spectrum_(device_, nx_ * ny_ * nz_, 2),
        grid_(device_, spectrum_.rows(), 2),
        own_turns_(device_, std::span(reinterpret_cast<const double*>(turns_.data()), 2 * longest_line)) {}

 private:
  void find_spectrum() override {
    device_.launch(npb_kernels, "fill_with_draws", gpu::items(spectrum_.size() / 64), Draws::usual_seed,
                   spectrum_.size(), spectrum_);
    transform(spectrum_, true);
  }

  std::complex<double> checksum_after(const std::vector<double>& decays) override {
    const Doubles factors(device_, decays);
    Doubles points(device_, checked_points, 2);
    device_.launch(npb_kernels, "evolve", gpu::items(grid_.size()), spectrum_, nx_, ny_, factors, grid_);
    transform(grid_, false);
    device_.launch(npb_kernels, "take_checked_points", gpu::items(points.size()), grid_, nx_, ny_, nz_,
                   points);
    const Matrix<double> values = points.read();
    std::complex<double> sum;
    for (std::size_t j = 0; j < checked_points; ++j) sum += std::complex(values[j][0], values[j][1]);
    return sum;
  }

  void transform(Doubles& values, bool forward) {
    unsigned gap_bits = 0;
    for (const std::size_t side : {nx_, ny_, nz_}) {
      const unsigned bits = std::countr_zero(side);
      device_.launch(npb_kernels, "transform_lines", {values.rows() / npb_kernels.constant("FFT_POINTS")},
                     values, bits, gap_bits, unsigned{forward}, own_turns_);
      gap_bits += bits;
    }
  }

  gpu::Device& device_;
  Doubles spectrum_, grid_, own_turns_;
};

}  // namespace

Problem ft_problem(std::size_t size) {
  constexpr std::array<Sides, 5> classes{
      {{64, 64, 64}, {128, 128, 32}, {256, 256, 128}, {512, 256, 256}, {512, 512, 512}}};
  const Sides& sides = classes.at(size);
  const std::size_t steps = size < 3 ? 6 : 20;
  const auto points = static_cast<double>(sides[0] * sides[1] * sides[2]);
  std::vector<std::string> names;
  for (std::size_t step = 1; step <= steps; ++step)
    names.insert(names.end(), {fmt::format("checksum_{}_real", step), fmt::format("checksum_{}_imag", step)});
  return {fmt::format("{} x {} x {}", sides[0], sides[1], sides[2]),
          steps,
          points * (14.8157 + 7.19641 * std::log(points) +
                    (5.23518 + 7.21113 * std::log(points)) * static_cast<double>(steps)),
          32 * points,
          names,
          1e-12,
          maker<CpuFt, DeviceFt>(sides),
          {},
          true};
}

}  // namespace lanewise::npb
