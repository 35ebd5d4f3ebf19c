// Sums of floats, as a small kernel library would offer them.
#pragma once

#include <stddef.h>

#if defined(__x86_64__)
#define DEMO_ARCH_X86_64 1
#elif defined(__aarch64__)
#define DEMO_ARCH_ARM64 1
#endif

using demo_f32_rsum_ukernel = float(const float* input, size_t count);

demo_f32_rsum_ukernel demo_f32_rsum_ukernel__scalar_u1;
demo_f32_rsum_ukernel demo_f32_rsum_ukernel__sse2_u4;
demo_f32_rsum_ukernel demo_f32_rsum_ukernel__sse2_u16_acc4;
demo_f32_rsum_ukernel demo_f32_rsum_ukernel__avx2_u32_acc4;
demo_f32_rsum_ukernel demo_f32_rsum_ukernel__neon_u4;
demo_f32_rsum_ukernel demo_f32_rsum_ukernel__neon_u16_acc4;
