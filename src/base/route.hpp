// The way of some rows to other ranks, and back.
#pragma once

#include "base/indices.hpp"
#include "base/ranks.hpp"

namespace lanewise {

class Route {
 public:
  /// With the rank that each row goes to.
  Route(std::span<const std::uint32_t> goals, Ranks& ranks) : ranks_(&ranks), by_goal_(goals, ranks.count()) {
    for (std::size_t r = 0; r < ranks.count(); ++r) leaving_.push_back(by_goal_[r].size());
    arriving_ = ranks.turned(leaving_);
  }

  Ranks& ranks() const { return *ranks_; }
  /// Of the rows that leave.
  std::size_t rows() const { return by_goal_.members().size(); }

  /// They arrive rank after rank, and each rank's in their order.
  template <class T>
  Matrix<T> forward(Matrix<T> rows) const {
    rows = take_rows(rows, by_goal_.members());
    return carry(std::move(rows), leaving_, arriving_);
  }

  /// Takes a row for each that has arrived.
  template <class T>
  Matrix<T> back(Matrix<T> rows) const {
    const Matrix<T> by_goal = carry(std::move(rows), arriving_, leaving_);
    Matrix<T> home(by_goal.rows(), by_goal.columns());
    for (std::size_t i = 0; i < home.rows(); ++i)
      std::copy_n(by_goal[i], home.columns(), home[by_goal_.members()[i]]);
    return home;
  }

 private:
  template <class T>
  Matrix<T> carry(Matrix<T> rows, Buffer<std::size_t> out, Buffer<std::size_t> in) const {
    Matrix<T> arrived(std::accumulate(in.begin(), in.end(), std::size_t{0}), rows.columns());
    for (std::size_t r = 0; r < out.size(); ++r) out[r] *= rows.columns(), in[r] *= rows.columns();
    const std::vector<Ranks::Room> sent = Ranks::cut(rows.values(), out);
    ranks_->transfer({sent.begin(), sent.end()}, Ranks::cut(arrived.values(), in));
    return arrived;
  }

  Ranks* ranks_;
  Groups by_goal_;
  Buffer<std::size_t> leaving_, arriving_;
};

}  // namespace lanewise
