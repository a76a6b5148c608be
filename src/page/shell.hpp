// One offline page from its markup, style, scripts and data.
#pragma once

#include <string>
#include <string_view>

#include "page/archive.hpp"

namespace lanewise::page {

/// These go into kit/shell.html as they are. The kit's style and scripts come before the page's own.
struct Shell {
  std::string_view title, body, style, script;

  std::string wrap(std::string_view json, const Archive& archive) const;
};

}  // namespace lanewise::page
