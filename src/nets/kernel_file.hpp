// The device kernels, without rules.
#pragma once

#include "gpu/program.hpp"

namespace lanewise::nets {

constexpr gpu::Program net_kernels{
    "nets.cl",
#include "embedded/nets.cl.inc"
};

}  // namespace lanewise::nets
