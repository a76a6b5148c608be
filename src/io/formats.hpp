// The readers of the formats other than delimited text and arrays. Each `text` is UTF-8.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "io/source.hpp"
#include "io/sparse.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

bool is_matrix_market(std::string_view text);
Table read_matrix_market(const Source& text, const Executor& executor);

struct MarketCells {
  std::size_t rows = 0, columns = 0;
  std::vector<ListedCell> cells;
};

/// The same as a list, with as many columns allowed as rows.
MarketCells read_market_cells(const Source& text, const Executor& executor);

/// The matrix file in a folder from 10x Genomics' Cell Ranger.
std::string find_tenx_matrix(const std::string& folder);
/// The paths of the genes and the barcodes that go with a folder or a matrix; empty where there is none.
std::array<std::string, 2> tenx_name_files(const std::string& path);
/// If the genes and barcodes lie beside the matrix at `path`, they name its rows and columns.
bool add_tenx_names(Table& matrix, const std::string& path, Executor& executor);

bool is_libsvm(std::string_view text);
Table read_libsvm(const Source& text, Executor& executor);

/// GloVe's, word2vec's and fastText's text files.
bool is_word_vectors(std::string_view text);
Table read_word_vectors(const Source& text, const Executor& executor);

/// word2vec's binary files.
bool is_binary_word_vectors(std::string_view bytes);
Table read_binary_word_vectors(const Source& source, const Executor& executor);

}  // namespace lanewise
