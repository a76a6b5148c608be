#include "nets/run/mergers.hpp"

namespace lanewise::nets {
namespace {

/// Returns whether one of its lists has ended.
bool advance_merger(Pair merger, Referee& referee, Worker& worker) {
  Port& out = worker.words[place_of(merger.left)];
  Port* lists = worker.words + place_of(merger.right);
  for (const int side : {0, 1}) {
    for (Port& list = lists[side]; worker.follow(list);) {
      worker.make_room(1);
      const Kind kind = is_agent(list) ? kind_of(list) : integer_kind;
      if (kind != list_cell_kind && kind != empty_list_kind) referee.refuse_pair(merger.left, list);
      referee.count(1);
      if (kind == empty_list_kind) {
        worker.push({out, lists[1 - side]});
        worker.release(merger.left, 1);
        worker.release(merger.right, 2);
        return true;
      }
      const auto header = static_cast<std::uint32_t>(list);
      const auto [head, tail] = worker.unpack_list(list);
      const Port rest = worker.new_wire();
      list = tail;
      worker.push({std::exchange(out, rest), worker.new_agent(header, std::array{head, rest})});
    }
  }
  return false;
}

}  // namespace

void advance_mergers(Referee& referee, Worker& worker) {
  for (const Pair merger : std::exchange(referee.mergers, {})) {
    if (!advance_merger(merger, referee, worker)) referee.mergers.push_back(merger);
  }
}

}  // namespace lanewise::nets
