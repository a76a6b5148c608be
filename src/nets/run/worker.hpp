// One thread's pairs and free blocks, and the protocol of the wires.
//
// Why it is free of races. An agent's memory belongs to whoever holds its port, and ports are never copied.
// So only cells are shared, each by the holders of its wire's two ends, and each end arrives once.
//
// 1. The first to arrive exchanges its value into the cell with release order, and has then given that value
// up.
//    The second gets the value by that same exchange or by a load, with acquire order, and so sees all that
//    was written below it. The first never comes back, so the second owns the cell, and frees it.
// 2. An open cell holds the stamp that its thread had when it made the wire. No two threads ever have one
// stamp,
//    and a thread takes a new one whenever it gives away something that could lead to a wire: by such an
//    exchange, or by handing over pairs. So if a cell has my present stamp, both ends are still mine, and a
//    plain store will do. Whatever gives the other end away later has release order, and carries that store
//    with it.
//
// The holder of a lodged list cell is the holder of that end of its wire. It reads the head first, and the
// other end never touches that word.
//
// Pairs and lists of free blocks change hands under a mutex.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "base/buffer.hpp"
#include "nets/run/heap.hpp"
#include "nets/run/rounds.hpp"
#include "nets/run/sweeper.hpp"

namespace lanewise::nets {

/// Why a run of code ended. The device kernel has the same numbers.
enum class Stop : std::uint32_t { finished, paused, no_rule, not_integer, division_by_zero, out_of_memory };

/// The numbers of `rand`: one sequence for all threads.
struct Dice {
  static constexpr std::uint64_t stride = 0x9E3779B97F4A7C15;
  std::uint64_t key = 0;
  std::atomic<std::uint64_t> thrown = 0;

  /// `limit` is an integer other than 0.
  Port below(Port limit);
};

/// What machine code reads and writes too.
struct WorkerState {
  Port* words = nullptr;
  /// If set, freed list cells are marked here.
  std::uint8_t* marks = nullptr;
  Pair *bottom = nullptr, *top = nullptr;
  /// How many more interactions may start.
  std::int64_t budget = 0;
  Port stamp = open_tag, stamp_step = 0;
  /// What a stop was about.
  Pair culprit{};
  std::uint32_t culprit_site = 0;
  Place free[max_ports + 1] = {};
};

class alignas(128) Worker : public WorkerState {
 public:
  Worker(std::size_t own_number, Heap& shared, Dice& shared_dice)
      : number(own_number), heap(shared), dice(shared_dice) {
    words = shared.words();
    stamp += number << stamp_shift;
  }

  /// As `Heap::take_list`.
  Place take_list(std::size_t size) noexcept;
  Place allocate(std::size_t size) {
    const Place place = free[size] != 0 ? free[size] : take_list(size);
    if (place == 0) heap.refuse_more();
    free[size] = words[place];
    if (rounds != nullptr) rounds->allocated();
    return place;
  }
  void release(Port port, std::size_t size) {
    if (size == 0) return;
    words[place_of(port)] = std::exchange(free[size], place_of(port));
    if (rounds != nullptr) --rounds->nodes;
  }
  Port new_agent(Port header, std::span<const Port> ports) {
    const Place place = ports.empty() ? 0 : allocate(ports.size());
    std::ranges::copy(ports, words + place);
    return port_at(place, header);
  }
  Port new_wire() {
    const Port wire = port_at(allocate(wire_words), wire_tag);
    words[cell_place(wire)] = stamp;
    return wire;
  }
  /// Returns the head and the tail, and frees the list cell unless its block lives on as that tail.
  Pair unpack_list(Port list) {
    const Port head = words[place_of(list)], word = cell_of(list);
    if (!is_open(word)) release(list, 2);
    return {head, tail_of(list, word)};
  }

  Port cell_of(Port wire) const {
    return std::atomic_ref(words[cell_place(wire)]).load(std::memory_order_acquire);
  }
  bool is_mine(Port port) const { return is_wire(port) && cell_of(port) == stamp; }
  void fill(Port own_wire, Port value) {
    words[cell_place(own_wire)] = value;
    if (rounds != nullptr) rounds->filled(place_of(own_wire));
  }
  /// Uses up filled wires. False if it ends at an open one.
  bool follow(Port& port) {
    for (Port value = 0; is_wire(port); take(port, value)) {
      if (is_open(value = cell_of(port))) return false;
    }
    return true;
  }
  /// True if the two have become an active pair; otherwise one waits in the other's wire.
  bool join(Port& a, Port& b);

  std::size_t pair_count() const { return top - bottom; }
  /// Code pushes without looking, so the room is made beforehand.
  void make_room(std::size_t pairs);
  void push(Pair pair) {
    *top++ = pair;
    if (rounds != nullptr) rounds->pushed();
  }
  Pair pop() {
    if (rounds != nullptr) rounds->popped();
    return *--top;
  }
  void push_all(std::span<const Pair> pairs);
  std::vector<Pair> pop_all();

  /// Called after each stretch. Now and then it lets the lists just below the top pair go first, so that a
  /// long stream needs little memory. Once the heap has kept growing all the same, it does so only in a large
  /// heap.
  void serve_list_readers();
  void start_net() { growths_ = 0; }
  /// Every other one of the oldest pairs, which tend to be the largest jobs.
  std::vector<Pair> give_away_pairs();
  /// Sends the blocks that it has freed lately back to their owners.
  void return_blocks();

  const std::size_t number;
  Heap& heap;
  Dice& dice;
  /// Only for a single thread, without machine code.
  Rounds* rounds = nullptr;

 private:
  void take(Port& wire, Port value) {
    if (rounds != nullptr) rounds->taken(place_of(wire));
    release(std::exchange(wire, value), wire_words);
  }
  bool wait_in(Port& wire, Port value);

  Sweeper sweeper_;
  Buffer<Pair> pairs_;
  std::size_t stretches_ = 0;
  /// The sweeper's chunks at the last look, and at how many looks in a row they had grown.
  std::size_t chunks_seen_ = 0, growths_ = 0;
};

}  // namespace lanewise::nets
