// Terms and expressions, read by operator precedence with stacks of their own, so they may nest to any depth.
#pragma once

#include "nets/language/lexer.hpp"
#include "nets/language/syntax.hpp"

namespace lanewise::nets {

TermId parse_term(Lexer& lexer, Terms& terms);

/// Takes a number's token, without the sign that may have come before.
std::int64_t parse_number(Lexer& lexer, bool is_negative);

}  // namespace lanewise::nets
