// Frames as extended XYZ.
#pragma once

#include "sim/model.hpp"

namespace lanewise::sim {

/// Hands the text to `write` in pieces.
void write_xyz(const Frame& frame, std::size_t step, double time, const Executor& executor,
               const std::function<void(std::string_view)>& write);

}  // namespace lanewise::sim
