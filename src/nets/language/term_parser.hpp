// Terms and expressions, read by operator precedence with stacks of their own, so they may nest to any depth.
#pragma once

#include "nets/language/lexer.hpp"
#include "nets/language/syntax.hpp"

namespace lanewise::nets {

TermId parse_term(Lexer& lexer, Terms& terms);

/// Takes a number's token. 2^62 is allowed, for the sake of its negative.
std::int64_t parse_number(Lexer& lexer);

}  // namespace lanewise::nets
