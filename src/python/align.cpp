#include "lanewise/align.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "align/fields.hpp"
#include "io/fasta.hpp"
#include "python/arrays.hpp"
#include "python/parts.hpp"

namespace lanewise::python {
namespace {

nb::object field_object(const auto& value) { return nb::cast(value); }
nb::object field_object(const std::string& text) { return to_str(text); }
nb::object field_object(align::Probability probability) { return nb::float_(probability.value()); }

nb::dict read_sequence_file(const nb::bytes& path, const std::string& encoding, const Context& context) {
  const std::string name = text_of(path);
  SequenceFile file = call(context, [&](const Context& c) { return read_sequences(name, {encoding}, c); });
  nb::dict found = to_dict(file.report);
  found["sequences"] = std::move(file.sequences);
  return found;
}

nb::dict assess(const std::vector<Sequence>& queries, const std::vector<Sequence>& subjects,
                const SignificanceOptions& options, const Context& context) {
  SignificanceResult result =
      call(context, [&](const Context& c) { return significance(queries, subjects, options, c); });
  nb::list pairs;
  for (PairSignificance& pair : result.pairs) {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
    const Sequence &query = queries[pair.query], &subject = subjects[pair.subject];
    nb::list values;
    align::for_each_field(pair, query, subject, result,
                          [&](const char*, const auto& value) { values.append(field_object(value)); });
    const AlignedLetters rows = aligned_letters(pair.alignment, query, subject);
    values.append(rows.query);
    values.append(rows.subject);
    values.append(options.keep_shuffled_scores ? to_array(std::move(pair.shuffled_scores)) : nb::none());
    pairs.append(values);
  }
  nb::dict found = to_dict(result.report);
  found["pairs"] = pairs;
  return found;
}

}  // namespace

void bind_align(nb::module_& module) {
  using Options = SignificanceOptions;
  nb::enum_<Alphabet>(module, "Alphabet")
      .value("auto", Alphabet::automatic)
      .value("protein", Alphabet::protein)
      .value("dna", Alphabet::dna);
  const nb::class_<Sequence> opaque(module, "Sequence");
  nb::class_<Options>(module, "SignificanceOptions")
      .def(nb::init<Alphabet, std::string, std::optional<int>, std::optional<int>, std::optional<int>,
                    std::optional<int>, bool, std::optional<std::size_t>, double, std::size_t, bool,
                    std::uint64_t, double, bool, bool>(),
           "alphabet"_a, "matrix"_a, "match"_a.none(), "mismatch"_a.none(), "gap_open"_a.none(),
           "gap_extend"_a.none(), "both_strands"_a, "shuffles"_a.none(), "alpha"_a, "window"_a,
           "dinucleotide"_a, "seed"_a, "database_size"_a, "paired"_a, "keep_shuffled_scores"_a);
  module.def(
      "parse_sequence",
      [](const std::string& name, const std::string& text) { return parse_pasted_sequence(name, text); },
      "name"_a, "text"_a);
  module.def("read_sequences", read_sequence_file, "path"_a, "encoding"_a, "context"_a);
  module.def("significance", assess, "queries"_a, "subjects"_a, "options"_a, "context"_a);
}

}  // namespace lanewise::python
