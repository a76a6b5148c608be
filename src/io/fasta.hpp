// FASTA, as people save and paste it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/executor.hpp"
#include "io/source.hpp"
#include "lanewise/sequence.hpp"

namespace lanewise {

/// The text is UTF-8. Letters come back as capitals.
std::vector<Sequence> parse_fasta(const Source& text, Executor& executor);

/// One sequence, with or without a header line. `name` serves where it has none.
Sequence parse_pasted_sequence(const std::string& name, std::string_view text);

}  // namespace lanewise
