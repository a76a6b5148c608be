// A thread takes a column at a time. It deals each node's stretch of the list out to the node's two sides,
// and sweeps each new stretch while it is in the cache: 10 to 30 instructions an entry, which bind it.
// Sweeps come in from both ends, so the rows with the usual value are never read.
#include "tree/cuts.hpp"
#include "tree/deal.hpp"
#include "tree/sides.hpp"

namespace lanewise {
namespace {

constexpr std::uint32_t usual_row = UINT32_MAX;

/// A node's entries in one column. A node that has a single value there has no stretch.
struct Stretch {
  std::uint32_t node;
  std::uint32_t size;
};

struct Candidate {
  double score = -INFINITY;
  std::uint32_t list = 0;
  Entry low = 0, high = 0;
  bool missing_left = false;

  bool beats(const Candidate& other) const {
    if (score != other.score) return score > other.score;
    return std::tuple(list, rank_of(low), missing_left) <
           std::tuple(other.list, rank_of(other.low), other.missing_left);
  }
  /// A little under the score, so that a tie is always looked at, whichever thread meets it.
  double bar() const { return score - 1e-14 * std::abs(score); }
};

template <class Side>
class StretchSearch {
 public:
  StretchSearch(const SideTools& tools, const OpenNode& node, std::uint32_t list, Candidate& best)
      : tools_(tools), node_(node), list_(list), best_(best) {}

  void run(std::span<const Entry> entries, std::uint32_t usual_rank) {
    const auto count_below = [&](std::uint32_t rank) -> std::size_t {
      if (rank_of(entries.front()) >= rank) return 0;
      if (rank_of(entries.back()) < rank) return entries.size();
      return std::ranges::lower_bound(entries, rank, {}, rank_of) - entries.begin();
    };
    const std::size_t present = count_below(missing_rank), below = count_below(usual_rank);
    const auto lows = entries.first(below), highs = entries.subspan(below, present - below);
    const auto missing = entries.subspan(present);
    // What a sweep meets when its own entries end; the missing rank stands for nothing.
    const Entry usual = make_entry(usual_rank, usual_row), nothing = make_entry(missing_rank, 0);
    const bool has_usual = entries.size() < node_.rows.size();
    const Entry after_lows = has_usual ? usual : highs.empty() ? nothing : highs.front();
    const Entry before_highs = has_usual ? usual : nothing;
    if (!lows.empty()) sweep<true>(lows, after_lows, {}, false);
    if (!highs.empty()) sweep<false>(highs, before_highs, {}, !missing.empty());
    if (missing.empty()) return;
    if (!lows.empty()) sweep<true>(lows, after_lows, missing, true);
    if (!highs.empty()) sweep<false>(highs, before_highs, missing, false);
    offer(side_with(missing), missing.size(), nothing, nothing, false);
  }

 private:
  Side side_with(std::span<const Entry> entries) const {
    Side side(tools_, node_);
    for (const Entry entry : entries) side.add(row_of(entry));
    return side;
  }

  [[gnu::always_inline]] void offer(const Side& side, std::size_t rows, Entry low, Entry high,
                                    bool missing_left) {
    if (!tools_.frontier.allows(node_, rows, side.weight())) return;
    const Candidate candidate{side.score(), list_, low, high, missing_left};
    if (candidate.beats(best_)) best_ = candidate;
  }

  template <bool Rising>
  void sweep(std::span<const Entry> entries, Entry beyond, std::span<const Entry> taken, bool missing_left) {
    Side side = side_with(taken);
    double bar = best_.bar();
    constexpr std::ptrdiff_t step = Rising ? 1 : -1;
    const Entry* first = Rising ? &entries.front() : &entries.back();
    const std::ptrdiff_t count = std::ssize(entries);
    for (std::ptrdiff_t i = 0, end = count; i < count;) {
      if constexpr (std::same_as<Side, SkippingGiniSide>) {
        // The bound says nothing while a side is nearly empty.
        if (i > 0) i += side.skip(first + step * i, step, count - i, bar);
        end = std::min(count, i + (i == 0 ? list_block / 2 : list_block));
      }
      for (; i < end; ++i) {
        side.add(row_of(first[step * i]));
        if (!side.may_reach(bar)) [[likely]]
          continue;
        const Entry here = first[step * i], next = i + 1 < count ? first[step * (i + 1)] : beyond;
        if (rank_of(next) == rank_of(here) || rank_of(next) == missing_rank) continue;
        offer(side, taken.size() + i + 1, Rising ? here : next, Rising ? next : here, missing_left);
        bar = best_.bar();
      }
    }
  }

  const SideTools& tools_;
  const OpenNode& node_;
  std::uint32_t list_;
  Candidate& best_;
};

class CpuCutFinder final : public CutFinder {
 public:
  CpuCutFinder(const TreeData& data, SortedColumns sorted, const Executor& executor)
      : data_(data),
        executor_(executor),
        sorted_(std::move(sorted)),
        workers_(std::min<std::size_t>(sorted_.columns.size(), 2 * executor.threads())) {
    for (const SortedColumn& column : sorted_.columns)
      stretches_.push_back({{0, static_cast<std::uint32_t>(column.entries.size())}});
  }

