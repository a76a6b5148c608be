// The host's side of the split core. It keeps the sorted lists and deals them out as the CPU does; a request
// holds one node's records in the orders of several columns, a byte for each, and the core names its best
// cut.
#include <fmt/core.h>

#include "fpga/packets.hpp"
#include "tree/cuts.hpp"
#include "tree/deal.hpp"

namespace lanewise {
namespace {

using fpga::field;
using fpga::Word;

struct SplitCoreShape {
  explicit SplitCoreShape(fpga::Transport& core) {
    const Word word = fpga::describe(core, fpga::Request::split);
    units = field(word, 0, 8), classes = field(word, 8, 8);
    records = (std::size_t{1} << field(word, 16, 8)) - 1;
  }

  std::size_t units, classes, records;
};

/// A node's entries in one column, with the `moved` missing ones taken from the end to the front.
struct Attribute {
  std::uint32_t list, moved;
  std::span<const Entry> entries;

  Entry operator[](std::size_t i) const {
    return entries[i < moved ? entries.size() - moved + i : i - moved];
  }
};

/// Its attributes are in the order of their columns, so that the core's rule for ties is the tree's.
struct SplitRequest {
  std::size_t node;
  std::vector<Attribute> attributes;
};

struct CoreCut {
  Word numerator = 0, denominator = 0;
  std::uint32_t list = 0;
  Entry low = 0, high = 0;
  bool missing_left = false;

  bool beats(const CoreCut& other) const {
    __extension__ using Product = unsigned __int128;
    const Product own = Product{numerator} * other.denominator,
                  others = Product{other.numerator} * denominator;
    if (other.denominator == 0 || own != others) return own >= others;
    return std::tuple(list, rank_of(low), missing_left) <
           std::tuple(other.list, rank_of(other.low), other.missing_left);
  }
};

class FpgaCutFinder final : public CutFinder {
 public:
  FpgaCutFinder(const TreeData& data, SortedColumns sorted, fpga::Transport& core, const Executor& executor)
      : data_(data),
        sorted_(std::move(sorted)),
        core_(core),
        executor_(executor),
        units_(SplitCoreShape(core).units),
        sizes_{sorted_.columns[0].entries.size()} {}

  std::vector<std::optional<Cut>> find(const Frontier& frontier) override {
    constexpr std::size_t most_words_at_once = 1 << 20;
    deal_lists(frontier);
    best_.assign(frontier.nodes.size(), {});
    for (std::size_t node = 0, first = 0; node < sizes_.size(); first += sizes_[node++]) {
      for (SplitRequest& request : requests_of(frontier, node, first)) {
        packets_.add((2 + frontier.nodes[node].totals.size() + sizes_[node]) * core_.beat_words());
        requests_.push_back(std::move(request));
        if (packets_.words.size() >= most_words_at_once) flush(frontier);
      }
    }
    flush(frontier);
    std::vector<std::optional<Cut>> cuts(best_.size());
    for (std::size_t node = 0; node < cuts.size(); ++node) {
      const CoreCut& best = best_[node];
      if (best.denominator == 0) continue;
      const std::uint32_t column = sorted_.columns[best.list].column;
      cuts[node] = {column, data_.value(row_of(best.low), column), data_.value(row_of(best.high), column),
                    best.missing_left};
    }
    return cuts;
  }

 private:
  /// Afterwards each list holds the frontier's nodes one after another.
  void deal_lists(const Frontier& frontier) {
    const std::size_t lists = sorted_.columns.size();
    executor_.parallel_for(lists, ceil_div(lists, 16), [&](std::size_t begin, std::size_t end) {
      Buffer<Entry> rights(std::ranges::max(sizes_));
      for (const SortedColumn& column : std::span(sorted_.columns).subspan(begin, end - begin)) {
        Entry *from = column.entries.data(), *to = from;
        for (std::size_t parent = 0; parent < sizes_.size(); from += sizes_[parent++]) {
          const auto [left, right] = frontier.sides[parent];
          if (left == Frontier::closed && right == Frontier::closed) continue;
          const std::size_t count =
              deal({from, sizes_[parent]}, frontier.went_right.data(), to, rights.data());
          if (left != Frontier::closed) to += sizes_[parent] - count;
          if (right != Frontier::closed) to = std::copy_n(rights.data(), count, to);
        }
      }
    });
    sizes_.clear();
    for (const OpenNode& node : frontier.nodes) sizes_.push_back(node.rows.size());
  }

