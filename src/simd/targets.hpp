// Which vector targets are compiled: a portable baseline, AVX2 and AVX-512 on x86, NEON on Arm.
// Include this before any Highway header.
#pragma once

// The kernels count on four lanes or more. Highway distrusts its four-lane baseline under GCC 12.2 for a
// fault in 16-bit high multiplies, which no kernel uses; every kernel is tested on that baseline.
#define HWY_BROKEN_EMU128 0
#define HWY_DISABLED_TARGETS (~(HWY_EMU128 | HWY_SCALAR | HWY_AVX2 | HWY_AVX3 | HWY_NEON))
