#include "blocks/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/indices.hpp"
#include "base/view.hpp"

namespace lanewise {
namespace {

/// By the exponent's bits, which the compiler vectorises.
template <class T>
bool all_finite(const T* values, std::size_t count, std::size_t stride) {
  std::uint32_t carries = 0;
  if constexpr (std::is_floating_point_v<T>) {
    const auto carry = [](T value) -> std::uint32_t {
      if constexpr (sizeof(T) == 4) {
        return (std::bit_cast<std::uint32_t>(value) & 0x7F800000) + 0x00800000;
      } else {
        return ((std::bit_cast<std::uint64_t>(value) >> 32) & 0x7FF00000) + 0x00100000;
      }
    };
    for (std::size_t i = 0; i < count; ++i) carries |= carry(values[i * stride]);
  }
  return carries >> 31 == 0;
}

bool rows_are_finite(const MatrixView& view, std::size_t begin, std::size_t end) {
  const auto check = [&](const auto* data) {
    data += begin * view.row_stride;
    if (view.column_stride == 1 && view.row_stride == view.columns)
      return all_finite(data, (end - begin) * view.columns, 1);
    for (std::size_t c = 0; c < view.columns; ++c) {
      if (!all_finite(data + c * view.column_stride, end - begin, view.row_stride)) return false;
    }
    return true;
  };
  return std::visit(check, view.data);
}

struct Fault {
  std::size_t row = SIZE_MAX, column = 0;
  double value = 0;
};

bool is_refused(double value, bool allow_nan) {
  return allow_nan ? std::isinf(value) : !std::isfinite(value);
}

Fault first_fault(const MatrixView& view, bool allow_nan, const Executor& executor) {
  const std::size_t grain = std::max<std::size_t>(64, (1 << 16) / view.columns);
  const auto faults = executor.map_chunks(view.rows, grain, [&](std::size_t begin, std::size_t end) {
    if (rows_are_finite(view, begin, end)) return Fault();
    for (std::size_t r = begin; r < end; ++r) {
      for (std::size_t c = 0; c < view.columns; ++c) {
        if (is_refused(value_at(view, r, c), allow_nan)) return Fault{r, c, value_at(view, r, c)};
      }
    }
    return Fault();
  });
  return std::ranges::min(faults, {}, &Fault::row);
}

Fault first_fault(const SparseView& view, bool allow_nan, std::string_view operation) {
  if (view.starts[0] < 0 || !std::is_sorted(view.starts, view.starts + view.rows + 1))
    throw InputError(fmt::format("{}: the sparse rows' starts must not be negative or fall", operation));
  for (std::size_t r = 0; r < view.rows; ++r) {
    std::int32_t last = -1;
    for (auto entry = view.starts[r]; entry < view.starts[r + 1]; ++entry) {
      const std::int32_t column = view.entry_columns[entry];
      if (column <= last || static_cast<std::size_t>(column) >= view.columns) {
        throw InputError(fmt::format("{}: the columns of sparse row {} must ascend, and stay below {}",
                                     operation, r + 1, view.columns));
      }
      last = column;
      if (is_refused(entry_at(view, entry), allow_nan))
        return {r, static_cast<std::size_t>(column), entry_at(view, entry)};
    }
  }
  return {};
}

}  // namespace

void check_matrix(const DataView& data, std::string_view operation, const Executor& executor,
                  bool allow_nan) {
  check_matrix(data, Share(data.rows()), operation, executor, allow_nan);
}

void check_matrix(const DataView& data, const Share& share, std::string_view operation,
                  const Executor& executor, bool allow_nan) {
  if (data.rows() == 0 || data.columns() == 0) {
    throw InputError(fmt::format("{}: the data has {} rows and {} columns; it needs at least one of each",
                                 operation, data.rows(), data.columns()));
  }
  if (data.rows() > max_rows) throw InputError(fmt::format("{}: the limit is {} rows", operation, max_rows));
  const DataView own = rows_of(data, share.first, share.count);
  const Fault fault = own.dense() != nullptr ? first_fault(*own.dense(), allow_nan, executor)
                                             : first_fault(*own.sparse(), allow_nan, operation);
  Trace::count_bytes(stored_bytes(own));
  if (fault.row == SIZE_MAX) return;
  throw InputError(fmt::format("{}: row {}, column {} (counting from 1) is {}; fill or remove it", operation,
                               share.first + fault.row + 1, fault.column + 1,
                               std::isnan(fault.value) ? "NaN" : "infinite"));
}

void check_weights(std::span<const double> weights, std::size_t rows, std::string_view operation) {
  if (weights.empty()) return;
  if (weights.size() != rows)
    throw InputError(fmt::format("{}: there are {} weights for {} rows", operation, weights.size(), rows));
  const auto bad = std::ranges::find_if(weights, [](double w) { return !std::isfinite(w) || w < 0; });
  if (bad != weights.end()) {
    throw InputError(fmt::format("{}: the weight of row {} (counting from 1) is {}; it must be 0 or more",
                                 operation, bad - weights.begin() + 1, *bad));
  }
  if (std::ranges::max(weights) == 0) throw InputError(fmt::format("{}: all weights are zero", operation));
}

}  // namespace lanewise
