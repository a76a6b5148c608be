// One shuffle a lane. Lanes cannot swap letters at places of their own, so each position draws a letter from
// an urn instead: about 16 operations on 32-bit lanes for the number, and 3 on narrow lanes for each kind of
// letter. Instruction issue binds it.
#include <algorithm>

#include "align/shuffle.hpp"
#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "align/shuffle_kernel.cpp"
#include <hwy/foreach_target.h>

#include "simd/byte_table-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {
using namespace align;

/// The keys of a group's shuffles.
class GroupDraws {
 public:
  GroupDraws(const Subject& subject, std::size_t first) {
    for (std::size_t lane = 0; lane < group_shuffles; ++lane) {
      const Draws draws = Draws::of_shuffle(subject.key, first + lane);
      offsets_[lane] = draws.offset;
      masks_[lane] = draws.mask;
    }
  }

  Draws operator[](std::size_t lane) const { return {offsets_[lane], masks_[lane]}; }

  /// `Draws::below` for a vector of shuffles from `lane`.
  HWY_INLINE IntVector below(IntVector limits, std::uint32_t counter, std::size_t lane) const {
    const hn::RebindToUnsigned<Ints> d;
    auto x = hn::Add(hn::Load(d, offsets_ + lane), hn::Set(d, counter * Draws::stride));
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), hn::Set(d, Draws::first_factor));
    x = hn::Xor(x, hn::Load(d, masks_ + lane));
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<15>(x)), hn::Set(d, Draws::second_factor));
    const auto limit = hn::BitCast(d, limits);
    if (HWY_UNLIKELY(!hn::AllFalse(d, hn::Lt(hn::Mul(x, limit), limit))))
      return one_by_one(limits, counter, lane);
    return hn::BitCast(Ints(), multiply_high(d, x, limit));
  }

 private:
  HWY_NOINLINE IntVector one_by_one(IntVector limits, std::uint32_t counter, std::size_t lane) const {
    HWY_ALIGN std::int32_t values[lanes];
    hn::Store(limits, Ints(), values);
    for (std::size_t i = 0; i < lanes; ++i) values[i] = (*this)[lane + i].below(values[i], counter);
    return hn::Load(Ints(), values);
  }

  HWY_ALIGN std::uint32_t offsets_[group_shuffles];
  HWY_ALIGN std::uint32_t masks_[group_shuffles];
};

template <class Narrow, class V>
HWY_INLINE void store_narrowed(V wide, Narrow* to) {
  const hn::Rebind<Narrow, hn::DFromV<V>> d;
  if constexpr (sizeof(Narrow) == sizeof(hn::TFromV<V>)) {
    hn::StoreU(hn::BitCast(d, wide), d, to);
  } else {
    hn::StoreU(hn::DemoteTo(d, wide), d, to);
  }
}

/// Turns places in `kinds` into the codes there.
void look_up_codes(const Code* kinds, std::size_t begin, std::size_t end, Matrix<Code>& group) {
  const ByteLanes d;
  const ByteTable table(kinds);
  for (Code *at = group[begin], *stop = group[end]; at < stop; at += hn::Lanes(d))
    hn::Store(table[ByteIndices(hn::Load(d, at))], d, at);
}

/// Shuffles one window. It may write up to three positions past it.
template <class Count>
void draw_from_urn(const Subject& subject, const GroupDraws& draws, std::size_t begin, std::size_t end,
                   Matrix<Code>& group) {
  constexpr std::size_t together = 4;
  // Signed lanes compare quickly, so counts start from the lowest number.
  constexpr std::int32_t none = sizeof(Count) == 1 ? INT8_MIN : 0;
  const hn::Repartition<Count, Floats> d;
  std::array<std::uint32_t, letter_count> counts{};
  for (std::size_t i = begin; i < end; ++i) ++counts[subject.letters[i]];
  // How many of the letters left are of each kind or an earlier one.
  HWY_ALIGN Count up_to[letter_count][group_shuffles];
  Code kinds[32] = {};
  std::size_t last_kind = SIZE_MAX;
  std::int64_t total = none;
  for (std::size_t letter = 0; letter < letter_count; ++letter) {
    if (counts[letter] == 0) continue;
    kinds[++last_kind] = static_cast<Code>(letter);
    std::fill_n(up_to[last_kind], group_shuffles, static_cast<Count>(total += counts[letter]));
  }

  for (std::size_t position = begin; position < end; position += together) {
    HWY_ALIGN Count numbers[together][group_shuffles];
    for (std::size_t i = 0; i < together; ++i) {
      const IntVector left = hn::Set(Ints(), static_cast<std::int32_t>(end - std::min(position + i, end)));
      for (std::size_t lane = 0; lane < group_shuffles; lane += lanes)
        store_narrowed(hn::Add(draws.below(left, position + i, lane), hn::Set(Ints(), none)),
                       numbers[i] + lane);
    }
    for (std::size_t lane = 0; lane < group_shuffles; lane += hn::Lanes(d)) {
      hn::Vec<decltype(d)> number[together], drawn[together];
      for (std::size_t i = 0; i < together; ++i) {
        number[i] = hn::Load(d, numbers[i] + lane);
        drawn[i] = hn::Set(d, static_cast<Count>(last_kind));
      }
      for (std::size_t kind = 0; kind < last_kind; ++kind) {
        auto bound = hn::Load(d, up_to[kind] + lane);
        for (std::size_t i = 0; i < together; ++i) {
          const auto within = hn::Lt(number[i], bound);
          bound = decrement_if(d, within, bound);
          drawn[i] = decrement_if(d, within, drawn[i]);
        }
        hn::Store(bound, d, up_to[kind] + lane);
      }
      for (std::size_t i = 0; i < together; ++i) store_narrowed(drawn[i], group[position + i] + lane);
    }
  }
  look_up_codes(kinds, begin, end, group);
}

