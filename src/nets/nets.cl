// A net on a device, with the ports of port.hpp. Each item works depth first, as a CPU thread does, for many
// interactions a launch. Latency of device memory binds it.
//
// No item waits for another, and none reads what another wrote in the same launch. A wire that an item has
// made in this launch is known only to it, and is filled at once. Older open wires are only read by `reduce`;
// what should go into them is put off, and `hand_over` then settles by an atomic which end came first.

// The words of `state`.
#define TAKEN 0
#define KEPT 1
#define FRESH 2
#define DONE 3
#define THROWN 4
#define FAULTS 5
#define STATE_WORDS 6

// The rows of `lists`. The free blocks of size s start in the row FIRST_LIST + s.
#define CHUNK_AT 0
#define CHUNK_END 1
#define STACKED 2
#define PUT_OFF 3
#define FIRST_LIST 3

// As `Stop`.
#define NO_RULE 2
#define NOT_INTEGER 3
#define DIVISION_BY_ZERO 4

// An item's words of `scratch` and `lists` lie `stride` apart. Its stack grows up from the start of
// `scratch`, and what it puts off grows down from `room`.
typedef struct {
  GLOBAL ulong* words;
  GLOBAL ulong* scratch;
  GLOBAL uint* lists;
  GLOBAL uint* state;
  ulong stamp, dice, left, right;
  uint version, stride, room, stacked, put_off, chunk_at, stop, site;
  bool has_pair;
} Item;

FUNCTION bool is_integer(ulong port) { return (port & 1) == 0; }
FUNCTION bool is_wire(ulong port) { return (port & 0xFFFF) == 3; }
FUNCTION bool is_open(ulong value) { return (value & 0xFFFF) == 7; }
// With its two low bits, since Oclgrind misreads a switch on 14.
FUNCTION uint kind_of(ulong port) { return is_integer(port) ? 0 : (uint)(port & 0xFFFF); }
FUNCTION slong value_of(ulong port) { return (slong)port >> 1; }
FUNCTION GLOBAL ulong* block(Item* item, ulong port) { return item->words + (port >> 32); }
FUNCTION GLOBAL ulong* cell(Item* item, ulong wire) { return block(item, wire) + 1; }
FUNCTION bool is_mine(Item* item, ulong port) { return is_wire(port) && *cell(item, port) == item->stamp; }

// Returns a port without its header.
FUNCTION ulong allocate(Item* item, uint size) {
  GLOBAL uint* list = item->lists + (FIRST_LIST + size) * item->stride;
  uint place = *list;
  if (place != 0) {
    *list = (uint)item->words[place];
  } else {
    place = item->chunk_at;
    item->chunk_at += size;
  }
  return (ulong)place << 32;
}

FUNCTION void release(Item* item, ulong port, uint size) {
  GLOBAL uint* list = item->lists + (FIRST_LIST + size) * item->stride;
  *block(item, port) = *list;
  *list = (uint)(port >> 32);
}

FUNCTION ulong new_wire(Item* item) {
  const ulong wire = allocate(item, 2) | 3;
  *cell(item, wire) = item->stamp;
  return wire;
}

// As `Worker::unpack_list`, once the head has been read.
FUNCTION ulong take_tail(Item* item, ulong list) {
  const ulong word = *cell(item, list);
  if (is_open(word)) return list >> 32 << 32 | 3;
  release(item, list, 2);
  return word;
}

FUNCTION void put_pair(Item* item, uint at, ulong left, ulong right) {
  item->scratch[(ulong)2 * at * item->stride] = left;
  item->scratch[((ulong)2 * at + 1) * item->stride] = right;
}

FUNCTION void get_pair(Item* item, uint at) {
  item->left = item->scratch[(ulong)2 * at * item->stride];
  item->right = item->scratch[((ulong)2 * at + 1) * item->stride];
}

FUNCTION void push(Item* item, ulong left, ulong right) { put_pair(item, item->stacked++, left, right); }

FUNCTION void go_on(Item* item, ulong left, ulong right) {
  item->left = left;
  item->right = right;
  item->has_pair = true;
}

FUNCTION void halt(Item* item, uint stop, ulong culprit, uint site) {
  item->stop = stop;
  item->left = culprit;
  item->site = site;
}

// As `Dice::below`.
FUNCTION ulong throw_dice(Item* item, ulong limit) {
  const ulong bits = draw_bits(item->dice, (ulong)atomic_add(item->state + THROWN, 1u) - 1);
  return bits % (ulong)(value_of(limit) < 0 ? -value_of(limit) : value_of(limit)) << 1;
}

FUNCTION ulong follow(Item* item, ulong port) {
  while (is_wire(port)) {
    const ulong value = *cell(item, port);
    if (is_open(value)) break;
    release(item, port, 2);
    port = value;
  }
  return port;
}

FUNCTION void turn_round(Item* item) {
  const ulong left = item->left;
  item->left = item->right;
  item->right = left;
}

