#include "nets/run/mergers.hpp"

namespace lanewise::nets {

void Mergers::advance(Referee& referee, Worker& worker) {
  std::vector<std::size_t> woken;
  for (const auto [agent, partner] : std::exchange(referee.mergers, {})) {
    const Port port = worker.words[place_of(agent)];
    worker.release(agent, 1);
    if (kind_of(agent) == listener_kind) {
      woken.push_back(value_of(port) / 2);
      waiting_.at(woken.back()).lists.at(value_of(port) % 2) = partner;
    } else {
      const Port* lists = worker.words + place_of(partner);
      woken.push_back(count_++);
      waiting_[woken.back()] = {agent, port, {lists[0], lists[1]}};
      worker.release(partner, 2);
    }
  }
  for (const std::size_t number : woken) {
    for (std::size_t side = 0; side < 2 && waiting_.contains(number); ++side)
      pass_on(number, side, referee, worker);
  }
}

void Mergers::pass_on(std::size_t number, std::size_t side, Referee& referee, Worker& worker) {
  Merger& merger = waiting_.at(number);
  const std::optional<Port> at_hand = std::exchange(merger.lists.at(side), std::nullopt);
  if (!at_hand) return;
  Port list = *at_hand;
  worker.make_room(1);
  if (merger.has_ended_one) {
    worker.push({merger.out, list});
    waiting_.erase(number);
    return;
  }
  for (; worker.follow(list); worker.make_room(1)) {
    const Kind kind = is_agent(list) ? kind_of(list) : integer_kind;
    if (kind != list_cell_kind && kind != empty_list_kind) referee.refuse_pair(merger.agent, list);
    referee.count(1);
    merger.has_ended_one = kind == empty_list_kind;
    if (merger.has_ended_one) return;
    const auto header = static_cast<std::uint32_t>(list);
    const auto [head, tail] = worker.unpack_list(list);
    const Port rest = worker.new_wire();
    list = tail;
    worker.push({std::exchange(merger.out, rest), worker.new_agent(header, std::array{head, rest})});
  }
  const std::array ports{integer_port(static_cast<std::int64_t>(2 * number + side))};
  worker.push({worker.new_agent(header_for(listener_kind, site_of(merger.agent)), ports), list});
}

}  // namespace lanewise::nets
