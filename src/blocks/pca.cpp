// Subspace iteration (Halko, Martinsson and Tropp, 2011). Tall tables form their covariance once;
// wide ones apply it through the data, so that memory never grows with the square of the columns.
#include "blocks/pca.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <algorithm>
#include <cmath>
#include <functional>

#include "base/random.hpp"
#include "base/statistics.hpp"
#include "base/view.hpp"
#include "blocks/product.hpp"
#include "blocks/row_products.hpp"

namespace lanewise {
namespace {

using Dense = Eigen::MatrixXd;
template <class T>
using Rows = Eigen::Map<Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>>;

constexpr std::size_t widest_covariance = 1536;
constexpr std::size_t spare_axes = 10;

template <class T>
Rows<T> as_eigen(Matrix<T>& matrix) {
  return {matrix[0], static_cast<Eigen::Index>(matrix.rows()), static_cast<Eigen::Index>(matrix.columns())};
}

Matrix<float> padded_floats(const Dense& matrix) {
  Matrix<float> floats(matrix.rows(), round_up(matrix.cols(), product_width), 0.0F);
  as_eigen(floats).leftCols(matrix.cols()) = matrix.cast<float>();
  return floats;
}

/// The length that far outliers are pulled in to.
float longest_counted(const NormalizedRows& data) {
  std::vector<float> lengths;
  Eigen::VectorXf row(data.columns());
  const Share& share = data.share();
  for (const std::uint32_t r : Random(0).sample(share.all, 500)) {
    if (!share.has(r)) continue;
    data.load(r - share.first, r - share.first + 1, row.data(), 0);
    if (row.norm() > 0) lengths.push_back(row.norm());
  }
  Buffer<float> all = data.ranks().gather(lengths);
  return all.empty() ? 1e6F : 100 * quantile(all, 0.9);
}

bool takes_sparse_route(const NormalizedRows& data) {
  return data.data().sparse() != nullptr && data.columns() > widest_covariance;
}

void count_pass(const NormalizedRows& data, std::size_t flops_a_cell) {
  const std::size_t cells =
      takes_sparse_route(data) ? stored_cells(data.data()) : data.rows() * data.columns();
  Trace::count({static_cast<double>(cells * flops_a_cell), static_cast<double>(stored_bytes(data.data()))});
}

Matrix<float> load_unreduced(const NormalizedRows& data, const Executor& executor) {
  Trace::count_bytes(stored_bytes(data.data()) + sizeof(float) * data.rows() * data.columns());
  return data.load_all(executor);
}

struct Covariance {
  RowProducts& products;
  const NormalizedRows& data;
  double rows = static_cast<double>(data.share().all);

  RowProducts::Sums of_all_ranks(RowProducts::Sums sums) const {
    data.ranks().add_up(sums.products.values()), data.ranks().add_up(std::span(sums.rows));
    return sums;
  }

  Dense whole() const {
    RowProducts::Sums sums = of_all_ranks(products.gram());
    count_pass(data, data.columns() + 1);
    const Eigen::VectorXd mean = mean_of(sums);
    const Dense gram = as_eigen(sums.products).leftCols(mean.size()).selfadjointView<Eigen::Upper>();
    return gram / rows - mean * mean.transpose();
  }

  Dense times(const Dense& axes) const {
    RowProducts::Sums sums = of_all_ranks(products.gram_times(padded_floats(axes)));
    count_pass(data, 4 * axes.cols());
    const Eigen::VectorXd mean = mean_of(sums);
    return as_eigen(sums.products).leftCols(axes.cols()) / rows - mean * (mean.transpose() * axes);
  }

  Eigen::VectorXd mean_of(const RowProducts::Sums& sums) const {
    return Eigen::VectorXd::Map(sums.rows.data(), std::ssize(sums.rows)) / rows;
  }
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

Dense principal_axes(const Covariance& covariance, std::size_t columns, std::size_t count,
                     const Executor& executor) {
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

Matrix<float> find_axes(RowProducts& products, const NormalizedRows& data, std::size_t count,
                        const Executor& executor) {
  Dense axes = principal_axes({products, data}, data.columns(), count, executor);
  // An axis has no sign of its own; fixing one keeps maps of like data from mirroring.
  for (auto axis : axes.colwise()) {
    if (axis.maxCoeff() < -axis.minCoeff()) axis = -axis;
  }
  return padded_floats(axes);
}

auto host_products(bool sparse_route) {
  return sparse_route ? make_sparse_row_products : make_cpu_row_products;
}

bool narrows(const NormalizedRows& data, std::size_t count) { return count > 0 && count < data.columns(); }

}  // namespace

Matrix<float> principal_components(const NormalizedRows& data, std::size_t count, const Executor& executor) {
  count = std::min(count, data.columns());
  const bool sparse_route = takes_sparse_route(data);
  const auto make_products =
      executor.device() != nullptr && !sparse_route ? make_gpu_row_products : host_products(sparse_route);
  const auto products = make_products(data, longest_counted(data), executor);
  count_pass(data, 2 * count);
  return products->project(find_axes(*products, data, count, executor), count);
}

Matrix<float> reduce_columns(const NormalizedRows& data, std::size_t count, const Executor& executor) {
  return narrows(data, count) ? principal_components(data, count, executor) : load_unreduced(data, executor);
}

Projection::Projection(const NormalizedRows& data, std::size_t count, const Executor& executor)
    : frame_(data.with_data(MatrixView())),
      sparse_route_(takes_sparse_route(data)),
      count_(narrows(data, count) ? count : 0) {
  if (count_ == 0) return;
  const auto products = host_products(sparse_route_)(data, longest_counted(data), executor);
  axes_ = find_axes(*products, data, count_, executor);
}

Matrix<float> Projection::apply(const DataView& rows, const Executor& executor) const {
  const NormalizedRows data = frame_.with_data(rows);
  if (count_ == 0) return load_unreduced(data, executor);
  count_pass(data, 2 * count_);
  return host_products(sparse_route_)(data, INFINITY, executor)->project(axes_, count_);
}

EigenPairs generalized_eigenpairs(Matrix<double> a, Matrix<double> b) {
  const Eigen::SelfAdjointEigenSolver<Dense> metric((Dense(as_eigen(b))));
  const Dense whitening =
      metric.eigenvectors() * metric.eigenvalues().cwiseMax(1e-300).cwiseSqrt().cwiseInverse().asDiagonal();
  const Dense image = Dense(as_eigen(a)) * whitening;
  const Eigen::SelfAdjointEigenSolver<Dense> solver((Dense(whitening.transpose() * image)));
  as_eigen(a) = Dense(whitening * solver.eigenvectors());
  return {{solver.eigenvalues().begin(), solver.eigenvalues().end()}, std::move(a)};
}

}  // namespace lanewise
