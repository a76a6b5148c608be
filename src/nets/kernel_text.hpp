// The program as the text of device kernels.
#pragma once

#include <string>

#include "nets/compile/code.hpp"

namespace lanewise::nets {

/// The kernel's `version` chooses among the programs. Only numbers go into it, and none of the user's names.
std::string kernel_text(const Programs& programs);

}  // namespace lanewise::nets
