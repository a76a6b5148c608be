// One side of a cut as it takes in a row at a time. Each kind keeps its score up to date in a few operations,
// however many classes there are. `may_reach` needs no division, and errs only towards yes.
#pragma once

#include "tree/blocks.hpp"
#include "tree/frontier.hpp"

namespace lanewise {

/// What the sides of one thread share.
struct SideTools {
  const Frontier& frontier;
  /// Room for any node's totals.
  std::int64_t* counts;

  /// `x_log_x` of each count, rounded so that sums of them are exact.
  const double* entropies;
};

template <bool Weighted>
class ClassSide {
 public:
  ClassSide(const SideTools& tools, const OpenNode& node)
      : classes_(tools.frontier.classes.data()),
        weights_(tools.frontier.weights.data()),
        totals_(node.totals.data()),
        counts_(tools.counts),
        whole_(node.weight) {
    std::fill_n(counts_, node.totals.size(), 0);
  }

  std::int64_t weight() const { return weight_; }

 protected:
  /// A row's weight, and its class's on this side before it and in the node.
  struct Step {
    std::int64_t weight, before, total;
  };

  Step count(std::uint32_t row) {
    const std::size_t c = classes_[row];
    const Step step{Weighted ? weights_[row] : 1, counts_[c], totals_[c]};
    counts_[c] = step.before + step.weight;
    weight_ += step.weight;
    return step;
  }
  std::int64_t other_weight() const { return whole_ - weight_; }

  const std::uint16_t* classes_;
  const std::int64_t *weights_, *totals_;
  std::int64_t* counts_;
  std::int64_t whole_, weight_ = 0;
};

/// The score is the sum over both sides of (squared class weights) / weight.
template <bool Weighted>
class GiniSide : public ClassSide<Weighted> {
 public:
  GiniSide(const SideTools& tools, const OpenNode& node) : ClassSide<Weighted>(tools, node) {
    for (const auto total : node.totals)
      other_squares_ += static_cast<Square>(total) * static_cast<Square>(total);
  }

  void add(std::uint32_t row) {
    const auto [weight, before, total] = this->count(row);
    squares_ += static_cast<Square>(weight) * static_cast<Square>(2 * before + weight);
    other_squares_ -= static_cast<Square>(weight) * static_cast<Square>(2 * (total - before) - weight);
  }
  bool may_reach(double bar) const { return numerator() >= bar * (own() * other()); }
  double score() const {
    if constexpr (!Weighted) {
      if (this->whole_ > most_rows_for_exact_numerator) return large_score();
    }
    // Rounding can leave a very light side with more squares than it can have.
    const double most =
        Weighted ? static_cast<double>(squares_) * other() + other() * other() * own() : INFINITY;
    return std::min(numerator(), most) / (own() * other());
  }

 protected:
  using Square = std::conditional_t<Weighted, double, std::int64_t>;

  static constexpr std::int64_t most_rows_for_exact_numerator = 300'000;

  /// The whole part and the rest, so that equal fractions still get equal scores.
  double large_score() const {
    __extension__ using Wide = __int128;
    const Wide top = Wide{squares_} * this->other_weight() + Wide{other_squares_} * this->weight();
    const std::int64_t bottom = this->weight() * this->other_weight();
    const auto whole = static_cast<std::int64_t>(top / bottom);
    const auto rest = static_cast<std::int64_t>(top - Wide{whole} * bottom);
    return static_cast<double>(whole) + static_cast<double>(rest) / static_cast<double>(bottom);
  }

  double own() const { return static_cast<double>(this->weight()); }
  double other() const { return static_cast<double>(this->other_weight()); }
  double numerator() const {
    return static_cast<double>(squares_) * other() + static_cast<double>(other_squares_) * own();
  }

  Square squares_ = 0, other_squares_ = 0;
};

/// Without weights, most of a long list can be passed over by counting alone.
class SkippingGiniSide : public GiniSide<false> {
 public:
  SkippingGiniSide(const SideTools& tools, const OpenNode& node)
      : GiniSide(tools, node), width_(node.totals.size()), node_squares_(other_squares_) {}

  /// Takes in the entries up to the first block that may reach the bar. Returns how many.
  std::ptrdiff_t skip(const Entry* first, std::ptrdiff_t step, std::ptrdiff_t count, double bar) {
    if (count < list_block || width_ > most_counted_classes) return 0;
    const double least_gain = bar - static_cast<double>(node_squares_) / static_cast<double>(whole_);
    const std::ptrdiff_t done = pass_blocks({first,
                                             step,
                                             count,
                                             classes_,
                                             whole_,
                                             weight_,
                                             {totals_, width_},
                                             counts_,
                                             static_cast<float>(least_gain)});
    if (done == 0) return 0;
    weight_ += done;
    squares_ = other_squares_ = 0;
    for (std::size_t c = 0; c < width_; ++c) {
      squares_ += counts_[c] * counts_[c];
      other_squares_ += (totals_[c] - counts_[c]) * (totals_[c] - counts_[c]);
    }
    return done;
  }

 private:
  std::size_t width_;
  std::int64_t node_squares_;
};

template <bool Weighted>
class EntropySide : public ClassSide<Weighted> {
 public:
  EntropySide(const SideTools& tools, const OpenNode& node)
      : ClassSide<Weighted>(tools, node), entropies_(tools.entropies) {}

  void add(std::uint32_t row) {
    const auto [weight, before, total] = this->count(row);
    terms_ += (term(before + weight) - term(before)) + (term(total - before - weight) - term(total - before));
  }
  bool may_reach(double bar) const { return score() >= bar; }
  double score() const { return terms_ - (term(this->weight()) + term(this->other_weight())); }

 private:
  double term(std::int64_t count) const {
    return Weighted ? x_log_x(static_cast<double>(count)) : entropies_[count];
  }

  const double* entropies_;
  double terms_ = 0;
};

template <bool Weighted>
class VarianceSide {
 public:
  VarianceSide(const SideTools& tools, const OpenNode& node)
      : weights_(tools.frontier.weights.data()),
        offsets_(tools.frontier.offsets.data()),
        whole_weight_(static_cast<double>(node.weight)),
        whole_sum_(static_cast<double>(node.totals[1])) {}

  void add(std::uint32_t row) {
    weight_ += Weighted ? static_cast<double>(weights_[row]) : 1;
    sum_ += static_cast<double>(offsets_[row]);
  }
  std::int64_t weight() const { return static_cast<std::int64_t>(weight_); }
  bool may_reach(double bar) const { return numerator() >= bar * denominator(); }
  double score() const { return numerator() / denominator(); }

 private:
  double numerator() const {
    const double gap = sum_ * (whole_weight_ - weight_) - (whole_sum_ - sum_) * weight_;
    return gap * gap;
  }
  double denominator() const { return weight_ * (whole_weight_ - weight_); }

  const std::int64_t *weights_, *offsets_;
  double whole_weight_, whole_sum_, weight_ = 0, sum_ = 0;
};

}  // namespace lanewise
