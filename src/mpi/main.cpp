// `lanewise-mpi`: all that lanewise knows of MPI. A failed MPI call ends the job, as is MPI's default.
#include <hwy/targets.h>
#include <mpi.h>

#include <chrono>
#include <cstdio>
#include <thread>

#include "cli/program.hpp"
#include "cli/run.hpp"

namespace lanewise {
namespace {

int ask(int (*question)(MPI_Comm, int*)) {
  int answer = 0;
  question(MPI_COMM_WORLD, &answer);
  return answer;
}

/// False if it gave up first. MPI's own wait would not hear a signal.
bool wait_for(std::span<MPI_Request> requests, const std::function<bool()>& gives_up) {
  for (int done = 0;; std::this_thread::yield()) {
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    if (done != 0 || gives_up()) return done != 0;
  }
}

class MpiRanks final : public Ranks {
 public:
  MpiRanks() : Ranks(ask(MPI_Comm_rank), ask(MPI_Comm_size)) {}

 private:
  void exchange(std::span<const Sent> sent, std::span<const Room> rooms) override {
    std::vector<MPI_Request> requests;
    const auto post = [&](auto start, auto bytes, std::size_t other) {
      // MPI counts in int. Messages between two ranks keep their order.
      constexpr std::size_t longest = 1 << 30;
      for (std::size_t at = 0; at < bytes.size(); at += longest) {
        start(&bytes[at], static_cast<int>(std::min(longest, bytes.size() - at)), MPI_BYTE,
              static_cast<int>(other), 0, MPI_COMM_WORLD, &requests.emplace_back());
      }
    };
    for (std::size_t other = 0; other < count(); ++other) post(MPI_Irecv, rooms[other], other);
    for (std::size_t step = 1; step < count(); ++step)
      post(MPI_Isend, sent[(rank() + step) % count()], (rank() + step) % count());
    if (!wait_for(requests, [] { return cli::interrupted().load(); })) throw Cancelled();
  }
};

/// Steps that all ranks repeat must round alike, so all use the vector units that the oldest has.
void agree_on_vector_units(Ranks& ranks) {
  std::int64_t common = hwy::SupportedTargets();
  for (const std::int64_t targets : ranks.each(common)) common &= targets;
  hwy::DisableTargets(~common);
}

/// Where all ranks come to an end, the first that failed speaks for all. A rank that fails by itself would be
/// waited for for ever, so it ends the job.
int conclude(const cli::Outcome& outcome, const Ranks& ranks) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(3);
  std::vector<int> statuses(ranks.count());
  MPI_Request request = MPI_REQUEST_NULL;
  if (!cli::interrupted())
    MPI_Iallgather(&outcome.status, 1, MPI_INT, statuses.data(), 1, MPI_INT, MPI_COMM_WORLD, &request);
  const bool all_ended = !cli::interrupted() && wait_for({&request, 1}, [&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return cli::interrupted() || (outcome.status != 0 && std::chrono::steady_clock::now() > deadline);
  });
  const auto failed = std::ranges::find_if(statuses, [](int status) { return status != 0; });
  const bool speaks = all_ended ? failed == statuses.begin() + static_cast<std::ptrdiff_t>(ranks.rank())
                                : outcome.status != 0 && (ranks.is_first() || !cli::interrupted());
  if (speaks && !outcome.message.empty()) {
    const std::string who = ranks.is_first() ? "" : "rank " + std::to_string(ranks.rank()) + ": ";
    std::fprintf(stderr, "lanewise: %s%s\n", who.c_str(), outcome.message.c_str());
  }
  // The first rank needs a moment to remove its unfinished files.
  if (!all_ended && !ranks.is_first()) std::this_thread::sleep_for(std::chrono::milliseconds(500));
  if (!all_ended) MPI_Abort(MPI_COMM_WORLD, outcome.status != 0 ? outcome.status : 130);
  MPI_Finalize();
  return failed == statuses.end() ? 0 : *failed;
}

}  // namespace
}  // namespace lanewise

int main(int argc, char** argv) {
  int threading = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  lanewise::MpiRanks ranks;
  if (!ranks.is_first() && std::freopen("/dev/null", "w", stdout) == nullptr) MPI_Abort(MPI_COMM_WORLD, 1);
  lanewise::agree_on_vector_units(ranks);
  return lanewise::conclude(lanewise::cli::run_on_ranks(argc, argv, ranks), ranks);
}