// True if the pair is active. It then has the earlier kind on the left, or an integer on the right.
FUNCTION bool join(Item* item) {
  item->left = follow(item, item->left);
  item->right = follow(item, item->right);
  if (is_wire(item->left) || is_wire(item->right)) {
    if (!is_wire(item->left) || is_mine(item, item->right)) turn_round(item);
    if (is_mine(item, item->left)) {
      *cell(item, item->left) = item->right;
    } else {
      put_pair(item, item->room - ++item->put_off, item->left, item->right);
    }
    return false;
  }
  if (kind_of(item->right) - 1 < kind_of(item->left) - 1) turn_round(item);
  return true;
}

// kernel_text.cpp writes the program's rules in place of the next comment.
FUNCTION void interact(Item* item) {
  // RULES
  halt(item, NO_RULE, item->left, 0);
}

FUNCTION Item item_of(GLOBAL ulong* words, GLOBAL ulong* scratch, GLOBAL uint* lists, GLOBAL uint* state,
                      uint room) {
  const Item item = {words,
                     scratch + global_id(),
                     lists + global_id(),
                     state,
                     0,
                     0,
                     0,
                     0,
                     0,
                     group_count() * GROUP,
                     room,
                     0,
                     0,
                     0,
                     0,
                     0,
                     false};
  return item;
}

// Items take pairs from the end of `pairs`. An interaction needs at most `most_words` and `most_pushes`.
KERNEL reduce(uint version, IN(ulong) pairs, uint count, uint budget, uint room, uint most_pushes,
              uint most_words, uint capacity, ulong stamp, ulong dice, OUT(ulong) words, OUT(ulong) scratch,
              OUT(uint) lists, OUT(uint) state, OUT(ulong) faults) {
  Item item = item_of(words, scratch, lists, state, room);
  item.version = version;
  item.stamp = stamp;
  item.dice = dice;
  item.chunk_at = item.lists[CHUNK_AT * item.stride];
  uint chunk_end = item.lists[CHUNK_END * item.stride], done = 0;
  while (item.stop == 0 && done < budget && item.stacked + item.put_off + most_pushes + 2 <= room) {
    if (!item.has_pair && item.stacked > 0) {
      get_pair(&item, --item.stacked);
    } else if (!item.has_pair) {
      // Few pairs always go to the same few items, so that no others take memory of their own.
      const uint taken = global_id() < count ? atomic_add(state + TAKEN, 1u) : count;
      if (taken >= count) break;
      item.left = pairs[(ulong)2 * (count - 1 - taken)];
      item.right = pairs[(ulong)2 * (count - 1 - taken) + 1];
    }
    item.has_pair = true;
    if (chunk_end - item.chunk_at < most_words) {
      const uint size = 128 + 2 * most_words, fresh = atomic_add(state + FRESH, size);
      if (fresh + size > capacity) break;
      item.chunk_at = fresh;
      chunk_end = fresh + size;
    }
    item.has_pair = false;
    if (!join(&item)) continue;
    interact(&item);
    done += item.stop == NO_RULE ? 0 : 1;
  }
  if (item.has_pair) push(&item, item.left, item.right);
  if (item.stop != 0) {
    GLOBAL ulong* fault = faults + 3 * atomic_add(state + FAULTS, 1u);
    fault[0] = (ulong)item.site << 32 | item.stop;
    fault[1] = item.left;
    fault[2] = item.right;
  }
  item.lists[CHUNK_AT * item.stride] = item.chunk_at;
  item.lists[CHUNK_END * item.stride] = chunk_end;
  item.lists[STACKED * item.stride] = item.stacked;
  item.lists[PUT_OFF * item.stride] = item.put_off;
  if (done > 0) atomic_add(state + DONE, done);
}

// Fills the wires that were put off, and puts all that is left behind the pairs that nobody took. The low
// half of a cell decides who came first, and only the winner touches the high half.
KERNEL hand_over(uint count, uint room, OUT(ulong) pairs, OUT(ulong) words, OUT(ulong) scratch,
                 OUT(uint) lists, OUT(uint) state) {
  Item item = item_of(words, scratch, lists, state, room);
  item.stacked = item.lists[STACKED * item.stride];
  for (uint at = room - item.lists[PUT_OFF * item.stride]; at < room; ++at) {
    get_pair(&item, at);
    GLOBAL uint* halves = (GLOBAL uint*)cell(&item, item.left);
    const uint seen = atomic_or(halves, 0u);
    if (is_open(seen) && atomic_cmpxchg(halves, seen, (uint)item.right) == seen) {
      halves[1] = (uint)(item.right >> 32);
    } else {
      push(&item, item.left, item.right);
    }
  }
  if (item.stacked == 0) return;
  const ulong first = count - min(count, state[TAKEN]) + atomic_add(state + KEPT, item.stacked);
  for (uint at = 0; at < item.stacked; ++at) {
    get_pair(&item, at);
    pairs[2 * (first + at)] = item.left;
    pairs[2 * (first + at) + 1] = item.right;
  }
}
