// IS. A key costs 4 bytes and an atomic addition, which binds it.
KERNEL count_keys(IN(uint) keys, uint count, OUT(uint) counts) {
  if (global_id() < count) atomic_add(counts + keys[global_id()], 1u);
}
