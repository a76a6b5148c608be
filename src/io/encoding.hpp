// Text as UTF-8.
#pragma once

#include <string>

#include "io/source.hpp"

namespace lanewise {

/// Converts from the named encoding, or checks text that should be UTF-8 already. Drops a byte-order mark.
Source as_utf8(Source source, const std::string& encoding, const Executor& executor);

}  // namespace lanewise
