#include "nets/gpu.hpp"

#include <fmt/core.h>

#include <bit>

#include "gpu/array.hpp"
#include "nets/kernel_file.hpp"
#include "nets/kernel_text.hpp"

namespace lanewise::nets {
namespace {

using Words = gpu::Array<std::uint64_t>;

/// The net on the device, for as long as its arrays are large enough.
class Visit {
 public:
  Visit(gpu::Device& device, gpu::Program kernels, const Program& program, Worker& worker,
        std::vector<std::uint32_t>& chunks)
      : device_(device),
        kernels_(kernels),
        needs_(program.needs),
        worker_(worker),
        chunks_(chunks),
        sizes_(std::ranges::max(program.kinds, {}, &Program::Dispatch::arity).arity) {
    Matrix<std::uint32_t> lists(first_list + sizes_ + 1, items_, 0);
    std::ranges::copy(std::exchange(chunks_, {}), lists[0]);
    for (std::size_t size = 1; size <= sizes_; ++size)
      std::generate_n(lists[first_list + size], items_, [&] { return heap_.take_spare_list(0, size); });
    lists_ = gpu::Indices(device_, lists);
    words_.write({heap_.words(), heap_.used()});
    device_.driver().write(pairs_.memory(), 0, worker.bottom, count_ * sizeof(Pair));
    worker.top = worker.bottom;
  }

  std::size_t pairs() const { return count_; }
  bool is_full() const { return fresh_ > words_.size() || 2 * (count_ + items_ * room_) > pairs_.size(); }
  bool has_outgrown_limit() const { return fresh_ > most_words_; }

  void launch(std::size_t version, Referee& referee) {
    std::vector<std::uint32_t> state(net_kernels.constant("STATE_WORDS"));
    state[net_kernels.constant("FRESH")] = fresh_;
    state_.write(state);
    const Port dice = worker_.dice.key + Dice::stride * worker_.dice.thrown;
    device_.launch(kernels_, "reduce", gpu::items(items_), version, pairs_, count_, budget_, room_,
                   needs_.pushes, needs_.words, words_.size(), worker_.stamp, dice, words_, scratch_, lists_,
                   state_, faults_);
    device_.launch(kernels_, "hand_over", gpu::items(items_), count_, room_, pairs_, words_, scratch_, lists_,
                   state_);
    device_.driver().read(state_.memory(), state.data(), state.size() * sizeof(state[0]));

    const std::size_t before = count_;
    count_ += state[net_kernels.constant("KEPT")] -
              std::min<std::size_t>(count_, state[net_kernels.constant("TAKEN")]);
    fresh_ = state[net_kernels.constant("FRESH")];
    worker_.dice.thrown += state[net_kernels.constant("THROWN")];
    // Short launches spread a growing net over the items; long ones spare a narrow net the launches.
    budget_ = count_ >= items_  ? 512
              : count_ > before ? 64
                                : std::min({2 * budget_, std::size_t{16'384}, UINT32_MAX / items_});
    referee.count(state[net_kernels.constant("DONE")]);
    if (state[net_kernels.constant("FAULTS")] == 0) return;
    const Matrix<std::uint64_t> faults = faults_.read();
    for (std::size_t i = 0; i < state[net_kernels.constant("FAULTS")]; ++i)
      referee.judge(static_cast<Stop>(faults[i][0] & UINT32_MAX), {faults[i][1], faults[i][2]},
                    faults[i][0] >> 32);
  }

  void bring_back() {
    heap_.use_up_to(std::min(fresh_, words_.size()));
    device_.driver().read(words_.memory(), heap_.words(), heap_.used() * sizeof(Port));
    const Matrix<std::uint32_t> lists = lists_.read();
    chunks_.assign(lists[0], lists[net_kernels.constant("CHUNK_END") + 1]);
    for (std::size_t item = 0; item < items_; ++item) {
      for (std::size_t size = 1; size <= sizes_; ++size) {
        if (const Place first = lists[first_list + size][item]; first != 0) heap_.give_list(0, size, first);
      }
    }
    if (count_ == 0) return;
    worker_.make_room(count_);
    device_.driver().read(pairs_.memory(), worker_.bottom, count_ * sizeof(Pair));
    worker_.top += count_;
  }

 private:
  static constexpr std::size_t first_list = net_kernels.constant("FIRST_LIST");

  gpu::Device& device_;
  gpu::Program kernels_;
  Needs needs_;
  Worker& worker_;
  std::vector<std::uint32_t>& chunks_;
  std::size_t sizes_;
  Heap& heap_ = worker_.heap;
  const std::size_t items_ =
      device_.compute_units() * gpu::group_size * (device_.info().kind == "gpu" ? 2 : 1);
  /// The kernel's count of them must not wrap round.
  const std::size_t most_words_ = std::min(heap_.most_words(), std::size_t{1} << 31);
  const std::size_t room_ = 48 + needs_.pushes;
  std::size_t count_ = worker_.pair_count(), fresh_ = heap_.used(), budget_ = 64;
  Words words_{device_,
               std::max(fresh_, std::min(std::bit_ceil(fresh_ + fresh_ / 2 + 256 * items_), most_words_))};
  Words pairs_{device_, std::bit_ceil(2 * (count_ + items_ * room_)), 2},
      scratch_{device_, 2 * room_, items_}, faults_{device_, items_, 3};
  gpu::Indices lists_, state_{device_, net_kernels.constant("STATE_WORDS")};
};

}  // namespace

void DeviceReducer::foresee(const Programs& programs) {
  if (programs.empty() || (programs.size() == 1 && std::ranges::count(programs_, programs[0]) > 0)) return;
  programs_ = programs;
  text_ = kernel_text(programs);
  names_.push_back(fmt::format("the rules' kernel number {}", names_.size() + 1));
}

void DeviceReducer::reduce(const std::shared_ptr<const Program>& program, Worker& worker, Port stamp_step,
                           Referee& referee, const Executor& executor) {
  foresee({program});
  const std::size_t version = std::ranges::find(programs_, program) - programs_.begin();
  while (worker.pair_count() > 0) {
    Visit visit(device_, {names_.back(), text_}, *program, worker, chunks_);
    try {
      do {
        executor.check_cancelled();
        worker.stamp += stamp_step;
        visit.launch(version, referee);
      } while (visit.pairs() > 0 && !visit.is_full());
    } catch (const Error&) {
      // The names stay of use to someone who types statements one by one.
      visit.bring_back();
      throw;
    }
    visit.bring_back();
    if (visit.has_outgrown_limit()) worker.heap.refuse_more();
  }
}

}  // namespace lanewise::nets
