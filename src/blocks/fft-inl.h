// Mixed-radix passes: decimation in frequency forward, in time back. Lanes never mix, so there are no
// shuffles; a pass loads and stores each element once, and the stores bind it.
#if defined(LANEWISE_BLOCKS_FFT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef LANEWISE_BLOCKS_FFT_INL_H_
#undef LANEWISE_BLOCKS_FFT_INL_H_
#else
#define LANEWISE_BLOCKS_FFT_INL_H_
#endif

#include "blocks/fft.hpp"
#include "simd/ops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace lanewise::HWY_NAMESPACE {

struct Complex8 {
  // GCC compiles an implicit constructor without the target's instructions, which fails on Arm.
  HWY_INLINE Complex8() {}  // NOLINT(modernize-use-equals-default)
  HWY_INLINE Complex8(Vector8 real, Vector8 imaginary) : re(real), im(imaginary) {}

  Vector8 re, im;
};

HWY_INLINE Complex8 load_complex(const float* element) {
  return {hn::Load(Floats8(), element), hn::Load(Floats8(), element + fft_batch)};
}

HWY_INLINE void store_complex(const Complex8& z, float* element) {
  hn::Store(z.re, Floats8(), element);
  hn::Store(z.im, Floats8(), element + fft_batch);
}

HWY_INLINE Complex8 plus(const Complex8& a, const Complex8& b) {
  return {hn::Add(a.re, b.re), hn::Add(a.im, b.im)};
}
HWY_INLINE Complex8 minus(const Complex8& a, const Complex8& b) {
  return {hn::Sub(a.re, b.re), hn::Sub(a.im, b.im)};
}
/// a + ib and a - ib.
HWY_INLINE Complex8 plus_i(const Complex8& a, const Complex8& b) {
  return {hn::Sub(a.re, b.im), hn::Add(a.im, b.re)};
}
HWY_INLINE Complex8 minus_i(const Complex8& a, const Complex8& b) {
  return {hn::Add(a.re, b.im), hn::Sub(a.im, b.re)};
}

HWY_INLINE Complex8 scaled(float factor, const Complex8& a) {
  const Vector8 f = hn::Set(Floats8(), factor);
  return {hn::Mul(f, a.re), hn::Mul(f, a.im)};
}

HWY_INLINE Complex8 plus_scaled(const Complex8& a, float factor, const Complex8& b) {
  const Vector8 f = hn::Set(Floats8(), factor);
  return {hn::MulAdd(f, b.re, a.re), hn::MulAdd(f, b.im, a.im)};
}

HWY_INLINE Complex8 rotated(const Complex8& a, const std::complex<float>& w) {
  const Vector8 re = hn::Set(Floats8(), w.real()), im = hn::Set(Floats8(), w.imag());
  return {hn::NegMulAdd(a.im, im, hn::Mul(a.re, re)), hn::MulAdd(a.re, im, hn::Mul(a.im, re))};
}

HWY_INLINE void butterfly(Complex8 (&z)[2]) {
  const Complex8 sum = plus(z[0], z[1]);
  z[1] = minus(z[0], z[1]);
  z[0] = sum;
}

HWY_INLINE void butterfly(Complex8 (&z)[3]) {
  constexpr float sin120 = 0.8660254038F;
  const Complex8 sum = plus(z[1], z[2]), odd = scaled(sin120, minus(z[1], z[2]));
  const Complex8 even = plus_scaled(z[0], -0.5F, sum);
  z[0] = plus(z[0], sum);
  z[1] = minus_i(even, odd);
  z[2] = plus_i(even, odd);
}

HWY_INLINE void butterfly(Complex8 (&z)[4]) {
  const Complex8 sum02 = plus(z[0], z[2]), difference02 = minus(z[0], z[2]);
  const Complex8 sum13 = plus(z[1], z[3]), difference13 = minus(z[1], z[3]);
  z[0] = plus(sum02, sum13);
  z[1] = minus_i(difference02, difference13);
  z[2] = minus(sum02, sum13);
  z[3] = plus_i(difference02, difference13);
}

HWY_INLINE void butterfly(Complex8 (&z)[5]) {
  constexpr float cos72 = 0.3090169944F, cos144 = -0.8090169944F, sin72 = 0.9510565163F,
                  sin144 = 0.5877852523F;
  const Complex8 sum14 = plus(z[1], z[4]), difference14 = minus(z[1], z[4]);
  const Complex8 sum23 = plus(z[2], z[3]), difference23 = minus(z[2], z[3]);
  const Complex8 even1 = plus_scaled(plus_scaled(z[0], cos72, sum14), cos144, sum23);
  const Complex8 even2 = plus_scaled(plus_scaled(z[0], cos144, sum14), cos72, sum23);
  const Complex8 odd1 = plus_scaled(scaled(sin72, difference14), sin144, difference23);
  const Complex8 odd2 = plus_scaled(scaled(sin144, difference14), -sin72, difference23);
  z[0] = plus(z[0], plus(sum14, sum23));
  z[1] = minus_i(even1, odd1);
  z[2] = minus_i(even2, odd2);
  z[3] = plus_i(even2, odd2);
  z[4] = plus_i(even1, odd1);
}

/// Swapping real and imaginary parts on the way in and out turns a forward step into its inverse.
template <std::size_t Radix, bool Inverse, bool Twiddled>
HWY_INLINE void butterfly_at(float* data, std::size_t stride, const std::complex<float>* twiddles) {
  for (std::size_t lane = 0; lane < fft_batch; lane += lanes8) {
    Complex8 z[Radix];
#pragma GCC unroll 5
    for (std::size_t r = 0; r < Radix; ++r) {
      z[r] = load_complex(data + r * stride + lane);
      if (Inverse) z[r] = {z[r].im, z[r].re};
      if (Inverse && Twiddled && r > 0) z[r] = rotated(z[r], twiddles[r - 1]);
    }
    butterfly(z);
#pragma GCC unroll 5
    for (std::size_t r = 0; r < Radix; ++r) {
      if (!Inverse && Twiddled && r > 0) z[r] = rotated(z[r], twiddles[r - 1]);
      if (Inverse) z[r] = {z[r].im, z[r].re};
      store_complex(z[r], data + r * stride + lane);
    }
  }
}

template <std::size_t Radix, bool Inverse>
void run_pass(const FftPlan::Pass& pass, std::size_t length, float* data) {
  const std::size_t gap = pass.gap, stride = gap * fft_element;
  const std::complex<float>* twiddles = pass.twiddles.data();
  for (float* block = data; block < data + length * fft_element; block += Radix * stride) {
    butterfly_at<Radix, Inverse, false>(block, stride, twiddles);
    for (std::size_t j = 1; j < gap; ++j) {
      butterfly_at<Radix, Inverse, true>(block + j * fft_element, stride, twiddles + j * (Radix - 1));
    }
  }
}

/// The inverse does not divide by the length.
template <bool Inverse>
void transform(const FftPlan& plan, float* data) {
  for (std::size_t i = 0; i < plan.passes.size(); ++i) {
    const FftPlan::Pass& pass = plan.passes[Inverse ? plan.passes.size() - 1 - i : i];
    if (pass.radix == 2) run_pass<2, Inverse>(pass, plan.length, data);
    if (pass.radix == 3) run_pass<3, Inverse>(pass, plan.length, data);
    if (pass.radix == 4) run_pass<4, Inverse>(pass, plan.length, data);
    if (pass.radix == 5) run_pass<5, Inverse>(pass, plan.length, data);
  }
}

}  // namespace lanewise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
