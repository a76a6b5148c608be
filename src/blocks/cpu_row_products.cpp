// Rows are normalised a block at a time, so the table is never held in float32.
#include <algorithm>
#include <cmath>
#include <functional>

#include "blocks/product.hpp"
#include "blocks/row_products.hpp"

namespace lanewise {
namespace {

constexpr std::size_t block_rows = 192;
// Each slice of the rows has a sum of its own; a fixed number keeps the result the same on any threads.
constexpr std::size_t slices = 16;

/// The row is padded to `product_width`.
void shorten(float* row, std::size_t size, float longest) {
  float lanes[product_width] = {}, squares = 0;
  for (std::size_t c = 0; c < size; c += product_width) {
    for (std::size_t i = 0; i < product_width; ++i) lanes[i] += row[c + i] * row[c + i];
  }
  for (const float lane : lanes) squares += lane;
  if (squares <= longest * longest) return;
  const float factor = longest / std::sqrt(squares);
  for (std::size_t c = 0; c < size; ++c) row[c] *= factor;
}

void add_into(auto* sums, std::span<const float> values) {
  for (std::size_t i = 0; i < values.size(); ++i) sums[i] += values[i];
}

class CpuRowProducts final : public RowProducts {
 public:
  CpuRowProducts(const NormalizedRows& data, float longest, const Executor& executor)
      : data_(data),
        executor_(executor),
        longest_(longest),
        stride_(round_up(data.columns(), product_width)) {}

  Sums gram() override {
    return accumulate(stride_, [&](const Matrix<float>& block, std::size_t rows, Matrix<float>& sum) {
      // Strips that suit both the tile's height and its width.
      constexpr std::size_t strip = 48;
      for (std::size_t c = 0; c < data_.columns(); c += strip) {
        add_product({block[0] + c, std::min(strip, data_.columns() - c), rows, 1, stride_}, block[0] + c,
                    stride_, stride_ - c, sum[c] + c, stride_);
      }
    });
  }

  Sums gram_times(const Matrix<float>& axes) override {
    const std::size_t width = axes.columns();
    return accumulate(width, [&](const Matrix<float>& block, std::size_t rows, Matrix<float>& sum) {
      Matrix<float> scores(rows, width, 0.0F);
      add_product({block[0], rows, data_.columns(), stride_, 1}, axes[0], width, width, scores[0], width);
      add_product({block[0], data_.columns(), rows, 1, stride_}, scores[0], width, width, sum[0], width);
    });
  }

  Matrix<float> project(const Matrix<float>& axes, std::size_t count) override {
    const std::size_t columns = data_.columns(), width = axes.columns();
    Matrix<float> components(data_.rows(), count);
    executor_.parallel_for(data_.rows(), block_rows / 4, [&](std::size_t begin, std::size_t end) {
      Matrix<float> block(end - begin, columns);
      Matrix<float> scores(end - begin, width, 0.0F);
      data_.load(begin, end, block[0], columns);
      add_product({block[0], block.rows(), columns, columns, 1}, axes[0], width, width, scores[0], width);
      for (std::size_t r = begin; r < end; ++r) std::copy_n(scores[r - begin], count, components[r]);
    });
    return components;
  }

 private:
  using AddBlock = std::function<void(const Matrix<float>& block, std::size_t rows, Matrix<float>& sum)>;

  Sums accumulate(std::size_t width, const AddBlock& add_block) const {
    const std::size_t columns = data_.columns();
    const std::size_t slice_rows = round_up(ceil_div(data_.rows(), slices), block_rows);
    const auto parts =
        executor_.map_chunks(data_.rows(), slice_rows, [&](std::size_t begin, std::size_t end) {
          std::pair part{Matrix<float>(columns, width, 0.0F), std::vector<double>(columns)};
          Matrix<float> block(std::min(block_rows, end - begin), stride_, 0.0F);
          for (std::size_t first = begin; first < end; first += block_rows) {
            executor_.check_cancelled();
            const std::size_t rows = std::min(block_rows, end - first);
            data_.load(first, first + rows, block[0], stride_);
            std::vector<float> total(columns);
            for (std::size_t r = 0; r < rows; ++r) {
              shorten(block[r], stride_, longest_);
              add_into(total.data(), {block[r], columns});
            }
            add_into(part.second.data(), total);
            add_block(block, rows, part.first);
          }
          return part;
        });
    Sums sums{{columns, width, 0.0}, std::vector<double>(columns)};
    for (const auto& [products, rows] : parts) {
      add_into(sums.products[0], products.values());
      std::ranges::transform(sums.rows, rows, sums.rows.begin(), std::plus());
    }
    return sums;
  }

  const NormalizedRows& data_;
  const Executor& executor_;
  float longest_;
  std::size_t stride_;
};

}  // namespace

std::unique_ptr<RowProducts> make_cpu_row_products(const NormalizedRows& data, float longest,
                                                   const Executor& executor) {
  return std::make_unique<CpuRowProducts>(data, longest, executor);
}

}  // namespace lanewise
