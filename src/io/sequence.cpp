#include "lanewise/sequence.hpp"

#include <fmt/core.h>

#include "io/encoding.hpp"
#include "io/fasta.hpp"
#include "io/score_files.hpp"
#include "io/signature.hpp"

namespace lanewise {

SequenceFile read_sequences(const std::string& path, const SequenceOptions& options, const Context& context) {
  Executor executor(context);
  std::vector<Sequence> sequences = executor.timed("read", [&] {
    Source source = open_source(path, executor);
    if (const Signature* format = find_signature(source.bytes)) {
      throw InputError(fmt::format("{}: this is {}; {}", source.name, format->kind,
                                   format->kind.starts_with("packed") ? format->remedy : "save it as FASTA"));
    }
    const Source text = as_utf8(std::move(source), options.encoding, executor);
    std::optional<Sequence> positions = parse_position_scores(text, executor);
    return positions ? std::vector{std::move(*positions)} : parse_fasta(text, executor);
  });
  return {std::move(sequences), executor.report()};
}

}  // namespace lanewise