  std::vector<SplitRequest> requests_of(const Frontier& frontier, std::size_t node, std::size_t first) const {
    // A column with missing values goes a second time, with them on the left.
    std::array<std::vector<SplitRequest>, 2> both;
    const auto add = [&](const Attribute& attribute) {
      std::vector<SplitRequest>& requests = both[attribute.moved > 0 ? 1 : 0];
      if (requests.empty() || requests.back().attributes.size() == units_) requests.push_back({node, {}});
      requests.back().attributes.push_back(attribute);
    };
    for (std::uint32_t list = 0; list < sorted_.columns.size(); ++list) {
      const auto entries = sorted_.columns[list].entries.subspan(first, sizes_[node]);
      if (!frontier.nodes[node].tries(sorted_.columns[list].column) ||
          rank_of(entries.front()) == rank_of(entries.back()))
        continue;
      add({list, 0, entries});
      if (rank_of(entries.back()) != missing_rank) continue;
      const auto missing = entries.end() - std::ranges::lower_bound(entries, missing_rank, {}, rank_of);
      add({list, static_cast<std::uint32_t>(missing), entries});
    }
    std::ranges::move(both[1], std::back_inserter(both[0]));
    return std::move(both[0]);
  }

  void write_request(const Frontier& frontier, const SplitRequest& request, std::span<Word> words) const {
    constexpr std::uint8_t may_cut = 0x80;
    const OpenNode& node = frontier.nodes[request.node];
    const std::size_t records = node.rows.size(), classes = node.totals.size(), beat = core_.beat_words();
    // All rows weigh the same.
    const std::size_t weight = node.weight / records;
    const std::size_t least = std::max(frontier.min_leaf_rows, ceil_div(node.least_leaf_weight, weight));
    std::ranges::fill(words, 0);
    words[0] = static_cast<Word>(fpga::Request::split) | classes << 8 | request.attributes.size() << 16 |
               records << 32;
    for (std::size_t c = 0; c < classes; ++c) {
      const Word total = words[(2 + c) * beat] = node.totals[c] / weight;
      words[beat] += total * total;
    }
    auto* lane = reinterpret_cast<std::uint8_t*>(&words[(2 + classes) * beat]);
    const std::uint16_t* class_of = frontier.classes.data();
    for (const Attribute attribute : request.attributes) {
      const std::size_t first_cut = std::max<std::size_t>(least, attribute.moved + 1);
      for (std::size_t left = 1; left <= records; ++left) {
        const Entry entry = attribute[left - 1];
        const bool is_allowed =
            left >= first_cut && left + least <= records && rank_of(attribute[left]) != rank_of(entry);
        lane[(left - 1) * beat * sizeof(Word)] = class_of[row_of(entry)] | (is_allowed ? may_cut : 0);
      }
      ++lane;
    }
  }

  void flush(const Frontier& frontier) {
    const std::size_t count = requests_.size();
    executor_.parallel_for(count, ceil_div(count + 1, 16), [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) write_request(frontier, requests_[i], packets_[i]);
    });
    const fpga::Packets replies = fpga::ask(core_, packets_, fpga::Request::split, count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::span<const Word> reply = replies[i];
      const std::size_t left = field(reply[0], 32, 32);
      if (left == 0) continue;
      const Attribute& attribute = requests_[i].attributes.at(field(reply[0], 16, 8));
      const CoreCut cut{reply[1],        reply[2],           attribute.list, attribute[left - 1],
                        attribute[left], attribute.moved > 0};
      if (cut.beats(best_[requests_[i].node])) best_[requests_[i].node] = cut;
    }
    requests_.clear(), packets_.clear();
  }

  const TreeData& data_;
  SortedColumns sorted_;
  fpga::Transport& core_;
  const Executor& executor_;
  std::size_t units_;
  /// Of the nodes in the lists.
  std::vector<std::size_t> sizes_;
  std::vector<SplitRequest> requests_;
  fpga::Packets packets_;
  std::vector<CoreCut> best_;
};

}  // namespace

void check_for_split_core(const TreeTarget& target, Criterion criterion, fpga::Transport& core) {
  const auto require = [](bool holds, std::string_view limit) {
    if (!holds) throw InputError(fmt::format("tree: the split core {}; use --device cpu", limit));
  };
  const SplitCoreShape shape(core);
  const std::size_t rows = target.values.size() - std::ranges::count(target.weights, 0.0);
  require(criterion == Criterion::gini,
          fmt::format("knows only Gini impurity, not {}",
                      criterion == Criterion::entropy ? "entropy" : "the squared error of amounts"));
  require(std::ranges::all_of(target.weights, [](double weight) { return weight == 0 || weight == 1; }),
          "counts rows, so it takes no weights but 0 and 1");
  require(target.classes <= shape.classes,
          fmt::format("was built for at most {} classes, and there are {}", shape.classes, target.classes));
  require(rows <= shape.records,
          fmt::format("was built for at most {} rows, and there are {}", shape.records, rows));
}

std::unique_ptr<CutFinder> make_fpga_cut_finder(const TreeData& data, SortedColumns sorted,
                                                fpga::Transport& core, const Executor& executor) {
  return std::make_unique<FpgaCutFinder>(data, std::move(sorted), core, executor);
}

}  // namespace lanewise