/// Each lane has an urn for each base. When that is empty, the walk takes the base's last exit.
void walk_steps(const Subject& subject, const GroupDraws& draws, Matrix<Code>& group) {
  const Ints d;
  HWY_ALIGN std::int32_t up_to[base_count][base_count][group_shuffles], exits[base_count][group_shuffles];
  for (std::size_t lane = 0; lane < group_shuffles; ++lane) {
    const auto last_exits = subject.steps.last_exits(draws[lane].other());
    for (std::size_t from = 0; from < base_count; ++from) {
      exits[from][lane] = static_cast<std::int32_t>(last_exits[from]);
      for (std::uint32_t to = 0, total = 0; to < base_count; ++to) {
        total += subject.steps.counts[base_count * from + to] - (to == last_exits[from] ? 1 : 0);
        up_to[from][to][lane] = static_cast<std::int32_t>(total);
      }
    }
  }
  std::fill_n(group[0], group_shuffles, static_cast<Code>(subject.steps.first));
  for (std::size_t position = 1; position < subject.letters.size(); ++position) {
    for (std::size_t lane = 0; lane < group_shuffles; lane += lanes) {
      const IntVector before =
          hn::PromoteTo(d, hn::LoadU(hn::Rebind<Code, Ints>(), group[position - 1] + lane));
      IntVector left = hn::Zero(d), exit = left;
      for (std::int32_t from = 0; from < std::int32_t{base_count}; ++from) {
        const auto here = hn::Eq(before, hn::Set(d, from));
        left = hn::IfThenElse(here, hn::Load(d, up_to[from][base_count - 1] + lane), left);
        exit = hn::IfThenElse(here, hn::Load(d, exits[from] + lane), exit);
      }
      const IntVector number = draws.below(left, position, lane);
      IntVector drawn = hn::Set(d, base_count);
      for (std::int32_t from = 0; from < std::int32_t{base_count}; ++from) {
        const IntVector own = hn::IfThenElse(hn::Eq(before, hn::Set(d, from)), number, hn::Set(d, INT32_MAX));
        for (auto& bounds : up_to[from]) {
          const IntVector bound = hn::Load(d, bounds + lane);
          const auto within = hn::Lt(own, bound);
          hn::Store(decrement_if(d, within, bound), d, bounds + lane);
          drawn = decrement_if(d, within, drawn);
        }
      }
      store_narrowed(hn::IfThenElse(hn::Eq(left, hn::Zero(d)), exit, drawn), group[position] + lane);
    }
  }
  Code kinds[32] = {};
  std::ranges::copy(bases, kinds);
  look_up_codes(kinds, 0, subject.letters.size(), group);
}

void shuffle_kernel(const Subject& subject, std::size_t first, Matrix<Code>& group) {
  const GroupDraws draws(subject, first);
  if (subject.dinucleotide) return walk_steps(subject, draws, group);
  const auto shuffle_window = subject.window <= UINT8_MAX   ? draw_from_urn<std::int8_t>
                              : subject.window <= INT16_MAX ? draw_from_urn<std::int16_t>
                                                            : draw_from_urn<std::int32_t>;
  for (std::size_t begin = 0; begin < subject.letters.size(); begin += subject.window)
    shuffle_window(subject, draws, begin, std::min(begin + subject.window, subject.letters.size()), group);
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(shuffle_kernel);

void align::shuffle_group(const Subject& subject, std::size_t first, Matrix<Code>& group) {
  const std::size_t length = subject.letters.size();
  if (group.rows() != length + padding_positions) group = {length + padding_positions, group_shuffles};
  HWY_DYNAMIC_DISPATCH(shuffle_kernel)(subject, first, group);
  std::fill_n(group[length], padding_positions * group_shuffles, padding_code);
}

}  // namespace lanewise
#endif
