// Writing tables and matrices.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/executor.hpp"
#include "io/output.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

/// With a header; tab-separated if the path ends in .tsv. Text that a spreadsheet would run as a formula
/// gets an apostrophe in front.
void write_delimited(OutputFile& file, std::span<const Column* const> columns, std::size_t rows,
                     const Executor& executor);

/// As .npy if the path ends so, where a single column has one axis if `flat`; else as delimited text.
/// The matrix is stored row after row without gaps.
void write_matrix(OutputFile& file, const MatrixView& matrix, const std::vector<std::string>& names,
                  bool flat, const Executor& executor);

}  // namespace lanewise
