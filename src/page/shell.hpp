// One offline page from its markup, style, scripts and data.
#pragma once

#include <string>
#include <string_view>

#include "page/archive.hpp"

namespace lanewise::page {

/// The markup has the slots /*style*/, /*data*/, /*archive*/ and /*script*/, in that order. The kit's style
/// and scripts come before the page's own.
struct Shell {
  std::string_view markup, style, script;

  std::string wrap(std::string_view json, const Archive& archive) const;
};

}  // namespace lanewise::page
