// The processes that share a job, and their collective steps. All must take each step, in the same order.
#pragma once

#include <functional>
#include <numeric>
#include <ranges>

#include "base/buffer.hpp"

namespace lanewise {

class Ranks {
 public:
  using Sent = std::span<const std::byte>;
  using Room = std::span<std::byte>;

  /// A process by itself. Any thread may use it.
  static Ranks& alone();
  virtual ~Ranks() = default;

  std::size_t rank() const { return rank_; }
  std::size_t count() const { return count_; }
  bool is_first() const { return rank_ == 0; }
  bool is_alone() const { return count_ == 1; }
  /// To other ranks, so far.
  std::uint64_t bytes_sent() const { return bytes_sent_; }

  /// sent[r] goes to rank r, and rooms[r] takes what that one sends, which must fill it.
  void transfer(std::vector<Sent> sent, std::vector<Room> rooms);
  /// To the rank that is `step` further on, and from the one that is as far back.
  void pass_on(std::size_t step, Sent sent, Room room);

  /// Each rank's value.
  template <class T>
  Buffer<T> each(const T& own) {
    Buffer<T> all(count_);
    transfer(std::vector<Sent>(count_, std::as_bytes(std::span(&own, 1))),
             cut(std::span(all), Buffer<std::size_t>(count_, 1)));
    return all;
  }
  template <class T>
  T sum(T own) {
    if (is_alone()) return own;
    const Buffer<T> all = each(own);
    return std::accumulate(all.begin(), all.end(), T{});
  }
  template <class T>
  T least(const T& own) {
    return is_alone() ? own : std::ranges::min(each(own));
  }
  bool any(bool own) { return sum(own ? 1 : 0) > 0; }

  /// parts[r] goes to rank r. Returns what came, rank after rank.
  template <class Part, class T = std::ranges::range_value_t<Part>>
  Buffer<T> deal(const std::vector<Part>& parts) {
    Buffer<std::size_t> sizes;
    std::vector<Sent> sent;
    for (const Part& part : parts)
      sizes.push_back(part.size()), sent.push_back(std::as_bytes(std::span(part)));
    sizes = turned(sizes);
    Buffer<T> arrived(std::accumulate(sizes.begin(), sizes.end(), std::size_t{0}));
    transfer(std::move(sent), cut(std::span(arrived), sizes));
    return arrived;
  }
  /// From how many this rank has for each, to how many each has for it.
  Buffer<std::size_t> turned(const Buffer<std::size_t>& sizes);

  /// All ranks' values, one after the other.
  template <class Values, class T = std::ranges::range_value_t<Values>>
  Buffer<T> gather(const Values& own) {
    return deal(std::vector<std::span<const T>>(count_, own));
  }
  /// The other ranks get none.
  template <class Values, class T = std::ranges::range_value_t<Values>>
  Buffer<T> gather_at_first(const Values& own) {
    std::vector<std::span<const T>> parts(count_);
    parts[0] = own;
    return deal(parts);
  }
  template <class T>
  Matrix<T> gather_rows(const Matrix<T>& own) {
    return {gather(own.values()), own.columns()};
  }

  /// These replace each value with its sum over the ranks, or their least.
  template <class T>
  void add_up(std::span<T> values) {
    combine(values, std::plus());
  }
  template <class T>
  void keep_least(std::span<T> values) {
    combine(values, std::ranges::min);
  }

  /// One rank combines each piece, so all get the same bits.
  template <class T, class Operation>
  void combine(std::span<T> values, const Operation& operation) {
    if (is_alone()) return;
    Buffer<std::size_t> sizes(count_);
    for (std::size_t r = 0; r < count_; ++r) sizes[r] = (values.size() + r) / count_;
    const std::vector<Room> pieces = cut(values, sizes);
    const std::size_t size = sizes[rank_];
    Buffer<T> terms(count_ * size);
    transfer({pieces.begin(), pieces.end()}, cut(std::span(terms), Buffer<std::size_t>(count_, size)));
    for (std::size_t r = 1; r < count_; ++r) {
      for (std::size_t i = 0; i < size; ++i) terms[i] = operation(terms[i], terms[r * size + i]);
    }
    transfer(std::vector<Sent>(count_, std::as_bytes(std::span(terms).first(size))), pieces);
  }

  template <class T>
  static std::vector<Room> cut(std::span<T> values, const Buffer<std::size_t>& sizes) {
    std::vector<Room> pieces;
    for (const std::size_t size : sizes)
      pieces.push_back(std::as_writable_bytes(values.first(size))), values = values.subspan(size);
    return pieces;
  }

 protected:
  Ranks(std::size_t rank, std::size_t count) : rank_(rank), count_(count) {}

 private:
  /// As `transfer`, with nothing for this rank itself.
  virtual void exchange(std::span<const Sent> /*sent*/, std::span<const Room> /*rooms*/) {}

  std::size_t rank_, count_;
  std::uint64_t bytes_sent_ = 0;
};

/// This rank's run of a job's rows.
struct Share {
  /// For a process by itself.
  explicit Share(std::size_t rows = 0) : count(rows), all(rows) {}
  /// An even one. Throws if the ranks have other numbers of rows, or there are too few.
  static Share of_all(std::size_t rows, Ranks& ranks);
  /// Each rank's rows follow those of the rank before.
  static Share of_own(std::size_t rows, Ranks& ranks);

  bool has(std::size_t row) const { return row - first < count; }

  /// Any of the job's rows, on all ranks. fill(own row, out) gives one of this rank's.
  template <class T, class Fill>
  Matrix<T> collect(std::span<const std::uint32_t> rows, std::size_t columns, const Fill& fill) const {
    Matrix<T> found(rows.size(), columns, 0);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (has(rows[i])) fill(static_cast<std::uint32_t>(rows[i] - first), found[i]);
    }
    ranks->add_up(found.values());
    return found;
  }
  template <class T>
  Matrix<T> take_anywhere(const Matrix<T>& own, std::span<const std::uint32_t> rows) const {
    return collect<T>(rows, own.columns(),
                      [&](std::uint32_t row, T* out) { std::copy_n(own[row], own.columns(), out); });
  }

  Ranks* ranks = &Ranks::alone();
  std::size_t first = 0, count, all;
};

}  // namespace lanewise
