// Each 16-byte block of a vector holds one cell, flush right, so no step branches on a digit or waits for
// the cell before. Vector instruction issue binds it.
#include "io/decimals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/decimals.cpp"
#include <hwy/foreach_target.h>

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

using Bytes = hn::CappedTag<std::uint8_t, 32>;
using Words = hn::Repartition<std::uint64_t, Bytes>;
using Doubles = hn::Repartition<double, Bytes>;
using ByteVector = hn::Vec<Bytes>;
using WordVector = hn::Vec<Words>;
using DoubleVector = hn::Vec<Doubles>;
constexpr std::size_t cells_at_once = hn::MaxLanes(Doubles());
constexpr std::size_t block = 16;

/// The 16 bytes from place n end in n that are set.
constexpr auto last_bytes = [] {
  std::array<std::uint8_t, 2 * block> bytes{};
  std::fill(bytes.begin() + block, bytes.end(), 0xFF);
  return bytes;
}();

/// Fills the blocks from address(first) and address(first + 2), an order that interleaving undoes.
template <class D, class Address>
HWY_INLINE auto load_blocks(D d, std::size_t first, const Address& address) {
  if constexpr (hn::MaxLanes(d) == block) {
    return hn::LoadU(d, address(first));
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, hn::LoadU(half, address(first + 2)), hn::LoadU(half, address(first)));
  }
}

