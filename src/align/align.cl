// Shuffles and their Smith-Waterman scores. A work-group takes a unit: some shuffles of one pair. An item has
// two of them, in the halves of its words, or one where scores pass 16 bits.
//
// `score_packed` keeps STRIP query rows in registers while the subject passes. Two cells take 6.5 integer
// instructions with DPX, and a word of local memory; 64 cells take 20 bytes of device memory. Integer issue
// binds it.
#undef RESIDENT_GROUPS
#define RESIDENT_GROUPS 2

#define STRIP 32
#define LETTERS 26
#define BASES 5

// A unit's fields. A WINDOW of 0 asks for dinucleotides; the subject is then its first and last base, and the
// counts of its steps.
#define ROWS_AT 0
#define ROW_OF_AT 1
#define QUERY_LENGTH 2
#define OPEN 3
#define EXTEND 4
#define SUBJECT_AT 5
#define SUBJECT_LENGTH 6
#define WINDOW 7
#define KEY_LOW 8
#define KEY_HIGH 9
#define FIRST_SHUFFLE 10
#define SHUFFLES 11
#define COLUMNS_AT 12
#define UNIT_FIELDS 13

// As in draws.hpp.
FUNCTION uint draw_below(uint offset, uint mask, uint limit, uint counter) {
  for (;; counter += 1u << 24) {
    uint x = offset + counter * 0x9E3779B9u;
    x = ((x ^ (x >> 16)) * 0x21F0AAADu) ^ mask;
    const ulong product = (ulong)((x ^ (x >> 15)) * 0x735A2D97u) * limit;
    if ((uint)product >= limit || (uint)product >= (0u - limit) % limit) return (uint)(product >> 32);
  }
}

FUNCTION ulong shuffle_key(GLOBAL const uint* unit, uint shuffle) {
  return draw_bits((ulong)unit[KEY_HIGH] << 32 | unit[KEY_LOW], (ulong)shuffle - 1);
}

// An item's counts lie GROUP words apart.
FUNCTION uint take_from_urn(LOCAL uint* counts, uint number) {
  uint kind = 0;
  for (; number >= counts[kind * GROUP]; ++kind) number -= counts[kind * GROUP];
  --counts[kind * GROUP];
  return kind;
}

// As `Steps::last_exits`, in four bits for each base.
FUNCTION uint last_exits(GLOBAL const uint* steps, uint last, uint offset, uint mask) {
  uint exits = 0x55555, in_tree = 1u << last, counter = 0;
  for (uint start = 0; start < BASES; ++start) {
    for (uint at = start; (in_tree >> at & 1) == 0; at = exits >> 4 * at & 15) {
      GLOBAL const uint* row = steps + BASES * at;
      const uint ways_out = row[0] + row[1] + row[2] + row[3] + row[4] - row[at];
      if (ways_out == 0) break;
      uint drawn = draw_below(offset, mask, ways_out, counter++), next = 0;
      for (; next == at || drawn >= row[next]; ++next) drawn -= next == at ? 0 : row[next];
      exits = (exits & ~(15u << 4 * at)) | next << 4 * at;
    }
    for (uint at = start; at < BASES && (in_tree >> at & 1) == 0; at = exits >> 4 * at & 15)
      in_tree |= 1u << at;
  }
  return exits;
}

FUNCTION void put_letter(GLOBAL uint* letters, uint position, uint side, uint code) {
  GLOBAL uint* place = letters + (ulong)position * GROUP;
  *place = side == 0 ? code : *place | code << 16;
}

KERNEL shuffle_subjects(IN(uint) units, IN(uint) data, uint sides, OUT(uint) letters) {
  SHARED uint urns[LETTERS * GROUP];
  GLOBAL const uint* unit = units + UNIT_FIELDS * group_id();
  GLOBAL const uint* subject = data + unit[SUBJECT_AT];
  GLOBAL uint* own = letters + (ulong)unit[COLUMNS_AT] * GROUP + local_id();
  LOCAL uint* counts = urns + local_id();
  const uint count = unit[SUBJECT_LENGTH], window = unit[WINDOW];
  for (uint side = 0; side < sides && sides * local_id() + side < unit[SHUFFLES]; ++side) {
    const ulong key = shuffle_key(unit, unit[FIRST_SHUFFLE] + sides * local_id() + side);
    const uint offset = (uint)key, mask = (uint)(key >> 32);
    if (window == 0) {
      const uint exits = last_exits(subject + 2, subject[1], ~mask, offset);
      for (uint i = 0; i < BASES * BASES; ++i)
        counts[i * GROUP] = subject[2 + i] - (i % BASES == (exits >> 4 * (i / BASES) & 15) ? 1 : 0);
      for (uint position = 0, at = subject[0]; position < count; ++position) {
        // The codes of A, C, G, N and T, in five bits each.
        put_letter(own, position, side, (2u << 5 | 6u << 10 | 13u << 15 | 19u << 20) >> 5 * at & 31);
        LOCAL uint* row = counts + BASES * at * GROUP;
        const uint left = row[0] + row[GROUP] + row[2 * GROUP] + row[3 * GROUP] + row[4 * GROUP];
        at = left == 0 ? exits >> 4 * at & 15
                       : take_from_urn(row, draw_below(offset, mask, left, position + 1));
      }
      continue;
    }
    for (uint i = 0; i < LETTERS; ++i) counts[i * GROUP] = 0;
    for (uint begin = 0; begin < count; begin += window) {
      const uint end = min(begin + window, count);
      for (uint i = begin; i < end; ++i) ++counts[subject[i] * GROUP];
      for (uint i = begin; i < end; ++i)
        put_letter(own, i, side, take_from_urn(counts, draw_below(offset, mask, end - i, i)));
    }
  }
}

