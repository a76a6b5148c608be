// The steps of `read_table`, for callers that bring readers of their own or try more than one reading.
#pragma once

#include <functional>

#include "io/source.hpp"
#include "lanewise/table.hpp"

namespace lanewise {

/// With what only the Python package's readers can use.
struct FileOptions : ReadOptions {
  FileOptions(ReadOptions common = {}, std::string own_sheet = {})
      : ReadOptions(std::move(common)), sheet(std::move(own_sheet)) {}

  /// Of a workbook; the first if empty.
  std::string sheet;
};

/// Reads a format that needs one of the Python package's extras: "parquet", "xlsx" or "h5ad".
using ExtraReader = std::function<Table(std::string_view extra, const Source&, const FileOptions&)>;

Table read_table(const std::string& path, const FileOptions& options, const Context& context,
                 const ExtraReader& read_extra);

/// Only the formats that are one file. It does not transpose.
Table parse_source(const Source& source, const FileOptions& options, const Context& context,
                   const ExtraReader& read_extra = {});

}  // namespace lanewise