/// Each word's eight digits as a number.
HWY_INLINE WordVector fold_digits(ByteVector digits) {
  const hn::Repartition<std::uint16_t, Bytes> d16;
  const hn::Repartition<std::uint32_t, Bytes> d32;
  const auto twos = hn::ShiftRight<8>(hn::Mul(hn::BitCast(d16, digits), hn::Set(d16, 10 << 8 | 1)));
  const auto fours = hn::ShiftRight<16>(hn::Mul(hn::BitCast(d32, twos), hn::Set(d32, 100 << 16 | 1)));
  return hn::Add(hn::MulEven(fours, hn::Set(d32, 10'000)), hn::ShiftRight<32>(hn::BitCast(Words(), fours)));
}

/// Below 2^52.
HWY_INLINE DoubleVector to_double(WordVector whole) {
  const DoubleVector shift = hn::Set(Doubles(), 0x1p52);
  return hn::Sub(hn::Or(hn::BitCast(Doubles(), whole), shift), shift);
}

HWY_INLINE DoubleVector blocks_as_numbers(ByteVector even, ByteVector odd) {
  const hn::Repartition<std::uint32_t, Bytes> d32;
  const WordVector a = fold_digits(even), b = fold_digits(odd);
  const WordVector high = hn::InterleaveLower(Words(), a, b), low = hn::InterleaveUpper(Words(), a, b);
  return to_double(hn::Add(hn::MulEven(hn::BitCast(d32, high), hn::Set(d32, 100'000'000)), low));
}

HWY_INLINE auto blocks_are_clear(ByteVector even, ByteVector odd) {
  const WordVector a = hn::BitCast(Words(), even), b = hn::BitCast(Words(), odd);
  const WordVector either = hn::Or(hn::InterleaveLower(Words(), a, b), hn::InterleaveUpper(Words(), a, b));
  return hn::RebindMask(Doubles(), hn::Eq(either, hn::Zero(Words())));
}

HWY_INLINE ByteVector where_equal(ByteVector text, std::uint8_t c) {
  return hn::VecFromMask(Bytes(), hn::Eq(text, hn::Set(Bytes(), c)));
}

HWY_INLINE ByteVector where_digit(ByteVector values) {
  return hn::VecFromMask(Bytes(), hn::Eq(hn::Min(values, hn::Set(Bytes(), 9)), values));
}

HWY_INLINE auto are_digits(ByteVector values) {
  return hn::Eq(hn::BitCast(Words(), where_digit(values)), hn::Set(Words(), UINT64_MAX));
}

/// A word for each cell: its last eight characters, less '0'.
HWY_INLINE ByteVector last_eight(const std::uint8_t* text, const std::uint32_t* ends) {
  const auto last = [&](std::size_t i) { return text + ends[i] - block; };
  const WordVector words = hn::InterleaveUpper(Words(), hn::BitCast(Words(), load_blocks(Bytes(), 0, last)),
                                               hn::BitCast(Words(), load_blocks(Bytes(), 1, last)));
  return hn::Sub(hn::BitCast(Bytes(), words), hn::Set(Bytes(), '0'));
}

struct Characters {
  /// The digits closed up over the mark, and a 1 in the mark's place: the number and its divisor.
  ByteVector digits, divisor, minus, faults;
};

HWY_INLINE Characters sort_characters(ByteVector text, ByteVector inside, char decimal) {
  const Bytes d;
  const ByteVector all = hn::Set(d, 0xFF);
  const ByteVector first = hn::AndNot(hn::ShiftLeftBytes<1>(d, inside), inside);
  const ByteVector values = hn::Sub(text, hn::Set(d, '0'));
  const ByteVector digit = hn::And(where_digit(values), inside);
  const ByteVector mark = hn::And(where_equal(text, decimal), inside);
  const ByteVector minus = hn::And(where_equal(text, '-'), first);
  ByteVector to_mark = hn::Or(mark, hn::ShiftRightBytes<1>(d, mark));
  to_mark = hn::Or(to_mark, hn::ShiftRightBytes<2>(d, to_mark));
  to_mark = hn::Or(to_mark, hn::ShiftRightBytes<4>(d, to_mark));
  to_mark = hn::Or(to_mark, hn::ShiftRightBytes<8>(d, to_mark));

  const ByteVector final_byte = hn::ShiftLeftBytes<block - 1>(d, all);
  const ByteVector stray =
      hn::AndNot(hn::Or(digit, hn::AndNot(final_byte, hn::Or(mark, minus))), hn::Or(inside, final_byte));
  const ByteVector second_mark = hn::And(mark, hn::ShiftRightBytes<1>(d, to_mark));
  // A whole number with a leading zero or 16 digits is a code.
  const ByteVector code = hn::Or(hn::AndNot(final_byte, hn::And(where_equal(text, '0'), first)),
                                 hn::And(digit, hn::ShiftRightBytes<block - 1>(d, all)));
  const ByteVector digits = hn::And(values, digit);
  return {hn::IfThenElse(hn::MaskFromVec(to_mark), hn::ShiftLeftBytes<1>(d, digits), digits),
          hn::And(mark, hn::Set(d, 1)), minus, hn::Or(hn::Or(stray, second_mark), hn::AndNot(to_mark, code))};
}

struct Fraction {
  /// Both exact. The divisor is 0 where there is no mark.
  DoubleVector digits, divisor;
  hn::Mask<Doubles> positive, valid;
};

/// Reads each cell but for its last `Tail` characters.
template <std::uint32_t Tail>
HWY_INLINE Fraction read_fractions(const std::uint8_t* text, const std::uint32_t* begins,
                                   const std::uint32_t* ends, char decimal) {
  const auto sorted = [&](std::size_t first) HWY_ATTR {
    const auto characters = [&](std::size_t i) { return text + ends[i] - Tail - block; };
    const auto inside = [&](std::size_t i) {
      const std::uint32_t length = ends[i] - begins[i] - Tail;
      return last_bytes.data() + (length <= block ? length : 0);
    };
    return sort_characters(load_blocks(Bytes(), first, characters), load_blocks(Bytes(), first, inside),
                           decimal);
  };
  const Characters even = sorted(0), odd = sorted(1);
  return {blocks_as_numbers(even.digits, odd.digits), blocks_as_numbers(even.divisor, odd.divisor),
          blocks_are_clear(even.minus, odd.minus), blocks_are_clear(even.faults, odd.faults)};
}

HWY_INLINE DoubleVector signed_or_nan(DoubleVector size, hn::Mask<Doubles> positive,
                                      hn::Mask<Doubles> valid) {
  return hn::IfThenElse(valid, hn::IfThenElse(positive, size, hn::Neg(size)), hn::Set(Doubles(), NAN));
}

/// One to eight digits and nothing else.
HWY_INLINE DoubleVector parse_count(const std::uint8_t* text, const std::uint32_t* begins,
                                    const std::uint32_t* ends) {
  const Words d;
  const hn::Rebind<std::uint32_t, Words> narrow;
  const WordVector length = hn::PromoteTo(d, hn::Sub(hn::LoadU(narrow, ends), hn::LoadU(narrow, begins)));
  const WordVector unused = hn::ShiftLeft<3>(hn::Sub(hn::Set(d, 8), length)), most = hn::Set(d, 56);
  const WordVector shift = hn::And(unused, most);
  const WordVector own = hn::Shr(hn::BitCast(d, last_eight(text, ends)), shift);
  const ByteVector digits = hn::BitCast(Bytes(), hn::Shl(own, shift));
  const auto leading_zero = hn::AndNot(hn::Eq(shift, most), hn::Eq(hn::ShiftLeft<56>(own), hn::Zero(d)));
  const auto valid = hn::AndNot(leading_zero, hn::And(hn::Eq(shift, unused), are_digits(digits)));
  return hn::IfThenElse(hn::RebindMask(Doubles(), valid), to_double(fold_digits(digits)),
                        hn::Set(Doubles(), NAN));
}

/// Up to 16 characters. One division of exact numbers rounds correctly (Clinger, 1990).
HWY_INLINE DoubleVector parse_short(const std::uint8_t* text, const std::uint32_t* begins,
                                    const std::uint32_t* ends, char decimal) {
  const Fraction cell = read_fractions<0>(text, begins, ends, decimal);
  return signed_or_nan(hn::Div(cell.digits, hn::Max(cell.divisor, hn::Set(Doubles(), 1))), cell.positive,
                       cell.valid);
}

/// Up to 24 characters, of which the last 9 to 20 are decimals. The remainder is exact, and a quotient that
/// is not a tie lies at least 5^-20 half-units from one, far more than the error of the correction.
HWY_INLINE DoubleVector parse_long(const std::uint8_t* text, const std::uint32_t* begins,
                                   const std::uint32_t* ends, char decimal) {
  const Doubles d;
  const Fraction head = read_fractions<8>(text, begins, ends, decimal);
  const ByteVector digits = last_eight(text, ends);
  const DoubleVector tail = to_double(fold_digits(digits)), shift = hn::Set(d, 1e8);

  // The digits are high + low, exactly. Only fused operations, which no compiler regroups, touch the product.
  const DoubleVector high = hn::MulAdd(head.digits, shift, tail);
  const DoubleVector low = hn::Add(hn::MulSub(head.digits, shift, high), tail);
  const DoubleVector divisor = hn::Mul(head.divisor, shift), quotient = hn::Div(high, divisor);
  const DoubleVector remainder = hn::Add(hn::NegMulAdd(quotient, divisor, high), low);
  const auto in_range = hn::And(hn::Gt(divisor, hn::Zero(d)), hn::Le(divisor, hn::Set(d, 1e20)));
  return signed_or_nan(hn::Add(quotient, hn::Div(remainder, divisor)), head.positive,
                       hn::And(hn::And(head.valid, in_range), hn::RebindMask(d, are_digits(digits))));
}

bool parse_kernel(const char* characters, const std::uint32_t* begins, const std::uint32_t* ends,
                  std::size_t count, char decimal, double* values) {
  const Doubles d;
  const auto* text = reinterpret_cast<const std::uint8_t*>(characters);
  auto failed = hn::FirstN(d, 0);
  std::size_t i = 0;
  // Counts come in company, so after the first other cell their shorter way is not tried again.
  for (; i < count; i += cells_at_once) {
    const DoubleVector value = parse_count(text, begins + i, ends + i);
    if (!hn::AllFalse(d, hn::IsNaN(value))) break;
    hn::StoreU(value, d, values + i);
  }
  for (; i < count; i += cells_at_once) {
    bool any_long = false;
    for (std::size_t j = i; j < i + cells_at_once; ++j) any_long |= ends[j] - begins[j] > block;
    DoubleVector value = hn::Set(d, NAN);
    if (HWY_NATIVE_FMA && any_long) value = parse_long(text, begins + i, ends + i, decimal);
    if (!hn::AllFalse(d, hn::IsNaN(value))) {
      value = hn::IfThenElse(hn::IsNaN(value), parse_short(text, begins + i, ends + i, decimal), value);
      failed = hn::Or(failed, hn::IsNaN(value));
    }
    hn::StoreU(value, d, values + i);
  }
  return hn::AllFalse(d, failed);
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lanewise {
HWY_EXPORT(parse_kernel);

bool parse_decimals(const char* text, const std::uint32_t* begins, const std::uint32_t* ends,
                    std::size_t count, char decimal, double* values) {
  return HWY_DYNAMIC_DISPATCH(parse_kernel)(text, begins, ends, count, decimal, values);
}

}  // namespace lanewise
#endif
