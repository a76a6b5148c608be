// Rules, nets and commands.
#pragma once

#include <optional>

#include "nets/language/lexer.hpp"
#include "nets/language/syntax.hpp"

namespace lanewise::nets {

/// Of guards within guards, and of an expression.
constexpr std::size_t max_nesting = 500;

/// None at the text's end.
std::optional<Statement> parse_statement(Lexer& lexer);

}  // namespace lanewise::nets
