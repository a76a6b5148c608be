// What a simulated core's library exports. rtl/sim/model.cpp is the other side.
#pragma once

#include <cstdint>

namespace lanewise::fpga {

/// A core's two AXI4-Stream ports and its reset.
struct Pins {
  const std::uint64_t* request_data = nullptr;
  bool reset = false, request_valid = false, request_last = false, reply_ready = false;

  bool request_ready = false, reply_valid = false, reply_last = false;
  std::uint64_t reply_data = 0;
};

}  // namespace lanewise::fpga

#pragma GCC visibility push(default)
extern "C" {
/// The 64-bit words of a request's beat.
unsigned lanewise_core_beat_words();
/// Its registers and memories start random, as nothing may rely on them before a reset.
void* lanewise_core_open();
void lanewise_core_close(void* core);
/// One rising edge with these inputs; the outputs are those after it. None depends on an input without a
/// register between.
void lanewise_core_tick(void* core, lanewise::fpga::Pins* pins);
}
#pragma GCC visibility pop
