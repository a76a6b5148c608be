// Writing tables and matrices.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/executor.hpp"
#include "io/output.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

/// As a cell, in quotes where needed. Text that a spreadsheet would run as a formula gets an apostrophe in
/// front.
void append_text(std::string& line, std::string text);
/// The same between tabs, where commas and semicolons need quotes only if a formula could follow them.
void append_text_between_tabs(std::string& line, const std::string& text);

/// With a header; tab-separated if the path ends in .tsv.
void write_delimited(OutputFile& file, std::span<const Column* const> columns, std::size_t rows,
                     const Executor& executor);

/// The matrix is stored row after row without gaps, and the axes multiply to its size.
void write_npy(OutputFile& file, const MatrixView& matrix, std::span<const std::size_t> axes);

/// As .npy if the path ends so, where a single column has one axis if `flat`; else as delimited text.
/// The matrix is stored row after row without gaps.
void write_matrix(OutputFile& file, const MatrixView& matrix, const std::vector<std::string>& names,
                  bool flat, const Executor& executor);

}  // namespace lanewise