  std::vector<std::optional<Cut>> find(const Frontier& frontier) override {
    if (frontier.criterion == Criterion::entropy && frontier.weights.empty() && entropies_.empty())
      tabulate_entropies(frontier.nodes[0].rows.size());
    executor_.parallel_for(workers_.size(), 1, [&](std::size_t worker, std::size_t) {
      frontier.weights.empty() ? work<false>(frontier, worker) : work<true>(frontier, worker);
    });
    for (Worker& worker : workers_) Trace::count_bytes(2 * sizeof(Entry) * std::exchange(worker.dealt, 0));
    std::vector<std::optional<Cut>> cuts(frontier.nodes.size());
    for (std::size_t node = 0; node < cuts.size(); ++node) {
      Candidate best;
      for (const Worker& worker : workers_) best = worker.best[node].beats(best) ? worker.best[node] : best;
      if (std::isinf(best.score)) continue;
      const SortedColumn& column = sorted_.columns[best.list];
      const auto value = [&](Entry entry) -> double {
        if (rank_of(entry) == missing_rank) return NAN;
        return row_of(entry) == usual_row ? column.usual_value : data_.value(row_of(entry), column.column);
      };
      cuts[node] = {column.column, value(best.low), value(best.high), best.missing_left};
    }
    return cuts;
  }

 private:
  struct Worker {
    std::vector<Candidate> best;
    Buffer<Entry> aside;
    std::vector<Stretch> stretches;
    std::size_t dealt = 0;
  };

  void tabulate_entropies(std::size_t rows) {
    const double unit = std::ldexp(1.0, std::ilogb(x_log_x(static_cast<double>(rows))) - 50);
    entropies_.resize(rows + 1);
    for (std::size_t i = 0; i <= rows; ++i)
      entropies_[i] = std::round(x_log_x(static_cast<double>(i)) / unit) * unit;
  }

  template <bool Weighted>
  void work(const Frontier& frontier, std::size_t number) {
    Worker& worker = workers_[number];
    worker.best.assign(frontier.nodes.size(), {});
    Buffer<std::int64_t> counts(most_classes);

    const SideTools tools{frontier, counts.data(), entropies_.data()};
    using Gini = std::conditional_t<Weighted, GiniSide<true>, SkippingGiniSide>;
    const auto advance = frontier.criterion == Criterion::gini ? &CpuCutFinder::advance<Gini>
                         : frontier.criterion == Criterion::entropy
                             ? &CpuCutFinder::advance<EntropySide<Weighted>>
                             : &CpuCutFinder::advance<VarianceSide<Weighted>>;
    for (std::size_t list = number; list < stretches_.size(); list += workers_.size()) {
      executor_.check_cancelled();
      if (!stretches_[list].empty()) (this->*advance)(tools, list, worker);
    }
  }

  template <class Side>
  void advance(const SideTools& tools, std::uint32_t list, Worker& worker) {
    const Frontier& frontier = tools.frontier;
    const SortedColumn& column = sorted_.columns[list];
    Entry *from = column.entries.data(), *to = from;
    worker.stretches.clear();
    const auto keep = [&](std::uint32_t node, const Entry* first, std::size_t size) {
      if (node == Frontier::closed || size == 0) return;
      const OpenNode& open = frontier.nodes[node];
      if (size == open.rows.size() && rank_of(first[0]) == rank_of(first[size - 1])) return;
      if (first != to) std::copy_n(first, size, to);
      worker.stretches.push_back({node, static_cast<std::uint32_t>(size)});
      // No later column can beat a cut that parts the only two classes.
      const bool is_settled = std::same_as<Side, SkippingGiniSide> && open.totals.size() == 2 &&
                              worker.best[node].score == static_cast<double>(open.weight);
      if (!is_settled && open.tries(column.column))
        StretchSearch<Side>(tools, open, list, worker.best[node]).run({to, size}, column.usual_rank);
      to += size;
    };
    for (const auto [parent, size] : stretches_[list]) {
      const std::span entries(std::exchange(from, from + size), size);
      const auto [left, right] = frontier.sides[parent];
      if (left == Frontier::closed && right == Frontier::closed) continue;
      if (worker.aside.size() < size) worker.aside.resize(size);
      // The larger side stays in the list, and only the other is copied back.
      const auto rows_of = [&](std::uint32_t node) {
        return node == Frontier::closed ? 0 : frontier.nodes[node].rows.size();
      };
      const bool left_stays = rows_of(left) >= rows_of(right);
      Entry* aside = worker.aside.data();
      const std::size_t rights =
          deal(entries, frontier.went_right.data(), left_stays ? to : aside, left_stays ? aside : to);
      const std::size_t moved = left_stays ? rights : size - rights;
      worker.dealt += size;
      keep(left_stays ? left : right, to, size - moved);
      keep(left_stays ? right : left, aside, moved);
    }
    stretches_[list] = worker.stretches;
  }

  const TreeData& data_;
  const Executor& executor_;
  SortedColumns sorted_;
  std::vector<std::vector<Stretch>> stretches_;
  std::vector<Worker> workers_;
  Buffer<double> entropies_;
};

}  // namespace

std::unique_ptr<CutFinder> make_cpu_cut_finder(const TreeData& data, SortedColumns sorted,
                                               const Executor& executor) {
  return std::make_unique<CpuCutFinder>(data, std::move(sorted), executor);
}

}  // namespace lanewise
