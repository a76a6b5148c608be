// Where a text table starts.
#pragma once

#include "io/sample.hpp"

namespace lanewise {

struct Start {
  std::size_t record;
  bool is_header;
};

/// Finds the header among titles and comments: the record with the most words above columns of numbers.
Start find_start(const Sample& sample, std::size_t body_width);

}  // namespace lanewise
