// Counts interactions against their limit, and says what a stop means. Any thread may call it.
#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "nets/language/sources.hpp"
#include "nets/language/vocabulary.hpp"
#include "nets/run/worker.hpp"

namespace lanewise::nets {

class Referee {
 public:
  Referee(const Sources& sources, const Vocabulary& vocabulary, std::optional<std::uint64_t> max_interactions)
      : sources_(sources),
        vocabulary_(vocabulary),
        max_interactions_(max_interactions.value_or(UINT64_MAX)) {}

  void count(std::uint64_t more);
  std::uint64_t interactions() const { return interactions_.load(std::memory_order_relaxed); }
  /// The limit then counts from here.
  void renew_allowance() { counted_from_ = interactions(); }

  /// Throws, unless the pair is one of those below.
  void judge(Stop stop, Pair culprit, std::uint32_t site);
  [[noreturn]] void refuse_pair(Port a, Port b) const;

  /// A Merger and its pair of lists, or a listener and what has come to it; see mergers.hpp.
  std::vector<Pair> mergers;
  /// Two integers that met are dropped, with a note.
  std::optional<Pair> integers_met;

 private:
  std::string name_of(Port port) const;
  std::string origin_of(Port port) const;

  const Sources& sources_;
  const Vocabulary& vocabulary_;
  std::uint64_t max_interactions_, counted_from_ = 0;
  std::mutex mutex_;
  alignas(64) std::atomic<std::uint64_t> interactions_ = 0;
};

}  // namespace lanewise::nets
