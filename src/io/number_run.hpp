// The fast path of the text reader: neighbouring cells that hold plain decimal numbers.
#pragma once

#include <cstddef>
#include <string_view>

namespace lanewise {

struct NumberRun {
  std::size_t count = 0;
  /// The end of the last cell that was parsed.
  const char* stop = nullptr;
};

/// Parses up to `wanted` cells of one line of `text`, starting at `at`. It stops at the first that is
/// anything but a sign, digits and a decimal mark, and may stop sooner; the caller has the general case.
using NumberRunParser = NumberRun (*)(std::string_view text, const char* at, char delimiter, char decimal,
                                      std::size_t wanted, double* out);

NumberRunParser number_run_parser();

}  // namespace lanewise