// The arithmetic of a word: on two signed halves if `packed`, and else on the whole.
FUNCTION uint spread(bool packed, uint value) { return packed ? (value & 0xFFFF) * 0x10001u : value; }
FUNCTION uint add_max(bool packed, uint a, uint b, uint c) {
  return packed ? add_max_halves(a, b, c) : (uint)max((int)(a + b), (int)c);
}
FUNCTION uint max_of_three(bool packed, uint a, uint b, uint c) {
  return packed ? max_of_three_halves(a, b, c) : (uint)max(max((int)a, (int)b), (int)c);
}

// The scores of a strip's rows, two to a word, with a bank of local memory for each letter. Rows past the
// query's end score 0.
FUNCTION void load_strip(GLOBAL const uint* unit, GLOBAL const uint* data, uint first_row,
                         LOCAL uint* scores) {
  FOR_EACH (place, STRIP / 2 * 32) {
    uint both = 0;
    for (uint side = 0; side < 2; ++side) {
      const uint row = first_row + place / 32 * 2 + side, letter = place % 32;
      if (row >= unit[QUERY_LENGTH]) break;
      const uint four = data[unit[ROWS_AT] + 8 * data[unit[ROW_OF_AT] + row] + letter / 4];
      both |= ((((four >> 8 * (letter % 4) & 255) ^ 128) - 128) & 0xFFFF) << 16 * side;
    }
    scores[place] = both;
  }
}

// Scores are raised by the cost of a gap's first letter, so that taking that off never borrows across halves.
FUNCTION uint sweep_strip(bool packed, GLOBAL const uint* unit, LOCAL const uint* scores,
                          GLOBAL const uint* letters, GLOBAL uint* edge_cells, GLOBAL uint* edge_gaps,
                          bool is_first, uint best) {
  const uint zero = spread(packed, unit[OPEN] + unit[EXTEND]), extend = spread(packed, 0u - unit[EXTEND]);
  uint cells[STRIP], gaps[STRIP];
#pragma unroll
  for (uint row = 0; row < STRIP; ++row) {
    cells[row] = zero;
    gaps[row] = 0;
  }
  // Each column's words are fetched during the one before.
  uint next_letters = *letters, next_cell = is_first ? zero : *edge_cells,
       next_gap = is_first ? 0 : *edge_gaps;
  uint corner = zero;
  for (uint left = unit[SUBJECT_LENGTH]; left-- > 0;
       letters += GROUP, edge_cells += GROUP, edge_gaps += GROUP) {
    LOCAL const uint* low = scores + (next_letters & 0xFFFF);
    LOCAL const uint* high = scores + (next_letters >> 16);
    uint diagonal = corner, down = next_gap;
    corner = next_cell;
    if (left > 0) next_letters = letters[GROUP];
    if (left > 0 && !is_first) {
      next_cell = edge_cells[GROUP];
      next_gap = edge_gaps[GROUP];
    }
#pragma unroll
    for (uint row = 0; row < STRIP; ++row) {
      const uint a = low[row / 2 * 32], b = high[row / 2 * 32];
      const uint whole = (uint)((int)(row % 2 == 0 ? a << 16 : a) >> 16);
      const uint score = !packed ? whole : row % 2 == 0 ? low_halves(a, b) : high_halves(a, b);
      const uint cell = max_of_three(packed, add_max(packed, diagonal, score, gaps[row]), down, zero);
      diagonal = cells[row];
      cells[row] = cell;
      down = add_max(packed, down, extend, cell - zero);
      gaps[row] = add_max(packed, gaps[row], extend, cell - zero);
      if (row % 2 == 1) best = max_of_three(packed, best, cells[row - 1], cell);
    }
    *edge_cells = cells[STRIP - 1];
    *edge_gaps = down;
  }
  return best;
}

FUNCTION void score_strips(bool packed, GLOBAL const uint* units, GLOBAL const uint* data,
                           GLOBAL const uint* letters, uint first_strip, uint strips, GLOBAL uint* edge_cells,
                           GLOBAL uint* edge_gaps, GLOBAL uint* bests, LOCAL uint* scores) {
  GLOBAL const uint* unit = units + UNIT_FIELDS * group_id();
  const ulong own = (ulong)unit[COLUMNS_AT] * GROUP + local_id();
  const uint end = min(first_strip + strips, (unit[QUERY_LENGTH] + STRIP - 1) / STRIP);
  uint best = first_strip == 0 ? 0 : bests[global_id()];
  for (uint strip = first_strip; strip < end; ++strip) {
    load_strip(unit, data, strip * STRIP, scores);
    sync_group();
    if ((packed ? 2 : 1) * local_id() < unit[SHUFFLES])
      best = sweep_strip(packed, unit, scores, letters + own, edge_cells + own, edge_gaps + own, strip == 0,
                         best);
    sync_group();
  }
  bests[global_id()] = best;
}

KERNEL score_packed(IN(uint) units, IN(uint) data, IN(uint) letters, uint first_strip, uint strips,
                    OUT(uint) edge_cells, OUT(uint) edge_gaps, OUT(uint) bests) {
  SHARED uint scores[STRIP / 2 * 32];
  score_strips(true, units, data, letters, first_strip, strips, edge_cells, edge_gaps, bests, scores);
}

KERNEL score_wide(IN(uint) units, IN(uint) data, IN(uint) letters, uint first_strip, uint strips,
                  OUT(uint) edge_cells, OUT(uint) edge_gaps, OUT(uint) bests) {
  SHARED uint scores[STRIP / 2 * 32];
  score_strips(false, units, data, letters, first_strip, strips, edge_cells, edge_gaps, bests, scores);
}
