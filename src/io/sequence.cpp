#include "lanewise/sequence.hpp"

#include "io/encoding.hpp"
#include "io/fasta.hpp"
#include "io/score_files.hpp"

namespace lanewise {

SequenceFile read_sequences(const std::string& path, const std::string& encoding, const Context& context) {
  Executor executor(context);
  std::vector<Sequence> sequences = executor.timed("read", [&] {
    const Source text = as_utf8(open_source(path, executor), encoding, executor);
    std::optional<Sequence> positions = parse_position_scores(text);
    return positions ? std::vector{std::move(*positions)} : parse_fasta(text, executor);
  });
  return {std::move(sequences), executor.report()};
}

}  // namespace lanewise
