// Heat-bath updates of one colour of the checkerboard, 64 spins to a word. Each spin compares a random number
// with its chance of pointing up, bit by bit from the top, so a word needs about eight draws; their integer
// arithmetic binds it. The CPU shares all but the kernel, and gets the same spins.
#define CHANCE_BITS 32

// Spin (row, column) has the colour (row + column) % 2, and there the place column / 2 in its row. `chances`
// has for each bit five masks, one for each count of neighbours that point up.
FUNCTION ulong updated_word(GLOBAL const ulong* others, uint colour, uint row, uint at, uint rows,
                            uint row_spins, GLOBAL const ulong* chances, ulong key) {
  const uint words = (row_spins + 63) / 64, last_bit = (row_spins - 1) % 64,
             top = at + 1 == words ? last_bit : 63;
  GLOBAL const ulong* beside = others + (ulong)row * words;
  const ulong a = others[(ulong)(row == 0 ? rows - 1 : row - 1) * words + at],
              b = others[(ulong)(row + 1 == rows ? 0 : row + 1) * words + at];
  const ulong c = beside[at];
  const ulong d = (row + colour) % 2 == 0
                      ? c << 1 | (at == 0 ? beside[words - 1] >> last_bit : beside[at - 1] >> 63)
                      : c >> 1 | (beside[at + 1 == words ? 0 : at + 1] & 1) << top;
  const ulong ones = a ^ b ^ c ^ d, twos = (a & b) ^ (c & d) ^ ((a ^ b) & (c ^ d)), four = a & b & c & d;
  ulong up = 0, undecided = ~(ulong)0 >> (63 - top);
  for (uint bit = 0; undecided != 0 && bit < CHANCE_BITS; ++bit, chances += 5) {
    const ulong chance = (~(ones | twos | four) & chances[0]) | (ones & ~twos & chances[1]) |
                         (twos & ~ones & chances[2]) | (ones & twos & chances[3]) | (four & chances[4]);
    const ulong draw = draw_bits(key, ((ulong)row * words + at) * CHANCE_BITS + bit);
    up |= undecided & chance & ~draw;
    undecided &= ~(chance ^ draw);
  }
  return up;
}

#ifdef KERNEL
KERNEL update_colour(IN(ulong) others, uint colour, uint rows, uint row_spins, IN(ulong) chances, ulong key,
                     OUT(ulong) own) {
  const uint words = (row_spins + 63) / 64, at = (uint)global_id();
  if (at < rows * words)
    own[at] = updated_word(others, colour, at / words, at % words, rows, row_spins, chances, key);
}
#endif
