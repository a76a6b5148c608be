// The one step that a back end supplies: shuffle these subjects, and score each shuffle against its query.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "align/profile.hpp"
#include "align/shuffle.hpp"
#include "base/executor.hpp"
#include "fpga/transport.hpp"
#include "lanewise/sequence.hpp"

namespace lanewise::align {

struct Job {
  const Profile* query;
  const Subject* subject;
  /// The number of the shuffle whose score goes into `scores[0]`.
  std::size_t first;
  std::span<std::int32_t> scores;

  double cells_a_shuffle() const { return static_cast<double>(query->size() * subject->letters.size()); }
};

/// The scoring kernels' additions and maxima.
constexpr double operations_a_cell = 8;

/// Told, on the calling thread, of how many more cells are done.
using CellsDone = std::function<void(double)>;

void score_on_cpu(std::span<const Job> jobs, const Executor& executor, const CellsDone& done);
/// On the executor's device.
void score_on_gpu(std::span<const Job> jobs, const Executor& executor, const CellsDone& done);

/// Throws an `InputError` that names the limit.
void check_for_align_core(std::span<const Sequence> subjects, fpga::Transport& core);
/// Returns how many shuffles overflowed, and were scored again on the CPU.
std::size_t score_on_fpga(std::span<const Job> jobs, fpga::Transport& core, const Executor& executor,
                          const CellsDone& done);

/// The CPU's share for one thread.
Work score_job(const Job& job, const Executor& executor);

}  // namespace lanewise::align
