#include "align/divided.hpp"

#include <cstring>

namespace lanewise::align {
namespace {

/// The bindings fail to compile if a field is added and not listed.
template <class Number, class List>
void for_each_member(PairSignificance& pair, const Number& number, const List& list) {
  auto& [query, subject, alignment, shuffles, fit, curve, p, p_low, p_high, empirical_p, e, q, scores] = pair;
  auto& [score, query_start, query_end, subject_start, subject_end, minus, cigar, length, identical] =
      alignment;
  const auto numbers = [&](auto&... each) { (number(each), ...); };
  numbers(query, subject, shuffles, fit, curve, p, p_low, p_high, empirical_p, e, q);
  numbers(score, query_start, query_end, subject_start, subject_end, minus, length, identical);
  list(cigar), list(scores);
}

std::string pack_pairs(std::vector<PairSignificance> pairs) {
  std::string bytes;
  const auto put = [&](const auto& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  for (PairSignificance& pair : pairs)
    for_each_member(pair, put, [&](const auto& list) { put(list.size()), std::ranges::for_each(list, put); });
  return bytes;
}

PairSignificance unpack_pair(const char*& next) {
  const auto get = [&](auto& value) {
    std::memcpy(&value, std::exchange(next, next + sizeof value), sizeof value);
  };
  PairSignificance pair;
  for_each_member(pair, get, [&](auto& list) {
    std::size_t size = 0;
    get(size), list.resize(size), std::ranges::for_each(list, get);
  });
  return pair;
}

}  // namespace

void gather_pairs(std::vector<PairSignificance>& pairs, Ranks& ranks) {
  if (ranks.is_alone()) return;
  const Buffer<std::size_t> counts = ranks.each(pairs.size());
  const Buffer<char> bytes = ranks.gather_at_first(pack_pairs(std::exchange(pairs, {})));
  if (!ranks.is_first()) return;
  pairs.resize(std::accumulate(counts.begin(), counts.end(), std::size_t{0}));
  const char* next = bytes.data();
  for (std::size_t rank = 0; rank < counts.size(); ++rank) {
    for (std::size_t i = 0; i < counts[rank]; ++i) pairs[i * counts.size() + rank] = unpack_pair(next);
  }
}

}  // namespace lanewise::align
