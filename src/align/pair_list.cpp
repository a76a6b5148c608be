#include "align/pair_list.hpp"

#include <fmt/core.h>

#include "align/alphabet.hpp"

namespace lanewise::align {

PairList::PairList(std::span<const Sequence> queries, std::span<const Sequence> subjects, bool paired)
    : queries_(queries), subjects_(subjects), paired_(paired) {
  if (queries.empty() || subjects.empty())
    throw InputError(fmt::format("there is no {}; give at least one", queries.empty() ? "query" : "subject"));
  if (paired && queries.size() != subjects.size()) {
    throw InputError(
        fmt::format("pairing needs as many queries as subjects, but there are {} and {}; even "
                    "them out, or compare all with all",
                    queries.size(), subjects.size()));
  }
  if (size() > max_pairs) {
    throw InputError(
        fmt::format("{} queries and {} subjects make {} pairs, and the limit is {}; split a file, "
                    "or pair them one to one",
                    queries.size(), subjects.size(), size(), max_pairs));
  }
  for (std::size_t pair = 0; pair < size(); ++pair) {
    if (area(pair) > max_area) {
      throw InputError(
          fmt::format("{} and {} have lengths whose product is {:.0f}, and the limit is {:.0e}; cut "
                      "one into parts",
                      describe(query(pair)), describe(subject(pair)), area(pair), max_area));
    }
    total_area_ += area(pair);
  }
}

}  // namespace lanewise::align
