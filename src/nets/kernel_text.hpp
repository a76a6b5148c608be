// The program as the text of device kernels.
#pragma once

#include <string>

#include "gpu/program.hpp"
#include "nets/compile/code.hpp"

namespace lanewise::nets {

/// Without rules.
constexpr gpu::Program net_kernels{
    "nets.cl",
#include "embedded/nets.cl.inc"
};

/// Only numbers go into it, and none of the user's names.
std::string kernel_text(const Program& program);

}  // namespace lanewise::nets
