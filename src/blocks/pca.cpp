// Subspace iteration (Halko, Martinsson and Tropp, 2011). Tall tables form their covariance once;
// wide ones apply it through the data, so that memory never grows with the square of the columns.
#include "blocks/pca.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/random.hpp"
#include "base/statistics.hpp"
#include "blocks/product.hpp"

namespace lanewise {
namespace {

using Dense = Eigen::MatrixXd;
using FloatRows = Eigen::Map<Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

constexpr std::size_t block_rows = 192;
constexpr std::size_t widest_covariance = 1536;
constexpr std::size_t spare_axes = 10;
// Each slice of the rows has a sum of its own; a fixed number keeps the result the same on any threads.
constexpr std::size_t slices = 16;

FloatRows as_eigen(Matrix<float>& matrix) {
  return {matrix[0], static_cast<Eigen::Index>(matrix.rows()), static_cast<Eigen::Index>(matrix.columns())};
}

Matrix<float> padded_floats(const Dense& matrix) {
  Matrix<float> floats(matrix.rows(), round_up(matrix.cols(), product_width), 0.0F);
  as_eigen(floats).leftCols(matrix.cols()) = matrix.cast<float>();
  return floats;
}

/// The covariance of the rows, with far outliers pulled in.
class Covariance {
 public:
  Covariance(const NormalizedRows& data, const Executor& executor)
      : data_(data), executor_(executor), stride_(round_up(data.columns(), product_width)) {
    std::vector<float> lengths;
    Eigen::VectorXf row(data.columns());
    for (const std::uint32_t r : Random(0).sample(data.rows(), 500)) {
      data.load(r, r + 1, row.data(), 0);
      if (row.norm() > 0) lengths.push_back(row.norm());
    }
    if (!lengths.empty()) longest_ = 100 * quantile(lengths, 0.9);
  }

  Dense whole() const {
    const std::size_t columns = data_.columns();
    const Moments moments = accumulate(stride_, [&](const Matrix<float>& block, std::size_t rows, auto& sum) {
      // Only the upper triangle, in strips that suit both the tile's height and its width.
      constexpr std::size_t strip = 48;
      for (std::size_t c = 0; c < columns; c += strip) {
        add_product({block[0] + c, std::min(strip, columns - c), rows, 1, stride_}, block[0] + c, stride_,
                    stride_ - c, sum[c] + c, stride_);
      }
    });
    const Dense products = moments.products.leftCols(columns).selfadjointView<Eigen::Upper>();
    return products - moments.mean * moments.mean.transpose();
  }

  Dense times(const Dense& axes) const {
    const Matrix<float> right = padded_floats(axes);
    const std::size_t width = right.columns();
    const Moments moments = accumulate(width, [&](const Matrix<float>& block, std::size_t rows, auto& sum) {
      Matrix<float> scores(rows, width, 0.0F);
      add_product({block[0], rows, data_.columns(), stride_, 1}, right[0], width, width, scores[0], width);
      add_product({block[0], data_.columns(), rows, 1, stride_}, scores[0], width, width, sum[0], width);
    });
    return moments.products.leftCols(axes.cols()) - moments.mean * (moments.mean.transpose() * axes);
  }

 private:
  struct Moments {
    Dense products;
    Eigen::VectorXd mean;
  };
  using AddBlock = std::function<void(const Matrix<float>& block, std::size_t rows, Matrix<float>& sum)>;

