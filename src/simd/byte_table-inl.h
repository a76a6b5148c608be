// Looking up bytes in a table of 32, in every lane at once. Compiled once per target.
#if defined(LANEWISE_SIMD_BYTE_TABLE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef LANEWISE_SIMD_BYTE_TABLE_INL_H_
#undef LANEWISE_SIMD_BYTE_TABLE_INL_H_
#else
#define LANEWISE_SIMD_BYTE_TABLE_INL_H_
#endif

#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

using ByteLanes = hn::Repartition<std::uint8_t, Floats>;
using ByteVector = hn::Vec<ByteLanes>;

/// Places below 32, made ready for any number of tables. A set top bit makes a half's look-up give 0.
struct ByteIndices {
  HWY_INLINE ByteIndices() = default;
  HWY_INLINE explicit ByteIndices(ByteVector places)
      : low(hn::And(hn::Add(places, hn::Set(ByteLanes(), 0x70)), hn::Set(ByteLanes(), 0x8F))),
        high(hn::Sub(places, hn::Set(ByteLanes(), 16))) {}
  ByteVector low, high;
};

struct ByteTable {
  HWY_INLINE explicit ByteTable(const std::uint8_t* bytes)
      : low(hn::LoadDup128(ByteLanes(), bytes)), high(hn::LoadDup128(ByteLanes(), bytes + 16)) {}
  HWY_INLINE ByteVector operator[](const ByteIndices& at) const {
    return hn::Or(hn::TableLookupBytesOr0(low, at.low), hn::TableLookupBytesOr0(high, at.high));
  }
  ByteVector low, high;
};

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
