// Runs the compiled form as it is: for small nets, for statistics, and where there is no machine code.
#pragma once

#include "nets/compile/code.hpp"
#include "nets/run/worker.hpp"

namespace lanewise::nets {

/// Works off the worker's pairs until its budget is spent. The pair that it would have fired next is then on
/// top.
Stop interpret(const Program& program, Worker& worker);

}  // namespace lanewise::nets