  Moments accumulate(std::size_t width, const AddBlock& add_block) const {
    const std::size_t columns = data_.columns();
    const std::size_t slice_rows = round_up(ceil_div(data_.rows(), slices), block_rows);
    auto parts = executor_.map_chunks(data_.rows(), slice_rows, [&](std::size_t begin, std::size_t end) {
      std::pair<Matrix<float>, Eigen::VectorXd> part{Matrix<float>(columns, width, 0.0F),
                                                     Eigen::VectorXd::Zero(columns)};
      Matrix<float> block(std::min(block_rows, end - begin), stride_, 0.0F);
      for (std::size_t first = begin; first < end; first += block_rows) {
        executor_.check_cancelled();
        const std::size_t rows = std::min(block_rows, end - first);
        data_.load(first, first + rows, block[0], stride_);
        Eigen::VectorXf total = Eigen::VectorXf::Zero(columns);
        for (std::size_t r = 0; r < rows; ++r) {
          Eigen::Map<Eigen::VectorXf> row(block[r], columns);
          if (const float length = row.norm(); length > longest_) row *= longest_ / length;
          total += row;
        }
        part.second += total.cast<double>();
        add_block(block, rows, part.first);
      }
      return part;
    });
    Moments moments{Dense::Zero(columns, width), Eigen::VectorXd::Zero(columns)};
    const double share = 1.0 / static_cast<double>(data_.rows());
    for (auto& [products, total] : parts) {
      moments.products += share * as_eigen(products).cast<double>();
      moments.mean += share * total;
    }
    return moments;
  }

  const NormalizedRows& data_;
  const Executor& executor_;
  std::size_t stride_;
  float longest_ = 1e6F;
};

/// The leading eigenvectors of a symmetric matrix, largest first.
Dense leading_eigenvectors(const Dense& matrix, std::size_t count) {
  return Eigen::SelfAdjointEigenSolver<Dense>(matrix).eigenvectors().rightCols(count).rowwise().reverse();
}

Dense iterate_subspace(const std::function<Dense(const Dense&)>& apply, std::size_t columns,
                       std::size_t count, int rounds) {
  const std::size_t width = std::min(columns, round_up(count + spare_axes, product_width));
  const Random random(0);
  Dense image(columns, width);
  for (Eigen::Index i = 0; i < image.size(); ++i) image(i) = random.uniform(i) - 0.5;
  Dense basis;
  for (int round = 0; round < rounds; ++round) {
    basis = Eigen::HouseholderQR<Dense>(image).householderQ() * Dense::Identity(columns, width);
    image = apply(basis);
  }
  return basis * leading_eigenvectors(basis.transpose() * image, count);
}

Dense principal_axes(const NormalizedRows& data, std::size_t count, const Executor& executor) {
  const Covariance covariance(data, executor);
  const std::size_t columns = data.columns();
  if (columns > widest_covariance) {
    return iterate_subspace([&](const Dense& axes) { return covariance.times(axes); }, columns, count, 8);
  }
  const Dense whole = covariance.whole();
  if (columns <= 2 * (count + spare_axes)) return leading_eigenvectors(whole, count);
  const auto apply = [&](const Dense& axes) {
    Dense image(axes.rows(), axes.cols());
    executor.parallel_for(columns, 128, [&](std::size_t begin, std::size_t end) {
      image.middleRows(begin, end - begin).noalias() = whole.middleRows(begin, end - begin) * axes;
    });
    return image;
  };
  return iterate_subspace(apply, columns, count, 12);
}

}  // namespace

Matrix<float> principal_components(const NormalizedRows& data, std::size_t count, const Executor& executor) {
  const std::size_t columns = data.columns();
  count = std::min(count, columns);
  Dense axes = principal_axes(data, count, executor);
  // An axis has no sign of its own; fixing one keeps maps of like data from mirroring.
  for (auto axis : axes.colwise()) {
    if (axis.maxCoeff() < -axis.minCoeff()) axis = -axis;
  }
  const Matrix<float> right = padded_floats(axes);
  const std::size_t width = right.columns();
  Matrix<float> components(data.rows(), count);
  executor.parallel_for(data.rows(), block_rows / 4, [&](std::size_t begin, std::size_t end) {
    Matrix<float> block(end - begin, columns);
    Matrix<float> scores(end - begin, width, 0.0F);
    data.load(begin, end, block[0], columns);
    add_product({block[0], block.rows(), columns, columns, 1}, right[0], width, width, scores[0], width);
    for (std::size_t r = begin; r < end; ++r) std::copy_n(scores[r - begin], count, components[r]);
  });
  return components;
}

Matrix<float> reduce_columns(const NormalizedRows& data, std::size_t count, const Executor& executor) {
  if (count == 0 || data.columns() <= count) return data.load_all(executor);
  return principal_components(data, count, executor);
}

}  // namespace lanewise
