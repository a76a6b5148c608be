// A Merger listens on two lists at once, which no rule can do. So it waits until nothing else is left to do,
// and then passes on what has arrived. That needs no atomics, and gives one order on every back end.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "nets/run/referee.hpp"

namespace lanewise::nets {

class Mergers {
 public:
  /// Takes the referee's pairs, and leaves new ones with the worker.
  void advance(Referee& referee, Worker& worker);

 private:
  struct Merger {
    Port agent = 0, out = 0;
    /// In the wire of a list that is not at hand waits a listener, which holds 2 x the Merger's number + the
    /// side.
    std::array<std::optional<Port>, 2> lists = {};
    bool has_ended_one = false;
  };

  void pass_on(std::size_t number, std::size_t side, Referee& referee, Worker& worker);

  std::unordered_map<std::size_t, Merger> waiting_;
  std::size_t count_ = 0;
};

}  // namespace lanewise::nets
