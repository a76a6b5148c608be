// Formats that a file's first bytes give away.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace lanewise {

struct Signature {
  std::string_view start, kind;
  /// The extra that reads it, or else what to do.
  std::string_view extra, remedy;
};

inline const Signature* find_signature(std::string_view bytes) {
  static constexpr std::array<Signature, 9> signatures{{
      {"PAR1\x15", "a Parquet file", "parquet", ""},
      {"PK\x03\x04", "an xlsx workbook, or another zip archive", "xlsx", ""},
      {"\x89HDF\r\n", "an HDF5 file, such as .h5ad", "h5ad", ""},
      {"\xD0\xCF\x11\xE0", "an old or locked Office file", "", "save it as .xlsx or CSV, with no password"},
      {"\x89PNG\r\n", "a PNG picture", "", "name the table that it shows"},
      {"ARROW1", "an Arrow or Feather file", "", "save it as Parquet or CSV"},
      {"BZh91AY", "packed with bzip2", "", "unpack it, or pipe it in with bzcat and the path -"},
      {"\xFD"
       "7zXZ",
       "packed with xz", "", "unpack it, or pipe it in with xzcat and the path -"},
      {"\x28\xB5\x2F\xFD", "packed with zstd", "", "unpack it, or pipe it in with zstdcat and the path -"},
  }};
  const auto* found =
      std::ranges::find_if(signatures, [&](const Signature& s) { return bytes.starts_with(s.start); });
  return found != signatures.end() ? found : nullptr;
}

}  // namespace lanewise
