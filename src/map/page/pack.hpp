// A table's columns in as few bytes as the page has for them. map/columns.js reads them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "base/executor.hpp"
#include "lanewise/table.hpp"
#include "page/archive.hpp"

namespace lanewise::page {

struct PackedColumn {
  /// What a row's code is. `decimal`: 0 for a gap, else (base + code) / 10^decimals. `bits`: a float's own.
  /// `levels`: 0 for a gap, else the place of its text, from 1. `texts` has no codes, but a text for each
  /// row. A date's code is 0 for a gap, else (base + code) * tick seconds since 1970; its column is `texts`
  /// if it also keeps the spelling.
  enum class Coding : std::uint8_t { decimal, bits32, bits64, levels, texts };

  std::size_t index = 0;
  Coding coding = Coding::texts;
  Piece codes = {}, lengths = {}, letters = {};
  std::int64_t base = 0;
  int decimals = 0;
  double tick = 0;
  bool is_rounded = false;
  /// In bytes, if any text was cut.
  std::optional<std::size_t> cut_at = {};
};

struct WantedColumn {
  std::size_t index = 0;
  /// Whether it may be rounded past its units, which would ruin an id or a label.
  bool is_measure = false;
};

/// Keeps every value exactly if `room` bytes allow. Otherwise it rounds numbers and cuts texts as little as
/// it can, and only then leaves out columns, the last wanted first. The result is in the table's order.
std::vector<PackedColumn> pack_columns(const Table& table, std::span<const WantedColumn> wanted,
                                       std::size_t room, const Executor& executor);

}  // namespace lanewise::page
