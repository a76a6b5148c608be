// Binary arrays as tables: NumPy's .npy and MNIST's IDX. The first axis is the rows.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "io/source.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

struct ArrayLayout {
  /// 'f', 'i', 'u' or 'b', as NumPy has them.
  char kind = 'f';
  std::size_t item_size = 0;
  bool big_endian = false;
  bool column_major = false;
  std::vector<std::size_t> shape;
  std::size_t data_offset = 0;
};

inline bool is_npy(std::string_view bytes) { return bytes.starts_with("\x93NUMPY"); }
ArrayLayout parse_npy_header(const Source& source);

bool is_idx(std::string_view bytes);
ArrayLayout parse_idx_header(const Source& source);

/// Uses the bytes in place where the machine can read them as they are.
Table array_table(const Source& source, const ArrayLayout& layout, const Executor& executor);

}  // namespace lanewise
