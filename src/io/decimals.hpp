// The fast path for numbers: many cells at once, each a sign, digits and a decimal mark.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanewise {

/// Cells are parsed in groups of this many, and this many bytes before each one's end are read.
constexpr std::size_t decimal_batch = 4;
constexpr std::size_t decimal_lookback = 24;

/// Cell i runs from text + begins[i] to text + ends[i]; `count` is a multiple of `decimal_batch`.
/// Values are correctly rounded. A cell of any other form gets NaN, and then the result is false.
bool parse_decimals(const char* text, const std::uint32_t* begins, const std::uint32_t* ends,
                    std::size_t count, char decimal, double* values);

}  // namespace lanewise
