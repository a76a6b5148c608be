// Filling and shuffling arrays, an item for each word: 4 to 12 bytes, bound by memory.

KERNEL fill(OUT(word) values, ulong count, uint bits) {
  if (global_id() < count) values[global_id()] = bits;
}

KERNEL count_up(OUT(uint) values, uint count) {
  if (global_id() < count) values[global_id()] = (uint)global_id();
}

KERNEL take_rows(IN(word) matrix, uint columns, IN(uint) rows, ulong count, OUT(word) taken) {
  const ulong at = global_id();
  if (at < count) taken[at] = matrix[(ulong)rows[at / columns] * columns + at % columns];
}

KERNEL invert(IN(uint) order, uint count, OUT(uint) places) {
  if (global_id() < count) places[order[global_id()]] = (uint)global_id();
}
