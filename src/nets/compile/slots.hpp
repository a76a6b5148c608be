// From values with numbers of their own to as few slots as they need.
#pragma once

#include "nets/compile/code.hpp"

namespace lanewise::nets {

/// The values 0 to `arity` start in the slots of those numbers. The operands of an op that ends a path become
/// moves into the slots from 0. An op's result may share a slot with one of its operands.
void assign_slots(Code& code, std::size_t arity, std::size_t values);

}  // namespace lanewise::nets
