// A view of the caller's numbers, in any common type and layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>

namespace lanewise {

struct MatrixView {
  using Pointer = std::variant<const double*, const float*, const std::uint8_t*, const std::int8_t*,
                               const std::uint16_t*, const std::int16_t*, const std::uint32_t*,
                               const std::int32_t*, const std::uint64_t*, const std::int64_t*>;

  /// `{pointer, rows, columns}` views a matrix stored row after row.
  Pointer data;
  std::size_t rows = 0;
  std::size_t columns = 0;
  /// Steps between rows and between columns, in elements.
  std::size_t row_stride = columns;
  std::size_t column_stride = 1;
};

}  // namespace lanewise
