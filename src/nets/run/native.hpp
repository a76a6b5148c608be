// The program as x86-64 machine code.
#pragma once

#include <functional>

#include "nets/compile/code.hpp"
#include "nets/run/worker.hpp"

namespace lanewise::nets {

/// It does what `interpret` does. Empty on other processors, and where the system forbids new code.
std::function<Stop(Worker&)> compile_to_machine_code(const Program& program);

}  // namespace lanewise::nets
