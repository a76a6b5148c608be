// Wraps a core that Verilator has turned into the class `Core`.
#include <atomic>
#include <cstring>

#include "Core.h"
#include "fpga/pins.hpp"

namespace {

std::atomic<int> starts = 0;

struct RandomStart : VerilatedContext {
  RandomStart() { randReset(2), randSeed(++starts), threads(1); }
};

struct Model {
  RandomStart context;
  Core core{&context};
};

}  // namespace

unsigned lanewise_core_beat_words() {
  return sizeof(std::declval<Core>().s_axis_tdata) / sizeof(std::uint64_t);
}

void* lanewise_core_open() { return new Model; }

void lanewise_core_close(void* core) { delete static_cast<Model*>(core); }

void lanewise_core_tick(void* model, lanewise::fpga::Pins* pins) {
  Core& core = static_cast<Model*>(model)->core;
  core.aresetn = pins->reset ? 0 : 1;
  core.s_axis_tvalid = pins->request_valid ? 1 : 0;
  core.s_axis_tlast = pins->request_last ? 1 : 0;
  core.m_axis_tready = pins->reply_ready ? 1 : 0;
  if (pins->request_valid) std::memcpy(&core.s_axis_tdata, pins->request_data, sizeof core.s_axis_tdata);
  core.aclk = 0, core.eval();
  core.aclk = 1, core.eval();
  pins->request_ready = core.s_axis_tready != 0;
  pins->reply_valid = core.m_axis_tvalid != 0;
  pins->reply_last = core.m_axis_tlast != 0;
  pins->reply_data = core.m_axis_tdata;
}
