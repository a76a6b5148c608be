#include "nets/run/worker.hpp"

#include <algorithm>
#include <cstdlib>

#include "base/random.hpp"

namespace lanewise::nets {

Port Dice::below(Port limit) {
  const std::uint64_t bits = mix_bits(key + stride * thrown.fetch_add(1, std::memory_order_relaxed));
  return bits % std::abs(value_of(limit)) << 1;
}

Place Worker::take_list(std::size_t size) noexcept {
  if (size != 2) return heap.take_list(number, size);
  const Place list = sweeper_.take_list(heap, number);
  marks = sweeper_.wants_marks() ? heap.marks() : nullptr;
  return list;
}

/// False if the other end came first; `wire` is then what that left.
bool Worker::wait_in(Port& wire, Port value) {
  if (is_mine(wire) || rounds != nullptr) {
    fill(wire, value);
    return true;
  }
  const Port found = std::atomic_ref(words[cell_place(wire)]).exchange(value, std::memory_order_acq_rel);
  if (!is_open(found)) {
    take(wire, found);
    return false;
  }
  if (!is_integer(value) && place_of(value) != 0) stamp += stamp_step;
  return true;
}

bool Worker::join(Port& a, Port& b) {
  for (;;) {
    if (!follow(a)) {
      if (wait_in(a, b)) return false;
    } else if (follow(b)) {
      return true;
    } else if (wait_in(b, a)) {
      return false;
    }
  }
}

void Worker::make_room(std::size_t pairs) {
  if (pairs <= static_cast<std::size_t>(pairs_.data() + pairs_.size() - top)) return;
  const std::size_t count = pair_count(), size = std::max(pairs_.size(), 2 * (count + pairs));
  heap.charge((size - pairs_.size()) * sizeof(Pair));
  Buffer<Pair> larger(size);
  top = std::copy(bottom, top, larger.data());
  pairs_ = std::move(larger);
  bottom = pairs_.data();
}

void Worker::push_all(std::span<const Pair> pairs) {
  make_room(pairs.size());
  for (const Pair pair : pairs) push(pair);
}

std::vector<Pair> Worker::pop_all() {
  std::vector<Pair> pairs(pair_count());
  for (std::size_t i = pairs.size(); i-- > 0;) pairs[i] = pop();
  return pairs;
}

void Worker::serve_list_readers() {
  constexpr std::size_t interval = 8, reach = 8, patience = 3, most_held_chunks = 4096;
  if (++stretches_ % interval != 0 || rounds != nullptr) return;
  const std::size_t chunks = sweeper_.chunks();
  if (growths_ < patience) {
    growths_ = chunks > std::exchange(chunks_seen_, chunks) && sweeper_.wants_marks() ? growths_ + 1 : 0;
  } else if (chunks < most_held_chunks && sweeper_.wants_marks()) {
    // Readers that keep what they read, as a sort does, would only all be under way at once.
    return;
  }
  std::stable_partition(top - std::min(pair_count(), reach), top, [](Pair pair) {
    return !is_agent(pair.left) || kind_of(pair.left) != list_cell_kind;
  });
}

std::vector<Pair> Worker::give_away_pairs() {
  constexpr std::size_t most = 4096;
  std::vector<Pair> given(std::min(pair_count() / 2, most));
  for (std::size_t i = 0; i < given.size(); ++i) given[i] = bottom[2 * i];
  for (std::size_t i = given.size(); i-- > 0;) bottom[given.size() + i] = bottom[2 * i + 1];
  bottom += given.size();
  stamp += stamp_step;
  return given;
}

void Worker::return_blocks() {
  // Below so many of its own in a row lies what an earlier call has sorted.
  constexpr int enough_in_a_row = 48;
  for (std::size_t size = 1; size <= max_ports; ++size) {
    if (free[size] == 0) continue;
    std::map<std::size_t, Port> strays;
    Port first = free[size];
    Port* link = &first;
    for (int in_a_row = 0; *link != 0 && in_a_row < enough_in_a_row;) {
      const Place place = *link;
      in_a_row = heap.owner_of(place) == number ? in_a_row + 1 : 0;
      if (in_a_row > 0) {
        link = &words[place];
      } else {
        *link = std::exchange(words[place], std::exchange(strays[heap.owner_of(place)], place));
      }
    }
    free[size] = first;
    for (const auto& [owner, list] : strays) heap.give_list(owner, size, list);
  }
}

}  // namespace lanewise::nets
