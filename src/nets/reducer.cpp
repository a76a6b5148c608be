#include "nets/reducer.hpp"

#include <fmt/core.h>

#include <chrono>

#include "gpu/choose.hpp"
#include "nets/gpu.hpp"
#include "nets/run/interpreter.hpp"
#include "nets/run/native.hpp"
#include "nets/run/team.hpp"

namespace lanewise::nets {

Reducer::Reducer(const std::string& device, std::size_t max_memory, Dice& dice, Rounds* rounds, Tuning tuning,
                 Referee& referee, Executor& executor)
    : max_memory_(max_memory),
      dice_(dice),
      rounds_(rounds),
      tuning_(tuning),
      referee_(referee),
      executor_(executor) {
  clear();
  if (rounds != nullptr || device == "auto") return;
  if (std::optional<gpu::FoundDevice> found = gpu::choose_device(device)) {
    on_device_ = std::make_unique<DeviceReducer>(std::move(*found));
    device_used_ = on_device_->id();
  }
}

Reducer::~Reducer() = default;

void Reducer::clear() {
  workers_.clear();
  referee_.mergers.clear();
  mergers_ = {};
  if (on_device_) on_device_->forget_heap();
  heap_.reset();
  heap_ = std::make_unique<Heap>(max_memory_);
  for (int i = 0; i < (rounds_ != nullptr ? 1 : executor_.threads()); ++i)
    workers_.emplace_back(i, *heap_, dice_);
  worker().rounds = rounds_;
  if (rounds_ != nullptr) rounds_->nodes = 0;
}

void Reducer::foresee(const Programs& programs) {
  if (on_device_) on_device_->foresee(programs);
}

void Reducer::take_program(std::shared_ptr<const Program> program) {
  if (program != program_) machine_code_ = {};
  program_ = std::move(program);
}

Stop Reducer::run(Worker& own, std::size_t budget) {
  executor_.check_cancelled();
  own.make_room(budget * program_->needs.pushes + 1);
  own.budget = static_cast<std::int64_t>(budget);
  const Stop stop = machine_code_ ? machine_code_(own) : interpret(*program_, own);
  referee_.count(budget - std::max<std::int64_t>(own.budget, 0));
  if (stop == Stop::out_of_memory) heap_->refuse_more();
  if (stop > Stop::paused) referee_.judge(stop, own.culprit, own.culprit_site);
  if (budget > 1) own.serve_list_readers();
  return stop;
}

void Reducer::work_on_cpu() {
  // The room for a stretch's pushes stays small, however large a rule is.
  const std::size_t stretch = std::min(tuning_.stretch, 1 + 32'768 / (program_->needs.pushes + 1));
  for (std::size_t i = 0; i < tuning_.interpreted_stretches && worker().pair_count() > 0; ++i)
    run(worker(), stretch);
  if (worker().pair_count() == 0) return;
  if (!machine_code_ && rounds_ == nullptr && tuning_.uses_machine_code)
    machine_code_ = compile_to_machine_code(*program_);
  // One thread goes on while numbers are being drawn, so that they come in one order.
  for (int quiet = 0; program_->needs.draws && quiet < 32 && worker().pair_count() > 0;) {
    const std::uint64_t thrown = dice_.thrown;
    run(worker(), stretch);
    quiet = dice_.thrown == thrown ? quiet + 1 : 0;
  }
  if (workers_.size() > 1) return work_together(stretch);
  while (worker().pair_count() > 0) run(worker(), stretch);
}

// Where threads fill each other's wires all the time, atomics and cache misses can cost more than sharing
// gains. So such a team is now and then timed against one thread, which goes on alone for longer each time
// that it wins.
void Reducer::work_together(std::size_t stretch) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds trial{2};
  const auto goes_on = [&] { return worker().pair_count() > 0; };
  const auto rate_of = [&](const auto& work) {
    const auto [start, before] = std::pair(Clock::now(), referee_.interactions());
    work(start);
    return static_cast<double>(referee_.interactions() - before) /
           static_cast<double>((Clock::now() - start).count() + 1);
  };
  const auto alone_for = [&](Clock::duration time) {
    return rate_of([&](Clock::time_point start) {
      while (goes_on() && Clock::now() < start + time) run(worker(), stretch);
    });
  };
  for (int wins = 0; goes_on();) {
    const double together = rate_of([&](Clock::time_point start) {
      const auto step = [&](Worker& own) {
        const Port stamp = own.stamp;
        run(own, stretch);
        const bool shares_much = (own.stamp - stamp) / own.stamp_step > stretch / 32;
        return !(shares_much && Clock::now() > start + trial * (wins < 0 ? 25 << -wins : wins > 1 ? 10 : 25));
      };
      run_team(workers_, step, executor_);
    });
    wins = alone_for(trial) > 1.3 * together ? std::clamp(wins + 1, 1, 5) : std::clamp(wins - 1, -4, -1);
    if (wins > 1) alone_for(trial * (8 << wins));
  }
}

void Reducer::fire_each(std::shared_ptr<const Program> program, int times) {
  take_program(std::move(program));
  std::vector<Pair> active;
  for (const Pair pair : worker().pop_all()) {
    worker().push_all({&pair, 1});
    // What a pair makes is only followed as far as the next active pair.
    for (std::size_t budget = times; worker().pair_count() > 0; budget = 0) {
      if (run(worker(), budget) == Stop::paused) active.push_back(worker().pop());
    }
  }
  worker().push_all(active);
}

void Reducer::reduce(std::shared_ptr<const Program> program) {
  take_program(std::move(program));
  for (Worker& own : workers_) own.start_net();
  try {
    do {
      if (on_device_) {
        on_device_->reduce(program_, worker(), workers_.size() << stamp_shift, referee_, executor_);
      } else {
        work_on_cpu();
      }
      mergers_.advance(referee_, worker());
    } while (worker().pair_count() > 0);
  } catch (...) {
    for (Worker& own : workers_) own.top = own.bottom;
    throw;
  }
  if (const std::optional<Pair> met = std::exchange(referee_.integers_met, std::nullopt))
    executor_.note(fmt::format("The integers {} and {} met, and were dropped; only agents interact.",
                               std::min(value_of(met->left), value_of(met->right)),
                               std::max(value_of(met->left), value_of(met->right))));
}

}  // namespace lanewise::nets
