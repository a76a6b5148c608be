// Whether sequences are protein or DNA, and what their letters stand for.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "align/profile.hpp"
#include "base/executor.hpp"
#include "lanewise/align.hpp"

namespace lanewise::align {

constexpr std::size_t max_letters = 10'000'000;

/// Its place and name, to start a message.
std::string describe(const Sequence& sequence);

/// Throws unless it has from 1 to `max_letters` letters and nothing else.
void check_letters(const Sequence& sequence);

/// Of the columns of a matrix, which must have all the standard letters. `owner` starts the message.
Alphabet alphabet_of_columns(std::string_view letters, const std::string& owner);

/// Follows `given` unless that is automatic. Throws if a sequence cannot be of the alphabet.
Alphabet settle_alphabet(Alphabet given, std::span<const Sequence> queries,
                         std::span<const Sequence> subjects, Executor& executor);

/// Any case. In DNA, U is T and X is N.
Code read_letter(char letter, Alphabet alphabet);
std::vector<Code> encode(std::string_view letters, Alphabet alphabet);

/// Whether the two are one residue, and that is known. Either may be the - of a gap.
bool are_identical(char a, char b, Alphabet alphabet);

/// Of a capital of IUPAC's code.
char complement(char base);

}  // namespace lanewise::align
