// Cell Ranger's output: matrix.mtx has a row for each line of features.tsv (genes.tsv before version 3) and a
// column for each line of barcodes.tsv. Archives often gzip the three, and put one prefix on their names.
#include <fmt/format.h>

#include <filesystem>

#include "io/assemble.hpp"
#include "io/encoding.hpp"
#include "io/formats.hpp"
#include "io/lines.hpp"

namespace lanewise {
namespace {

/// What comes before "matrix.mtx", if that ends the path.
std::optional<std::string> tenx_prefix(std::string_view path) {
  for (const std::string_view ending : {"matrix.mtx", "matrix.mtx.gz"}) {
    if (path.ends_with(ending)) return std::string(path.substr(0, path.size() - ending.size()));
  }
  return std::nullopt;
}

std::string first_present(const std::string& prefix, std::initializer_list<const char*> names) {
  std::error_code ignored;
  for (const char* name : names) {
    for (const char* ending : {".gz", ""}) {
      if (std::filesystem::exists(prefix + name + ending, ignored)) return prefix + name + ending;
    }
  }
  return "";
}

/// Each line's second cell if `takes_second` and it has one, and else its first.
std::vector<std::string_view> read_name_list(const std::string& path, std::size_t count, bool takes_second,
                                             Table& matrix, const Executor& executor) {
  const Source text = as_utf8(open_source(path, executor), "UTF-8", executor);
  hold(matrix, text.owner);
  std::vector<std::string_view> names;
  for (std::string_view rest = text.bytes, line; !(line = take_line(rest)).empty();) {
    if (takes_second) line.remove_prefix(line.find('\t') + 1);
    names.push_back(line.substr(0, line.find('\t')));
  }
  if (names.size() == count) return names;
  throw InputError(
      fmt::format("{}: this has {} names, but the matrix needs {}; take all three files from one "
                  "run, with no header lines",
                  path, names.size(), count));
}

}  // namespace

std::string find_tenx_matrix(const std::string& folder) {
  std::vector<std::string> found;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (tenx_prefix(entry.path().string())) found.push_back(entry.path().string());
  }
  if (found.size() == 1) return found[0];
  throw InputError(
      found.empty() ? fmt::format("{}: this is a folder, and has no matrix.mtx from 10x; name a file", folder)
                    : fmt::format("{}: this folder has {} matrices; name one, such as {}, with --transpose",
                                  folder, found.size(), std::ranges::min(found)));
}

std::array<std::string, 2> tenx_name_files(const std::string& path) {
  std::error_code ignored;
  const auto prefix =
      tenx_prefix(std::filesystem::is_directory(path, ignored) ? find_tenx_matrix(path) : path);
  if (!prefix) return {};
  return {first_present(*prefix, {"features.tsv", "genes.tsv"}), first_present(*prefix, {"barcodes.tsv"})};
}

bool add_tenx_names(Table& matrix, const std::string& path, Executor& executor) {
  const auto [genes, barcodes] = tenx_name_files(path);
  if (genes.empty() || barcodes.empty()) return false;
  const auto cells = read_name_list(barcodes, matrix.columns.size(), false, matrix, executor);
  for (std::size_t c = 0; c < cells.size(); ++c) matrix.columns[c].name = cells[c];
  matrix.columns.push_back(text_column("gene", read_name_list(genes, matrix.rows, true, matrix, executor)));
  matrix.columns.back().is_annotation = true;
  make_names_unique(matrix.columns);
  return true;
}

}  // namespace lanewise
